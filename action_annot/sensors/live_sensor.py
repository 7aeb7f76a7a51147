"""One running sensor: the images that wait for their frame set, and how its streams behave."""

from bisect import insort
from collections import deque
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from action_annot.model.arrays import NS_PER_S
from action_annot.model.camera import Sensor
from action_annot.sensors.colour_skew import ColourSkew, skew_notes
from action_annot.sensors.pace import Pace
from action_annot.sensors.source import Source
from action_annot.sensors.stream_watch import Fault, StreamWatch, stamp_notes

OTHER_CLOCK_NS = 2 * NS_PER_S

# Colour stamped this little before its depth is as good as any that could still come.
_SAME_SHOT_NS = 10_000_000
_AWAITED_PERIODS = 3
_MAX_QUEUED = 64
_DELAYS = 5
_STUDIED_IMAGES = 12
_STUDY_NS = NS_PER_S // 2
_BY_STAMP = attrgetter("stamp_ns")


class Stamped(NamedTuple):
    stamp_ns: int
    arrival_ns: int
    message: Any


class LiveStream:
    def __init__(self, watch: StreamWatch) -> None:
        self.watch, self._pace = watch, Pace()
        self._delays_ns: deque[int] = deque(maxlen=_DELAYS)
        self._previous: Stamped | None = None
        self.newest_ns, self.unordered, self.is_frozen = -1, 0, False

    @property
    def delay_ns(self) -> int | None:
        """The shortest recent time from stamp to arrival. The two are on different clocks."""
        return min(self._delays_ns, default=None)

    @property
    def period_ns(self) -> float:
        return self._pace.period_s * NS_PER_S

    def is_running(self, now_ns: int) -> bool:
        return self._pace.is_alive(now_ns / NS_PER_S, _AWAITED_PERIODS)

    def judge(self, stamp_ns: int, now_ns: int, message: Any) -> Fault:
        fault = self.watch.judge(stamp_ns, message)
        self.is_frozen = fault == Fault.FROZEN
        if fault < Fault.DUPLICATE:
            self._pace.beat(now_ns / NS_PER_S)
        return fault

    def accepts(self, image: Stamped, *, is_own_stamp: bool) -> bool:
        """Not the first image after a jump of its clock: one wild stamp must not begin an epoch."""
        previous, self._previous = self._previous, image._replace(message=None)
        if previous and _jumps(previous.stamp_ns, previous.arrival_ns, image):
            if (
                self.delay_ns is None
                or abs(image.arrival_ns - image.stamp_ns - self.delay_ns) > OTHER_CLOCK_NS
            ):
                self.unordered += 1
                return False
        else:
            self.unordered += bool(previous and image.stamp_ns < previous.stamp_ns)
        if is_own_stamp:
            delay_ns = image.arrival_ns - image.stamp_ns
            if self._delays_ns and abs(delay_ns - self._delays_ns[-1]) > OTHER_CLOCK_NS:
                self._delays_ns.clear()
            self._delays_ns.append(delay_ns)
        self.newest_ns = image.stamp_ns
        return True


