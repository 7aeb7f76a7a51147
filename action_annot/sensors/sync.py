"""Grouping images across sensors by stamp. It carries on when a sensor falls silent."""

from bisect import insort
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

import numpy as np

from action_annot.model.arrays import NS_PER_S
from action_annot.model.frames import RobotPoses
from action_annot.model.settings import SyncSettings

_MAX_QUEUED = 300
# A set is split only at a clearly wider gap, or evenly staggered sensors would be regrouped at random.
_KEEP_TOGETHER = 1.5


@dataclass(frozen=True)
class Stamped:
    stamp_ns: int
    arrival_ns: int
    message: Any


@dataclass(frozen=True)
class Group:
    """Depth and colour messages by sensor, under the earliest of the depth stamps."""

    stamp_ns: int
    messages: Mapping[str, tuple[Any, Any | None]]
    robots: RobotPoses = field(default_factory=dict)


@dataclass
class Synchroniser:
    """`has_colour` names the sensors. `discarded` counts depth images that were repeated or came too late."""

    has_colour: Mapping[str, bool]
    settings: SyncSettings
    discarded: Counter[str] = field(default_factory=Counter)

    def __post_init__(self) -> None:
        self._depth: dict[str, list[Stamped]] = {name: [] for name in self.has_colour}
        self._colour: dict[str, list[Stamped]] = {name: [] for name, has in self.has_colour.items() if has}
        self._max_skew_ns = round(self.settings.max_skew_s * NS_PER_S)
        self.last_ns = -1

    def add(self, sensor: str, image: Stamped, *, is_depth: bool) -> bool:
        """False if the image is of no use."""
        queue = (self._depth if is_depth else self._colour)[sensor]
        stale = image.stamp_ns <= self.last_ns or any(image.stamp_ns == held.stamp_ns for held in queue)
        if is_depth and (stale or len(queue) >= _MAX_QUEUED):
            self.discarded[sensor] += 1
            return False
        insort(queue, image, key=attrgetter("stamp_ns"))
        del queue[:-_MAX_QUEUED]
        return True

    def heads(self) -> dict[str, Stamped]:
        """Each sensor's oldest waiting depth image."""
        return {name: queue[0] for name, queue in self._depth.items() if queue}

    def step(self, sensor: str, image: Stamped, *, is_depth: bool) -> Iterator[Group]:
        """Take one image of a recording, and give the groups that can no longer change."""
        self.add(sensor, image, is_depth=is_depth)
        while self._is_settled(image.arrival_ns):
            yield self.take()

    def flush(self) -> Iterator[Group]:
        """Give all that is left, at the end of the input."""
        while any(self._depth.values()):
            yield self.take()

    def _is_settled(self, now_ns: int) -> bool:
        heads = self.heads().values()
        if not heads:
            return False
        oldest = min(heads, key=attrgetter("stamp_ns"))
        # Waiting a little past the set lets images that were stamped out of order take their place.
        horizon_ns = oldest.stamp_ns + self._max_skew_ns
        queues = (*self._depth.values(), *self._colour.values())
        all_past = all(queue and queue[-1].stamp_ns > horizon_ns for queue in queues)
        return all_past or now_ns - oldest.arrival_ns > self.settings.max_wait_s * NS_PER_S

    def take(self) -> Group:
        """The oldest group, from what has come so far."""
        heads = sorted((head.stamp_ns, name) for name, head in self.heads().items())
        first_ns = heads[0][0]
        seconds = [queue[1].stamp_ns for queue in self._depth.values() if len(queue) > 1]
        next_round_ns = min(seconds, default=first_ns + NS_PER_S)
        heads = [head for head in heads if head[0] < min(next_round_ns, first_ns + self._max_skew_ns)]

        gaps = np.diff([*(stamp for stamp, _ in heads), next_round_ns]).astype(float)
        gaps[-1] *= _KEEP_TOGETHER
        messages = {}
        for stamp, name in heads[: gaps.argmax() + 1]:
            messages[name] = self._depth[name].pop(0).message, self._nearest_colour(name, stamp)
        for queue in self._colour.values():
            queue[:] = [image for image in queue if image.stamp_ns >= first_ns - self._max_skew_ns]
        self.last_ns = first_ns
        return Group(first_ns, messages)

    def _nearest_colour(self, sensor: str, stamp_ns: int) -> Any | None:
        nearest = min(self._colour.get(sensor, ()), key=lambda i: abs(i.stamp_ns - stamp_ns), default=None)
        return nearest.message if nearest and abs(nearest.stamp_ns - stamp_ns) <= self._max_skew_ns else None
