"""Who carries, pushes, pulls or climbs which object."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from action_annot.actions.steady_postures import vote
from action_annot.model.arrays import NS_PER_S, Floats, Ints, Mask
from action_annot.model.labels import HANDLING, Label
from action_annot.model.series import equal_runs
from action_annot.model.skeleton import WRISTS, joints_of
from action_annot.model.snapshot import PERSON
from action_annot.model.tracks import Poses, Tracks

HOLD = "hold"
"""In hand, and not yet moved: it may lie on a table."""

_HOLDS, _CLIMBS = 1, 2
_IN_HAND_M, _UNDER_FOOT_M = 0.15, 0.2
_OFF_FLOOR_M, _LIFTED_M = 0.1, 0.05
_MOVING_M_S, _MAX_SLIP = 0.15, 0.6
_STEADY_S = 0.4
_MIN_IN_LINE = 0.7
_NEAR_M, _WINDOW_S, _PERIOD_S = 0.8, 3.0, 0.12


@dataclass(frozen=True, eq=False)
class Encounter:
    """An object and a person over n frame sets. `wrists` is (n, 2, 3), and velocities are (n, 2)."""

    stamps_ns: Ints
    centers: Floats
    sizes: Floats
    velocities: Floats
    person_centers: Floats
    person_velocities: Floats
    wrists: Floats
    climbs: Mask


def in_hand(wrists: Floats, centers: Floats, sizes: Floats) -> Mask:
    """Whether a wrist (..., 2, 3) is at a box (..., 3)."""
    outside = np.abs(wrists - centers[..., None, :]) - sizes[..., None, :] / 2
    return (np.linalg.norm(np.maximum(outside, 0), axis=-1) < _IN_HAND_M).any(axis=-1)


def is_near(places: Floats, centers: Floats, sizes: Floats, within_m: float = _NEAR_M) -> Mask:
    """Whether places (..., 3) are this near to a box, over the floor."""
    return (np.abs(places - centers) - sizes / 2)[..., :2].max(axis=-1) < within_m


def handling_of(both: Encounter) -> list[str | None]:
    """For each frame set: carry, push, pull, climb, `HOLD` or None."""
    held = in_hand(both.wrists, both.centers, both.sizes)
    is_over = is_near(both.person_centers, both.centers, both.sizes, _UNDER_FOOT_M)
    way = (both.centers - both.person_centers)[:, :2]
    speed, slip, apart_m = np.linalg.norm(
        [both.velocities, both.velocities - both.person_velocities, way], axis=2
    )
    moves = speed > _MOVING_M_S
    # Not all the time: a cart swings out in a turn.
    along_s = (
        np.diff(both.stamps_ns, prepend=both.stamps_ns[0]) / NS_PER_S * (moves & (slip < _MAX_SLIP * speed))
    )
    ahead = (way * both.velocities).sum(axis=1) / (apart_m * speed + 1e-9)
    # A box reaches the floor when its thing is near it, so a slight lift shows only at the top.
    bottoms, tops = both.centers[:, 2] + np.outer((-0.5, 0.5), both.sizes[:, 2])
    resting_top = np.inf if held.all() else np.median(tops[~held])
    is_lifted = (bottoms > _OFF_FLOOR_M) | (tops > resting_top + _LIFTED_M)

    states = np.select([both.climbs & is_over, held & (is_lifted | moves)], [_CLIMBS, _HOLDS], 0)
    states, labels = vote(both.stamps_ns, states, _STEADY_S), list[str | None]()
    for run in equal_runs(states):
        label = {_HOLDS: HOLD, _CLIMBS: "climb"}.get(states[run.start])
        if label == HOLD and along_s[run].sum() >= _STEADY_S:
            # What rolls along at someone's side drives by itself.
            lead = np.average(ahead[run], weights=along_s[run])
            rolled = "push" if lead > _MIN_IN_LINE else "pull" if lead < -_MIN_IN_LINE else HOLD
            label = "carry" if is_lifted[run].mean() > 0.5 else rolled
        labels += [label] * len(states[run])
    return labels


class HandlingRecogniser:
    """The causal stage. It judges the last few seconds of each person and object that are near each other."""

    def __init__(self) -> None:
        self._windows: dict[tuple[int, int], deque[tuple[Any, ...]]] = {}
        self._names: dict[tuple[int, int], str | None] = {}
        self._judged_ns = 0

    def step(self, tracks: Tracks, poses: Poses, postures: Mapping[int, str]) -> dict[int, list[Label]]:
        if tracks.stamp_ns - self._judged_ns >= _PERIOD_S * NS_PER_S:
            self._judged_ns = tracks.stamp_ns
            self._note(tracks, poses, postures)
            self._names = {pair: self._judge(pair) for pair in self._windows}
        labels: dict[int, list[Label]] = {}
        for (person_id, object_id), name in self._names.items():
            if name and name != HOLD:
                labels.setdefault(person_id, []).append(Label(HANDLING, name, other_id=object_id))
        return labels

    def _note(self, tracks: Tracks, poses: Poses, postures: Mapping[int, str]) -> None:
        skeletons, stamp_ns = {pose.track_id: pose.skeleton for pose in poses.poses}, tracks.stamp_ns
        for person, item in product(tracks.tracks, repeat=2):
            if person.label == PERSON != item.label and is_near(person.center, item.center, item.size):
                own = person.center, person.velocity[:2], joints_of(skeletons.get(person.id))[WRISTS]
                row = (
                    stamp_ns,
                    item.center,
                    item.size,
                    item.velocity[:2],
                    *own,
                    postures.get(person.id) == "climbing",
                )
                window = self._windows.setdefault(
                    (person.id, item.id), deque(maxlen=round(_WINDOW_S / _PERIOD_S))
                )
                window.append(row)
        oldest_ns = stamp_ns - _STEADY_S * NS_PER_S
        self._windows = {pair: rows for pair, rows in self._windows.items() if rows[-1][0] >= oldest_ns}

    def _judge(self, pair: tuple[int, int]) -> str | None:
        name = handling_of(Encounter(*map(np.array, zip(*self._windows[pair], strict=True))))[-1]
        before = self._names.get(pair)
        # The window forgets the lifting and the moving, which count until the object is let go.
        is_kept = before not in (None, "climb") and (
            name == HOLD or (before == "carry" and name in ("push", "pull"))
        )
        return before if is_kept else name
