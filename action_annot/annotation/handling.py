"""Who carries, pushes or climbs which object."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from action_annot.actions.steady_postures import vote
from action_annot.annotation.history import History
from action_annot.annotation.smoothing import velocities_over_floor
from action_annot.model.arrays import NS_PER_S, Floats, Ints, Mask
from action_annot.model.interval import Interval
from action_annot.model.skeleton import WRISTS

_HOLDS, _CLIMBS = 1, 2
_IN_HAND_M, _UNDER_FOOT_M = 0.15, 0.2
_OFF_FLOOR_M, _LIFTED_M = 0.1, 0.05
_MOVING_M_S, _MAX_SLIP = 0.15, 0.6
_STEADY_S = 0.4


@dataclass(frozen=True, eq=False)
class Handler:
    """As much of a person's history as handling needs. `wrists` is (n, 2, 3)."""

    id: int
    stamps_ns: Ints
    centers: Floats
    wrists: Floats
    climbs: Mask

    @classmethod
    def of(cls, person: History) -> Self:
        climbs = np.array([posture == "climbing" for posture in person.postures])
        return cls(person.id, person.stamps_ns, person.centers.copy(), person.joints[:, WRISTS], climbs)

    def holds(self, moments: Ints, centers: Floats, sizes: Floats) -> Mask:
        """Whether a wrist is at a box, for one moment or for each of several."""
        outside = np.abs(self.wrists[moments] - centers[..., None, :]) - sizes[..., None, :] / 2
        return (np.linalg.norm(np.maximum(outside, 0), axis=-1) < _IN_HAND_M).any(axis=-1)


def handling_intervals(item: History, person: Handler) -> list[Interval]:
    """The intervals are the person's, and name the object."""
    first, beyond = np.searchsorted(item.stamps_ns, person.stamps_ns[[0, -1]] + np.array([0, 1]))
    stamps_ns, own, theirs = np.intersect1d(
        item.stamps_ns[first:beyond], person.stamps_ns, return_indices=True
    )
    if not len(stamps_ns):
        return []
    centers, halves = item.centers[first + own], item.sizes[first + own] / 2
    in_hand = person.holds(theirs, centers, 2 * halves)
    is_over = (np.abs(person.centers[theirs] - centers) - halves)[:, :2].max(axis=1) < _UNDER_FOOT_M
    if not (in_hand.any() or is_over.any()):
        return []
    times_s = (stamps_ns - stamps_ns[0]) / NS_PER_S
    velocity, walk = (
        velocities_over_floor(times_s, places[:, :2]) for places in (centers, person.centers[theirs])
    )
    speed, slip = np.linalg.norm([velocity, velocity - walk], axis=2)
    moves = speed > _MOVING_M_S
    goes_along = moves & (slip < _MAX_SLIP * speed)  # Not all the time: a cart swings out in a turn.
    # A box reaches the floor when its thing is near it, so a slight lift shows only at the top.
    tops = centers[:, 2] + halves[:, 2]
    resting_top = np.median(tops[~in_hand]) if not in_hand.all() else np.inf
    is_lifted = (centers[:, 2] > halves[:, 2] + _OFF_FLOOR_M) | (tops > resting_top + _LIFTED_M)

    states = np.select([person.climbs[theirs] & is_over, in_hand & (is_lifted | moves)], [_CLIMBS, _HOLDS], 0)
    states, labels = vote(stamps_ns, states, _STEADY_S), list[str | None]()
    for run in np.split(np.arange(len(states)), np.flatnonzero(np.diff(states)) + 1):
        # A hand on something that lies on a table carries nothing.
        is_moved = states[run[0]] == _HOLDS and np.diff(times_s[run]) @ goes_along[run][1:] >= _STEADY_S
        label = ("carry" if is_lifted[run].mean() > 0.5 else "push") if is_moved else None
        labels += ["climb" if states[run[0]] == _CLIMBS else label] * len(run)
    return Interval.runs(person.id, "handling", stamps_ns, person.centers[theirs], labels, item.id)
