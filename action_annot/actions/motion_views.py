"""Views of a whole motion, each the base of one kernel, and distances between motions in each view.

The first views are sequences, compared by Dynamic Manifold Warping. The others ignore the order of
frames, so they suit a repeated motion that is cut at any phase.
"""

from collections.abc import Sequence

import numpy as np

from action_annot.actions.alignment import Frames, completion, warp
from action_annot.actions.motion_features import BONES, MOVES, is_seen, weighted
from action_annot.model.arrays import Floats
from action_annot.model.skeleton import WRISTS, Joint

Views = dict[str, Floats]
"""Each is (steps, values). A value is NaN if it needs a joint that was not seen."""

# With these, unrelated motions are at a squared distance of about 1 in each view.
WEIGHTS = {
    "path": 0.13,
    "shape": 1.6,
    "moments": 0.06,
    "effort": 0.8,
    "coupling": 0.5,
    "drift": 0.3,
    "speeds": 1.5,
    "ranges": 0.3,
    "flexing": 0.8,
    "partner": 1.0,
}
WARPED = slice(0, 2)

_STEPS = np.linspace(0, 1, 20)
_PACE_SHARE = 0.1
_REST_SHARE = 0.015
_STILL = 1e-6
_MIN_SEEN_SHARE = 0.3
_ANGLE_BONES = np.array([[2, 3, 6, 7, 6, 2, 4, 0, 0], [4, 5, 8, 9, 7, 3, 5, 6, 7]])
_ANGLE_WEIGHTS = np.array([2, 1, 1, 1, 1, 1, 1, 1, 0.7, 0.7, *[1] * 9])
_UNRELATED = 1.0
_BATCH_CELLS = 2_000_000


def trimmed(features: Floats) -> Floats:
    """Without gaps, and without the rest before and after the motion."""
    features = _filled(features[is_seen(features)])
    energy = np.nansum(weighted(features)[:, MOVES] ** 2 + _STILL, axis=(1, 2)).cumsum()
    first, last = np.searchsorted(energy, energy[-1] * np.array([_REST_SHARE, 1 - _REST_SHARE]))
    return features[first : last + 1]


def views_of(features: Floats) -> Views:
    """For one person."""
    features = trimmed(features)
    scaled = weighted(features)
    pose, moves = scaled[:, BONES], scaled[:, MOVES]
    change = pose - pose.mean(axis=0)
    moments = np.stack([0.7 * pose.mean(axis=0), 2 * pose.std(axis=0), 2 * np.sqrt((moves**2).mean(axis=0))])
    travel, trend = moves.mean(axis=0), np.tensordot(np.linspace(-1, 1, len(pose)), pose, 1) / len(pose)
    first, second = features[:, _ANGLE_BONES].swapaxes(0, 1)
    cosines = np.hstack([features[:, BONES, 2], (first * second).sum(axis=-1)])
    angles = np.arccos(cosines.clip(-1, 1)) * _ANGLE_WEIGHTS
    along = _by_completion(scaled, features)
    centred = along.copy()
    centred[:, BONES] -= pose.mean(axis=0)
    return {
        "path": _scaled(along * np.repeat([1, 0.6], 10)[:, None], steps=len(along)),
        "shape": _scaled(centred * np.repeat([1, 0.7], 10)[:, None], 1, steps=len(along)),
        "moments": _scaled(np.append(moments, 2 * travel)),
        "effort": _scaled(np.append(moments[1:], travel), 0.7),
        "coupling": _scaled(_root_of_moments(np.hstack([change, moves])), 0.7),
        "drift": _scaled(np.append(2 * trend, 1.5 * travel)),
        "speeds": _scaled(_quantiles(np.linalg.norm(moves, axis=-1), 0.2, 0.5, 0.95), 0.5),
        "ranges": _scaled(np.diff(_quantiles(angles, 0.03, 0.5, 0.97), axis=0), 0.5),
        "flexing": _scaled(_root_of_moments(np.hstack([angles - angles.mean(axis=0), moves[..., 2]])), 0.7),
    }


