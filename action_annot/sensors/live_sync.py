"""Grouping images as they arrive: a frame set leaves once it is whole, or at a deadline."""

import time
from collections.abc import Callable, Iterator, Sequence
from statistics import median_low
from typing import Any

from action_annot.model.arrays import NS_PER_S
from action_annot.model.camera import Sensor
from action_annot.model.settings import SyncSettings
from action_annot.sensors.live_sensor import OTHER_CLOCK_NS, LiveSensor, Stamped
from action_annot.sensors.source import Source
from action_annot.sensors.stream_watch import Fault
from action_annot.sensors.sync import Group, oldest_set

_LATE_IN_A_ROW = 5
_MIN_SENSORS_TO_OUTVOTE = 3


class LiveSynchroniser:
    """`now_ns` is on the steady clock, and `clock` gives the time that stamps should have.

    `resets` counts the times that the sensors' time has jumped back.
    """

    def __init__(
        self,
        sources: Sequence[Source],
        sensors: Sequence[Sensor],
        settings: SyncSettings,
        clock: Callable[[], int] = time.time_ns,
    ) -> None:
        self._deadline_ns, self._clock = round(settings.deadline_s * NS_PER_S), clock
        self._max_skew_ns = round(settings.max_skew_s * NS_PER_S)
        by_name = {sensor.name: sensor for sensor in sensors}
        self._sensors = {s.name: LiveSensor(s, by_name[s.name], self._max_skew_ns) for s in sources}
        self._last_ns = -1
        self._other_clock_s: dict[str, float] = {}
        self.resets = 0

    def add(self, name: str, stamp_ns: int, now_ns: int, message: Any, *, is_depth: bool) -> None:
        sensor = self._sensors[name]
        stream = sensor.depth if is_depth else sensor.colour
        if (fault := stream.judge(stamp_ns, now_ns, message)) >= Fault.DUPLICATE:
            return
        if fault != Fault.NONE:
            streams = stream, sensor.depth, *(other.depth for other in self._sensors.values())
            delay_ns = next((one.delay_ns for one in streams if one.delay_ns is not None), None)
            stamp_ns = self._clock() if delay_ns is None else now_ns - delay_ns
        image = Stamped(stamp_ns, now_ns, message)
        if not stream.accepts(image, is_own_stamp=fault == Fault.NONE):
            return
        if not is_depth:
            sensor.add_colour(image)
        elif self._is_on_the_clock(name, image):
            sensor.add_depth(image, self._last_ns)

    def due(self, now_ns: int) -> Iterator[Group]:
        while waiting := {name: one.waiting for name, one in self._sensors.items() if one.waiting}:
            stamps_ns = {name: [image.stamp_ns for image in images[:2]] for name, images in waiting.items()}
            names = oldest_set(stamps_ns, self._max_skew_ns)
            deadline_ns = min(self._sensors[name].ready_ns for name in waiting) + self._deadline_ns
            if now_ns < deadline_ns and not self._is_whole(stamps_ns[names[0]][0], now_ns):
                return
            self._last_ns = stamps_ns[names[0]][0]
            yield Group(self._last_ns, {name: self._sensors[name].take() for name in names})

    @property
    def is_waiting(self) -> bool:
        return any(sensor.waiting for sensor in self._sensors.values())

    def problems(self) -> list[str]:
        """What keeps images that do arrive out of the frame sets."""
        problems = [
            f"Sync: {name} stamps its images {offset_s:+.1f} s from the others. Give all sensors one clock."
            for name, offset_s in self._other_clock_s.items()
        ]
        for name, sensor in self._sensors.items():
            if sensor.depth.is_frozen or sensor.colour.is_frozen:
                what = "depth" if sensor.depth.is_frozen else "colour"
                problems.append(f"Sync: {name}'s {what} is frozen on one image. Restart its driver.")
            elif sensor.late >= _LATE_IN_A_ROW and name not in self._other_clock_s:
                problems.append(
                    f"Sync: {name}'s depth comes after its frame set has left. Check its clock, or raise "
                    "sync.deadline_s."
                )
            if sensor.unpaired >= _LATE_IN_A_ROW:
                problems.append(f"Sync: {name}'s colour is stamped far from its depth. Give both one clock.")
        return problems

    def notes(self) -> list[str]:
        """On what has been mended so far."""
        return [note for sensor in self._sensors.values() for note in sensor.notes()]

    def _is_on_the_clock(self, name: str, image: Stamped) -> bool:
        """The clock is that of the last frame set, for as long as any running sensor keeps to it."""
        running = [one for one in self._sensors.values() if one.depth.is_running(image.arrival_ns)]
        newest_ns = (one.depth.newest_ns for one in running)
        clock_ns = min(newest_ns, key=lambda stamp_ns: abs(stamp_ns - self._last_ns), default=None)
        if clock_ns is None:
            # A first image, or the first after a pause. One from the past waits for a second to confirm it.
            return image.stamp_ns > self._last_ns - OTHER_CLOCK_NS
        offset_ns = image.stamp_ns - clock_ns
        if offset_ns := offset_ns if abs(offset_ns) > OTHER_CLOCK_NS else self._lead_ns(name, running):
            self._other_clock_s[name] = offset_ns / NS_PER_S
            return False
        self._other_clock_s.pop(name, None)
        if clock_ns < self._last_ns - OTHER_CLOCK_NS or all(one.late >= _LATE_IN_A_ROW for one in running):
            self._last_ns, self.resets = -1, self.resets + 1
            for sensor in self._sensors.values():
                sensor.restart()
        return True

    def _lead_ns(self, name: str, running: list[LiveSensor]) -> int:
        """How far it is ahead of most others, if that would make all their images come too late."""
        delays_ns = [one.depth.delay_ns for one in running if one.depth.delay_ns is not None]
        own_ns = self._sensors[name].depth.delay_ns
        if own_ns is None or len(delays_ns) < _MIN_SENSORS_TO_OUTVOTE:
            return 0
        lead_ns = median_low(delays_ns) - own_ns
        return lead_ns if self._max_skew_ns + self._deadline_ns < lead_ns <= OTHER_CLOCK_NS else 0

    def _is_whole(self, first_ns: int, now_ns: int) -> bool:
        """Waiting for a stream that has stopped, or whose turn it is not, would only delay the others."""
        running = [
            one
            for name, one in self._sensors.items()
            if one.depth.is_running(now_ns) and name not in self._other_clock_s
        ]
        if not running:
            return False
        round_ns = min(one.depth.period_ns for one in running)
        return not any(one.is_awaited(first_ns + round_ns, now_ns) for one in running)
