"""The joint actions that are made of walking: approaching, departing and carrying together."""

from collections.abc import Iterator

import numpy as np

from action_annot.actions.pairs.interleaving import Interleaving
from action_annot.actions.trail import NOTHING, RATE_HZ
from action_annot.model.arrays import Floats, Mask
from action_annot.model.pair_event import PairEvent
from action_annot.model.series import running_mean, runs

MAX_LOAD_M = 4.0

_WALKING_M_S = 0.2
_MIN_CHANGE_M = 0.25
_ON_COURSE = np.cos(np.radians(35))
_MIN_CARRIED_M, _MIN_CARRIED_UNSEEN_M = 0.5, 1.5
_MIN_LOAD_M = 0.5
_RIGID_M, _STEADY_ARM_M = 0.035, 0.035
# In samples.
_MIN_PASSAGE, _STRIDE, _LIFT = 6, 8, RATE_HZ


def passages(pair: Interleaving, near_m: float) -> Iterator[PairEvent]:
    """Each time that one walks straight at the other, or straight away, and their distance follows."""
    closing = (pair.velocities * pair.towards).sum(axis=2)
    for label, speeds in (("approach", closing), ("depart", -closing)):
        on_course = speeds > np.maximum(_WALKING_M_S, _ON_COURSE * pair.speeds)
        on_course &= speeds.sum(axis=1, keepdims=True) > _WALKING_M_S
        for mover in (0, 1):
            for first, last in runs(on_course[:, mover], bridged=3):
                nearest, farthest = sorted(pair.distances[[first, last]])
                if last - first >= _MIN_PASSAGE and nearest < near_m and farthest - nearest > _MIN_CHANGE_M:
                    confidence = float(1 - 0.5 * _MIN_CHANGE_M / (farthest - nearest))
                    ids = pair.ids[mover], pair.ids[1 - mover]
                    yield PairEvent(label, *ids, confidence, pair.stamp_ns(first), pair.stamp_ns(last))


def joint_carries(pair: Interleaving) -> Iterator[PairEvent]:
    """Both hold one item and go somewhere; or, where no item is seen, they move as if they did."""
    both_walk = pair.speeds.min(axis=1) > _WALKING_M_S
    if not both_walk.any():
        return
    hold_their_own = (pair.held != NOTHING).all(axis=1) & ~pair.shares_item
    for first, last in runs(pair.shares_item | (both_walk & ~hold_their_own & _coupled(pair)), _STRIDE):
        during = slice(first, last + 1)
        is_seen = pair.shares_item[during].any()
        way_m = pair.speeds[during].min(axis=1)[both_walk[during]].sum() / RATE_HZ
        if way_m > (_MIN_CARRIED_M if is_seen else _MIN_CARRIED_UNSEEN_M):
            front = int(np.nansum(pair.velocities[during] * pair.towards[during, :1]) > 0)
            hands = pair.hands[first].reshape(-1, 3)
            yield PairEvent(
                "joint_carry",
                pair.ids[front],
                pair.ids[1 - front],
                0.95 if is_seen else 0.7,
                start_ns=pair.stamp_ns(max(first - _LIFT, 0)),
                end_ns=pair.stamp_ns(last + _LIFT),
                contact_ns=pair.stamp_ns(first),
                release_ns=pair.stamp_ns(last),
                place=hands.mean(axis=0) if np.isfinite(hands).all() else None,
            )


def _coupled(pair: Interleaving) -> Mask:
    """A hand of each keeps its distance from the other, and does not swing with the stride."""
    heading = running_mean(pair.velocities, _STRIDE)
    heading /= np.maximum(np.linalg.norm(heading, axis=2, keepdims=True), 1e-6)
    ahead = ((pair.hands - pair.places[:, :, None])[..., :2] * heading[:, :, None]).sum(axis=3)
    steady = _spread(ahead) < _STEADY_ARM_M
    rigid = (_spread(pair.gaps) < _RIGID_M) & (pair.gaps > _MIN_LOAD_M) & (pair.gaps < MAX_LOAD_M)
    return np.asarray((rigid & steady[:, 0, :, None] & steady[:, 1, None]).any(axis=(1, 2)))


def _spread(values: Floats) -> Floats:
    return np.sqrt(np.abs(running_mean(values**2, _STRIDE) - running_mean(values, _STRIDE) ** 2))
