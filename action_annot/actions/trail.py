"""A person's joints and hands at an even rate, from a clip or from the latest snapshots."""

from bisect import bisect
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import islice
from math import inf
from operator import itemgetter
from typing import Self

import numpy as np

from action_annot.actions.windows import resample
from action_annot.model.arrays import NS_PER_S, Floats, Ints
from action_annot.model.clip import Clip
from action_annot.model.labels import HANDLING, Stretch
from action_annot.model.skeleton import HAND_NAMES, Joint, straight_hands
from action_annot.model.snapshot import PERSON, Snapshot

RATE_HZ = 15
HANDS = [len(Joint), len(Joint) + 1]
NOTHING = -1


@dataclass(frozen=True, eq=False)
class Trail:
    """`points` (n, 17, 3) are the joints and then the `HANDS`, NaN where unknown. `held` (n,) is the id of
    the item in hand, or `NOTHING`. `spacing_s` (n,) is the time between the frames behind each sample."""

    id: int
    start_ns: int
    points: Floats
    held: Ints
    spacing_s: Floats

    def __len__(self) -> int:
        return len(self.points)

    def stamp_ns(self, index: float) -> int:
        return self.start_ns + round(index * NS_PER_S / RATE_HZ)

    def index(self, stamp_ns: int) -> int:
        return round((stamp_ns - self.start_ns) * RATE_HZ / NS_PER_S)

    def part(self, first: int, beyond: int) -> Self:
        kept = slice(first := max(first, 0), max(beyond, 0))
        arrays = {name: getattr(self, name)[kept] for name in ("points", "held", "spacing_s")}
        return replace(self, start_ns=self.stamp_ns(first), **arrays)


def trails_of(clip: Clip) -> list[Trail]:
    """One for each person who appears, over the time that they do. Its id is their index."""
    trails = []
    for person in range(clip.joints.shape[1]):
        if len(seen := np.flatnonzero(np.isfinite(clip.joints[:, person, :, 0]).any(axis=1))):
            own = replace(clip, joints=clip.joints[seen, person, None])
            joints, hands = own.skeletons[:, 0], own.select(HAND_NAMES)[:, 0]
            hands = np.where(np.isnan(hands), straight_hands(joints), hands)
            first, last = seen[[0, -1]] / clip.fps * RATE_HZ
            grid_s = np.arange(np.ceil(first - 1e-6), last + 1e-6) / RATE_HZ
            points, spacing_s = _on_grid(seen / clip.fps, np.concatenate([joints, hands], axis=1), grid_s)
            if len(grid_s):
                nothing = np.full(len(grid_s), NOTHING)
                trails.append(Trail(person, round(grid_s[0] * NS_PER_S), points, nothing, spacing_s))
    return trails


def hold(trail: Trail, handling: Iterable[Stretch]) -> Trail:
    """With the items that its person carries: the `other` of each stretch."""
    held = trail.held.copy()
    for one in handling:
        if (one.person, one.name) == (trail.id, "carry") and one.other is not None:
            first, last = (trail.index(round(time_s * NS_PER_S)) for time_s in (one.start_s, one.end_s))
            held[max(first, 0) : max(last + 1, 0)] = one.other
    return replace(trail, held=held)


class RecentTrails:
    """Remembers the last `length_s` of everybody."""

    def __init__(self, length_s: float) -> None:
        self._length_ns = round(length_s * NS_PER_S)
        self._frames: dict[int, deque[tuple[int, Floats, int]]] = {}
        self._stamp_ns = 0

    def add(self, snapshot: Snapshot) -> list[int]:
        """Gives the ids of the people who have a skeleton in it."""
        if snapshot.stamp_ns < self._stamp_ns:
            self._frames.clear()
        self._stamp_ns, present = snapshot.stamp_ns, []
        for entity in snapshot.entities:
            if entity.label == PERSON and entity.skeleton:
                items = (one.other_id for one in entity.labels if (one.kind, one.name) == (HANDLING, "carry"))
                held = next((item for item in items if item is not None), NOTHING)
                points = np.concatenate([entity.skeleton.joints, entity.skeleton.hands])
                frames = self._frames.setdefault(entity.id, deque())
                if not frames or frames[-1][0] < snapshot.stamp_ns:
                    frames.append((snapshot.stamp_ns, points, held))
                present.append(entity.id)
        for person, frames in list(self._frames.items()):
            while frames and frames[0][0] < snapshot.stamp_ns - self._length_ns:
                frames.popleft()
            if not frames:
                del self._frames[person]
        return present

    def trail(self, person: int, length_s: float = inf) -> Trail:
        """Ends at the person's last frame, and covers this long if it can."""
        frames = self._frames[person]
        first = max(bisect(frames, frames[-1][0] - length_s * NS_PER_S, key=itemgetter(0)) - 1, 0)
        stamps_ns, points, held = map(np.array, zip(*islice(frames, first, None), strict=True))
        times_s = (stamps_ns - stamps_ns[-1]) / NS_PER_S
        grid_s = np.arange(np.ceil(times_s[0] * RATE_HZ - 1e-6), 1) / RATE_HZ
        points, spacing_s = _on_grid(times_s, points, grid_s)
        start_ns = int(stamps_ns[-1]) + round(grid_s[0] * NS_PER_S)
        return Trail(person, start_ns, points, held[np.searchsorted(times_s, grid_s)], spacing_s)


def _on_grid(times_s: Floats, points: Floats, grid_s: Floats) -> tuple[Floats, Floats]:
    """The points at the times of a grid, and the frames' spacing there."""
    later = np.minimum(np.searchsorted(times_s, grid_s), len(times_s) - 1)
    return resample(times_s, points, grid_s), np.diff(times_s, prepend=times_s[0])[later]
