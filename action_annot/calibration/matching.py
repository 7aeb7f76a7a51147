"""Rough poses and clocks, from the walk alone. The room only vetoes, so its symmetry cannot mislead."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from action_annot.calibration.view import View
from action_annot.calibration.walk import NECK, PELVIS, Walk, coinciding
from action_annot.model.arrays import Floats

_MIN_MATCHES = 6
_MIN_SPREAD_M = 0.3
_SAME_PLACE_M = 0.2
_GUESSES, _DRAWN = 200, 3
_MAX_DELAY_S, _DELAY_STEP_S, _OTHER_DELAY_S = 2.0, 0.1, 0.75
# On a circle, a delay looks just like a turn. So it must fit far better than none, and than any other.
_DELAY_GAIN = 1.15
_MIN_MATCHED_SHARE = 0.4
# A rough pose is a few degrees off, which shifts a floor far along the line of sight.
_CLASH_M, _MAX_CLASH_SHARE, _MIN_CLASHES = 1.0, 0.15, 10


@dataclass(frozen=True, eq=False)
class Match:
    """What brings one walk onto another. Of the `shared` sightings, `count` then agree.

    `spread_m` is the standard deviation of their places.
    """

    transform: Floats
    delay_s: float = 0
    score: float = 0
    count: int = 0
    shared: int = 0
    spread_m: float = 0
    rooms_clash: bool = False

    @property
    def fault(self) -> str | None:
        """Why it cannot be trusted, with the remedy."""
        is_misfit = self.count < _MIN_MATCHED_SHARE * self.shared
        if self.count < _MIN_MATCHES and not (is_misfit and self.shared > 2 * _MIN_MATCHES):
            return (
                "it too seldom sees the walker together with another sensor. Walk for longer where their "
                "views overlap, or aim it so that they do"
            )
        if self.spread_m < _MIN_SPREAD_M and not is_misfit:
            return "the walker hardly moves where its view overlaps another. Walk all over that area"
        if is_misfit or self.rooms_clash:
            return (
                "what it sees does not fit what the others see. Record one person alone, on an irregular "
                f"path, with the sensors still and their clocks within {_MAX_DELAY_S:g} s. Check its "
                "camera_info"
            )
        return None


def match(moving: View, fixed: View) -> Match:
    found = _match_walks(moving.walk, fixed.walk)
    moved = moving.moved(found.transform)
    return replace(found, rooms_clash=_sees_through(fixed, moved) or _sees_through(moved, fixed))


def _sees_through(one: View, other: View) -> bool:
    """Whether one sensor sees far beyond many of the other's surfaces."""
    inside, clearance_m = one.clearance_m(other.patches.flat()[0])
    return bool(np.sum(clearance_m > _CLASH_M) > max(_MAX_CLASH_SHARE * inside.sum(), _MIN_CLASHES))


def _match_walks(moving: Walk, fixed: Walk) -> Match:
    at_once = _match_at(moving, fixed, 0)
    delays_s = np.arange(-_MAX_DELAY_S, _MAX_DELAY_S + _DELAY_STEP_S / 2, _DELAY_STEP_S)
    # No delay could beat a nearly perfect score.
    if _DELAY_GAIN * at_once.score >= min(len(moving), len(fixed)):
        return at_once
    tried = [_match_at(moving, fixed, delay_s) for delay_s in delays_s]
    best = max(tried, key=lambda one: one.score)
    rivals = [at_once, *(one for one in tried if abs(one.delay_s - best.delay_s) > _OTHER_DELAY_S)]
    return best if best.score > _DELAY_GAIN * max(one.score for one in rivals) + 1 else at_once


def chain(views: Sequence[View]) -> tuple[list[View], dict[str, Match]]:
    """The largest group that the walk links, in one frame; and by name, the best match of each other view."""
    matches = {(a, b): match(views[b], views[a]) for a, b in combinations(range(len(views)), 2)}
    groups = [{index: (np.eye(4), 0.0)} for index in range(len(views))]
    for (a, b), found in sorted(matches.items(), key=lambda item: -item[1].score):
        ours, theirs = (next(group for group in groups if index in group) for index in (a, b))
        if not found.fault and ours is not theirs:
            move = ours[a][0] @ found.transform @ np.linalg.inv(theirs[b][0])
            delay_s = ours[a][1] + found.delay_s - theirs[b][1]
            ours |= {index: (move @ pose, own_s + delay_s) for index, (pose, own_s) in theirs.items()}
            theirs.clear()
    largest = max(groups, key=lambda group: (len(group), sum(len(views[index].walk) for index in group)))
    unlinked = {
        view.sensor.name: max(
            (matches[min(index, other), max(index, other)] for other in largest), key=lambda one: one.score
        )
        for index, view in enumerate(views)
        if index not in largest
    }
    first_s = largest[min(largest)][1]
    return [views[i].moved(largest[i][0], largest[i][1] - first_s) for i in sorted(largest)], unlinked


def _match_at(moving: Walk, fixed: Walk, delay_s: float) -> Match:
    """RANSAC over pairs of sightings, since several people may be in view."""
    rows, ours, theirs = coinciding(moving.moved(np.eye(4), delay_s), fixed)
    shared = len(np.unique(moving.times_s[rows]))
    if len(rows) < _DRAWN:
        return Match(np.eye(4), shared=shared)
    ours, theirs = ours[:, [NECK, PELVIS]], theirs[:, [NECK, PELVIS]]

    def misses_m(transforms: Floats) -> Floats:
        moved = ours.reshape(-1, 3) @ transforms[:, :3, :3].swapaxes(1, 2) + transforms[:, None, :3, 3]
        return np.linalg.norm(moved.reshape(-1, *ours.shape) - theirs, axis=3).mean(axis=2)

    def fits(misses: Floats) -> Floats:
        """Each sighting counts once, however many others are near it in time."""
        starts = np.flatnonzero(np.diff(rows, prepend=-1))
        return np.maximum.reduceat(np.maximum(1 - (misses / _SAME_PLACE_M) ** 2, 0), starts, axis=1)

    drawn = np.random.default_rng(0).integers(len(rows), size=(_GUESSES, _DRAWN))
    guesses = _kabsch(ours[drawn].reshape(_GUESSES, -1, 3), theirs[drawn].reshape(_GUESSES, -1, 3))
    best = guesses[[fits(misses_m(guesses)).sum(axis=1).argmax()]]
    for _ in range(3):
        if not (agree := misses_m(best)[0] < _SAME_PLACE_M).any():
            return Match(np.eye(4), shared=shared)
        best = _kabsch(ours[agree].reshape(1, -1, 3), theirs[agree].reshape(1, -1, 3))
    fit, spread_m = fits(misses_m(best)), np.linalg.norm(theirs[agree, 1].std(axis=0))
    return Match(best[0], delay_s, fit.sum(), int(np.count_nonzero(fit)), shared, float(spread_m))


def _kabsch(moving: Floats, fixed: Floats) -> Floats:
    """The transforms (k, 4, 4) that best bring each set of points (k, n, 3) onto its partner."""
    start, end = moving.mean(axis=1, keepdims=True), fixed.mean(axis=1, keepdims=True)
    left, _, right = np.linalg.svd((fixed - end).swapaxes(1, 2) @ (moving - start))
    left[:, :, 2] *= np.linalg.det(left @ right)[:, None]
    transforms = np.tile(np.eye(4), (len(moving), 1, 1))
    transforms[:, :3, :3] = left @ right
    transforms[:, :3, 3] = (end - start @ transforms[:, :3, :3].swapaxes(1, 2))[:, 0]
    return transforms