class LiveSensor:
    """`late` and `unpaired` count the depth images in a row that came too late, or found no colour."""

    def __init__(self, source: Source, sensor: Sensor, max_skew_ns: int) -> None:
        self._source, self._sensor, self._max_skew_ns = source, sensor, max_skew_ns
        self.depth, self.colour = (LiveStream(StreamWatch(source, is_depth=one)) for one in (True, False))
        self.waiting: list[Stamped] = []
        self._colours: list[Stamped] = []
        self.late = self.unpaired = 0
        self._skew: ColourSkew | None = None
        self._studied_depths: deque[Stamped] = deque(maxlen=_STUDIED_IMAGES)
        self._studied_colours: deque[Stamped] = deque(maxlen=_MAX_QUEUED)
        self._studied_ns = self._correction_ns = 0

    def add_depth(self, image: Stamped, last_set_ns: int) -> None:
        self.late = self.late + 1 if image.stamp_ns <= last_set_ns else 0
        if not self.late and all(image.stamp_ns != held.stamp_ns for held in self.waiting):
            insort(self.waiting, image, key=_BY_STAMP)
            del self.waiting[:-_MAX_QUEUED]
            self._study(self._studied_depths, image)

    def add_colour(self, image: Stamped) -> None:
        self._colours.append(image)
        oldest_ns = image.arrival_ns - OTHER_CLOCK_NS
        self._colours = [held for held in self._colours[-_MAX_QUEUED:] if held.arrival_ns >= oldest_ns]
        self._study(self._studied_colours, image)

    @property
    def ready_ns(self) -> int:
        """When its oldest waiting image could have left, with a colour image that is stamped later."""
        return self.waiting[0].arrival_ns + max(self._correction_ns, 0)

    def is_awaited(self, next_round_ns: float, now_ns: int) -> bool:
        """Whether it has yet to give its depth or its colour for the oldest frame set."""
        if not self.waiting:
            return self.depth.newest_ns + self.depth.period_ns < next_round_ns
        wanted_ns = self.waiting[0].stamp_ns + self._correction_ns
        if not self.colour.is_running(now_ns) or self.colour.newest_ns >= wanted_ns - _SAME_SHOT_NS:
            return False
        # Not if the next will be further off than the one that is here.
        return wanted_ns - self.colour.newest_ns > self.colour.period_ns / 2

    def take(self) -> tuple[Any, Any | None]:
        """The oldest depth image, and its colour."""
        depth = self.waiting.pop(0)
        wanted_ns = depth.stamp_ns + self._correction_ns
        self._colours = [held for held in self._colours if held.stamp_ns >= wanted_ns - self._max_skew_ns]
        near = [held for held in self._colours if held.stamp_ns <= wanted_ns + self._max_skew_ns]
        is_sparse = self.colour.period_ns > self._max_skew_ns + self.depth.period_ns
        self.unpaired = (
            0 if near or is_sparse or not self.colour.is_running(depth.arrival_ns) else self.unpaired + 1
        )
        return self._source.images(depth.message, _nearest(near, wanted_ns))

    def restart(self) -> None:
        self.waiting, self.late = [], 0

    def notes(self) -> list[str]:
        streams = zip(self._source.streams, (self.depth, self.colour), strict=False)
        notes = [
            note
            for one, live in streams
            for note in stamp_notes(one.topic, live.watch.counts, live.unordered)
        ]
        is_known = self._skew and self._skew.is_settled
        return notes + skew_notes(self._source.name, self._skew.skew_ns if self._skew and is_known else 0)

    def _study(self, studied: deque[Stamped], image: Stamped) -> None:
        """Keeps the last images until the colour's skew is known, and looks at them now and then."""
        if not self._source.colour_topic or (self._skew and self._skew.is_settled):
            return
        studied.append(image)
        both = recent_depths, recent_colours = self._studied_depths, self._studied_colours
        # Colour that is faster than depth needs more images to reach as far back.
        earliest_ns = min((one.stamp_ns for one in recent_depths), default=image.stamp_ns) - self._max_skew_ns
        while len(recent_colours) > _STUDIED_IMAGES and recent_colours[0].stamp_ns < earliest_ns:
            recent_colours.popleft()
        if min(map(len, both)) < _STUDIED_IMAGES or image.arrival_ns < self._studied_ns + _STUDY_NS:
            return
        self._studied_ns = image.arrival_ns
        depths, colours = (sorted(images, key=_BY_STAMP) for images in both)
        depth_ns, colour_ns = (np.array([one.stamp_ns for one in images]) for images in (depths, colours))
        if not colour_ns[0] < depth_ns[_STUDIED_IMAGES // 2] < colour_ns[-1]:
            return
        self._skew = self._skew or ColourSkew(
            self._sensor, depth_ns, colour_ns, self._max_skew_ns, is_whole=False
        )
        if not self._skew.is_settled:
            pair = depths[_STUDIED_IMAGES // 2 - 1 : _STUDIED_IMAGES // 2 + 1]
            before, after = ((one.stamp_ns, self._source.images(one.message)[0]) for one in pair)
            self._skew.weigh(before, after, partial(_nearest, colours))
        if self._skew.is_settled:
            self._correction_ns = self._skew.correction_ns
            for images in both:
                images.clear()


def _nearest(images: list[Stamped], stamp_ns: int) -> Any | None:
    return min(images, key=lambda image: abs(image.stamp_ns - stamp_ns)).message if images else None


def _jumps(stamp_ns: int, arrival_ns: int, image: Stamped) -> bool:
    step_ns = image.stamp_ns - stamp_ns
    return step_ns < -OTHER_CLOCK_NS or step_ns - (image.arrival_ns - arrival_ns) > OTHER_CLOCK_NS
