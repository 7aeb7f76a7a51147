"""Grouping images as they arrive: a frame set leaves once it is whole, or at a deadline."""

from collections.abc import Iterator, Mapping

from action_annot.model.arrays import NS_PER_S
from action_annot.model.settings import SyncSettings
from action_annot.sensors.pace import Pace
from action_annot.sensors.sync import Group, Stamped, Synchroniser

_OTHER_CLOCK_NS = 2 * NS_PER_S
# Colour stamped this little before its depth is as good as any that could still come.
_SAME_SHOT_NS = 10_000_000
_AWAITED_PERIODS = 3
_LATE_IN_A_ROW = 5

StreamKey = tuple[str, bool]
"""A sensor, and whether this is its depth."""


class LiveSynchroniser:
    """`now_ns` is on the steady clock. `resets` counts the times that the sensors' time has jumped back."""

    def __init__(self, has_colour: Mapping[str, bool], settings: SyncSettings) -> None:
        self._settings = settings
        self._queues = Synchroniser(has_colour, settings)
        self._paces = {(name, is_depth): Pace() for name in has_colour for is_depth in (True, False)}
        self._newest_ns: dict[StreamKey, int] = {}
        self._late = dict.fromkeys(has_colour, 0)
        self._other_clock_s: dict[str, float] = {}
        self.resets = 0

    def add(self, sensor: str, image: Stamped, *, is_depth: bool) -> None:
        is_repeat = self._newest_ns.get((sensor, is_depth)) == image.stamp_ns
        self._newest_ns[sensor, is_depth] = image.stamp_ns
        if not is_repeat:
            self._paces[sensor, is_depth].beat(image.arrival_ns / NS_PER_S)
        if not self._is_on_the_clock(sensor, image):
            return
        accepted = self._queues.add(sensor, image, is_depth=is_depth)
        if is_depth:
            self._late[sensor] = 0 if accepted else self._late[sensor] + 1

    def due(self, now_ns: int) -> Iterator[Group]:
        while heads := self._queues.heads():
            waited_s = (now_ns - min(head.arrival_ns for head in heads.values())) / NS_PER_S
            if waited_s < self._settings.deadline_s and not self._is_whole(heads, now_ns):
                return
            yield self._queues.take()

    @property
    def is_waiting(self) -> bool:
        return bool(self._queues.heads())

    def problems(self) -> list[str]:
        clocks = [
            f"{sensor} stamps its images {offset_s:+.0f} s from the others. Give all sensors one clock."
            for sensor, offset_s in self._other_clock_s.items()
        ]
        return clocks + [
            f"{sensor}'s depth is frozen, or comes after its frame set has left. Check its driver and clock, "
            "or raise sync.deadline_s."
            for sensor, count in self._late.items()
            if count >= _LATE_IN_A_ROW
        ]

    def _is_on_the_clock(self, sensor: str, image: Stamped) -> bool:
        """The clock is that of the last frame set, for as long as any running sensor keeps to it."""
        last_ns = self._queues.last_ns
        running = [self._newest_ns[key] for key in self._awaited(image.arrival_ns) if key[1]]
        clock_ns = min(running, key=lambda stamp_ns: abs(stamp_ns - last_ns), default=None)
        if clock_ns is None:
            # A first image, or the first after a pause. One from the past waits for a second to confirm it.
            return image.stamp_ns > last_ns - _OTHER_CLOCK_NS
        if abs(image.stamp_ns - clock_ns) > _OTHER_CLOCK_NS:
            self._other_clock_s[sensor] = (image.stamp_ns - clock_ns) / NS_PER_S
            return False
        self._other_clock_s.pop(sensor, None)
        if clock_ns < last_ns - _OTHER_CLOCK_NS:
            self._queues = Synchroniser(self._queues.has_colour, self._settings)
            self.resets += 1
        return True

    def _awaited(self, now_ns: int) -> list[StreamKey]:
        """Waiting for a stream that has stopped would only delay the others."""
        return [
            key for key, pace in self._paces.items() if pace.is_alive(now_ns / NS_PER_S, _AWAITED_PERIODS)
        ]

    def _is_whole(self, heads: Mapping[str, Stamped], now_ns: int) -> bool:
        awaited = [key for key in self._awaited(now_ns) if key[0] not in self._other_clock_s]
        if not awaited or any(is_depth and sensor not in heads for sensor, is_depth in awaited):
            return False
        colours = (key for key in awaited if not key[1] and key[0] in heads)
        return all(self._newest_ns[key] >= heads[key[0]].stamp_ns - _SAME_SHOT_NS for key in colours)