def pair_views(people: Sequence[Views], joints: Floats) -> Views:
    """For two people with joints (frames, 2, 15, 3), or for one whose partner is unknown."""
    if len(people) == 1:
        people = [*people, {name: view * np.nan for name, view in people[0].items()}]
        joints = np.hstack([joints, joints * np.nan])
    ends = joints[:, :, [Joint.PELVIS, *WRISTS]]
    apart = np.linalg.norm(ends[:, 0, :, None] - ends[:, 1, None], axis=-1)
    # Between the bodies, between the nearest hands, and from the hands of each to the other's body.
    parts = apart[:, :1, :1], apart[:, 1:, 1:], apart[:, 1:, :1], apart[:, :1, 1:]
    gaps = np.stack([np.fmin.reduce(part, axis=(1, 2)) for part in parts], axis=1)
    gaps = _at(_filled(gaps), np.linspace(0, len(gaps) - 1, 7))
    views = {name: np.hstack([view, people[1][name]]) for name, view in people[0].items()}
    return views | {"partner": 2 * gaps.reshape(1, -1)}


class Gallery:
    """Motions that others are compared with."""

    def __init__(self, motions: Sequence[Views]) -> None:
        self._count = len(motions)
        stacks = {name: np.stack([motion[name] for motion in motions], axis=1) for name in motions[0]}
        self._frames = {name: Frames(np.concatenate(stack)) for name, stack in stacks.items()}
        self._known = {name: np.isfinite(stack[0]).T.astype(np.float32) for name, stack in stacks.items()}

    def distances(self, motions: Sequence[Views]) -> Floats:
        """Squared and weighted, as (views, these motions, the gallery's)."""
        batch = max(1, _BATCH_CELLS // (self._count * len(_STEPS) ** 2))
        batches = [motions[first : first + batch] for first in range(0, len(motions), batch)]
        return np.hstack([[self._in_view(name, some) for name in self._frames] for some in batches])

    def _in_view(self, name: str, motions: Sequence[Views]) -> Floats:
        stack = np.stack([motion[name] for motion in motions], axis=1)
        steps, known = len(stack), np.isfinite(stack[0])
        costs = self._frames[name].distances(np.concatenate(stack))
        costs = costs.reshape(steps, len(motions), steps, -1).swapaxes(1, 2)
        squares = WEIGHTS[name] * (warp(costs) if steps > 1 else costs[0, 0]) ** 2
        # Otherwise an example with hidden limbs would match whatever those limbs do.
        shared = known @ self._known[name] / np.maximum(known.sum(axis=1, keepdims=True), 1)
        return shared * squares + (1 - shared) * _UNRELATED * known.any(axis=1, keepdims=True)


def _filled(values: Floats) -> Floats:
    """Each value is known throughout, or not at all."""
    columns, frames = values.reshape(len(values), -1).T.copy(), np.arange(len(values))
    known = np.isfinite(columns)
    for index in np.flatnonzero(~known.all(axis=1)):
        seen = known[index]
        enough = seen.mean() >= _MIN_SEEN_SHARE
        columns[index] = np.interp(frames, frames[seen], columns[index, seen]) if enough else np.nan
    return columns.T.reshape(values.shape)


def _by_completion(scaled: Floats, features: Floats) -> Floats:
    """At even steps along the path that the joints take, whatever the pace."""
    path = features[:, MOVES].cumsum(axis=0).reshape(len(features), -1)
    done = (1 - _PACE_SHARE) * completion(path) + _PACE_SHARE * np.linspace(0, 1, len(path))
    return _at(scaled, np.interp(_STEPS, done, np.arange(len(done))))


def _at(values: Floats, frames: Floats) -> Floats:
    early, late = values[np.floor(frames).astype(int)], values[np.ceil(frames).astype(int)]
    return early + ((late - early).T * (frames % 1)).T


def _quantiles(values: Floats, *shares: float) -> Floats:
    return _at(np.sort(values, axis=0), np.array(shares) * (len(values) - 1))


def _root_of_moments(values: Floats) -> Floats:
    """The square root of the matrix of second moments: which values move together, and how much."""
    values = values.reshape(len(values), -1)
    known = np.isfinite(values[0])
    powers, axes = np.linalg.eigh(values[:, known].T @ values[:, known] / len(values))
    root = np.full((len(known), len(known)), np.nan)
    root[np.ix_(known, known)] = axes * np.sqrt(np.abs(powers)) @ axes.T
    return root


def _scaled(values: Floats, evening: float = 0, steps: int = 1) -> Floats:
    """So that a mean over the known values stands for a sum over all. At an `evening` of 1, a large and
    a small performance become the same."""
    values = values.reshape(steps, -1) * np.sqrt(values.size / steps)
    size = np.sqrt(np.nansum(values**2) / max(np.isfinite(values).sum(), 1))
    return values / (size + 0.05) ** evening
