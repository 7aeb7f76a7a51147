"""Motion features from live skeletons."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Generic, TypeVar

import numpy as np

from action_annot.actions.motion_features import MAX_GAP_S, RATE_HZ, REACH_S, features_at, only
from action_annot.model.arrays import NS_PER_S, Floats, Mask
from action_annot.model.skeleton import Joint
from action_annot.model.snapshot import Entity

State = TypeVar("State")

_BATCH_FRAMES = 3
_MAX_RECENT = 500
_ALL_JOINTS = np.ones(len(Joint), bool)
NO_FEATURES = np.empty((0, 20, 3))


class _Feed:
    def __init__(self, stamp_ns: int, kept: Mask) -> None:
        self._kept = kept
        self._first_ns = self.last_ns = stamp_ns
        self._recent: deque[tuple[float, Floats]] = deque(maxlen=_MAX_RECENT)
        self._given = 0

    def push(self, stamp_ns: int, joints: Floats) -> Floats:
        now_s, self.last_ns = (stamp_ns - self._first_ns) / NS_PER_S, stamp_ns
        self._recent.append((now_s, joints))
        count = int((now_s - REACH_S) * RATE_HZ + 1) - self._given
        if count < _BATCH_FRAMES:
            return NO_FEATURES
        start_s, self._given = self._given / RATE_HZ, self._given + count
        while self._recent[0][0] < start_s - REACH_S - MAX_GAP_S:
            self._recent.popleft()
        times, frames = map(np.array, zip(*self._recent, strict=True))
        return features_at(times, only(self._kept, frames), start_s, count)


class MotionFeeds(Generic[State]):
    """Keeps a feed and a state for each person. Both start anew after a gap, or when time goes back."""

    def __init__(self, new_state: Callable[[], State], kept_joints: Mask = _ALL_JOINTS) -> None:
        self._new_state, self._kept = new_state, kept_joints
        self._people: dict[int, tuple[_Feed, State]] = {}

    def step(self, stamp_ns: int, entities: Iterable[Entity]) -> Iterator[tuple[int, State, Floats]]:
        """For each of these who is being followed: the track id, the state and any new features."""
        self._people = {
            track: (feed, state)
            for track, (feed, state) in self._people.items()
            if 0 <= stamp_ns - feed.last_ns <= MAX_GAP_S * NS_PER_S
        }
        for entity in entities:
            if entity.skeleton and entity.id not in self._people:
                self._people[entity.id] = _Feed(stamp_ns, self._kept), self._new_state()
            if entity.id in self._people:
                feed, state = self._people[entity.id]
                features = feed.push(stamp_ns, entity.skeleton.joints) if entity.skeleton else NO_FEATURES
                yield entity.id, state, features
