"""A bag seen as sensors and frame sets."""

from array import array
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from action_annot.model.arrays import NS_PER_S, Ints
from action_annot.model.cell import Cell
from action_annot.model.errors import BagError
from action_annot.model.frames import FrameSet
from action_annot.sensors.bag import Bag, Logged
from action_annot.sensors.body_source import body_topic
from action_annot.sensors.decoding import Decoder
from action_annot.sensors.discovery import IMAGE_TYPES, INFO_TYPE, Source, find_sources
from action_annot.sensors.placement import Placement, place
from action_annot.sensors.robot_history import TF, TF_STATIC, RobotHistory
from action_annot.sensors.sync import Group, Stamped, Synchroniser
from action_annot.sensors.times import Times
from action_annot.wire.geometry import stamp_ns

Span = tuple[int, int]
"""First and last stamp, both included."""


class Recording:
    """`known_times` are the `times` of an earlier reading."""

    def __init__(self, bag: Bag, cell: Cell, known_times: Mapping[str, Times] | None = None) -> None:
        self.bag = bag
        self._cell, self._known_times = cell, known_times or {}
        self.sources, self.notes = find_sources(self._firsts(*IMAGE_TYPES), self._firsts(INFO_TYPE), cell)
        self._decoder = Decoder(self.sources)
        self._discarded: Counter[str] = Counter()
        self._unposed: Counter[str] = Counter()

    @cached_property
    def placement(self) -> Placement:
        if not self.sources:
            return Placement((), False)
        return place(self.sources, self.bag.static_poses(), self._cell)

    @cached_property
    def times(self) -> dict[str, Times]:
        """By topic. Takes one pass over the bag, which decodes no image."""
        topics = [stream.topic for source in self.sources for stream in source.streams]
        if self._known_times.keys() >= set(topics):
            return dict(self._known_times)
        columns = {topic: array("q") for topic in topics}
        for topic, log_ns, message in self.bag.read(topics):
            columns[topic].extend((stamp_ns(message), log_ns))
        pairs = {topic: np.array(column, np.int64).reshape(-1, 2).T for topic, column in columns.items()}
        return {
            topic: Times(np.where(stamps > 0, stamps, logs), logs, int((stamps <= 0).sum()))
            for topic, (stamps, logs) in pairs.items()
        }

    @cached_property
    def _robots(self) -> RobotHistory:
        history = RobotHistory(self._cell.robots, is_live=False)
        for topic in set(history.topics) & self.bag.types.keys() - {TF, TF_STATIC}:
            if self.bag.types[topic] != "sensor_msgs/msg/JointState":
                raise BagError(f"{topic} holds {self.bag.types[topic]}. Give a topic of joint states.")
        for topic, log_ns, message in self.bag.read(history.topics):
            history.add(topic, message, log_ns)
        return history

    @cached_property
    def body_topic(self) -> str | None:
        """Another body tracker's, which is used if the cell file names it or there is no depth."""
        return body_topic(self.bag, self._cell) if self._cell.body_tracker.topic or not self.sources else None

    def problem(self) -> str | None:
        """Why its images cannot be annotated, if so."""
        if not self.sources:
            topics = ", ".join(sorted(self.bag.types)) or "none"
            cause = " ".join(self.notes) or "Record a depth image with its camera_info."
            return f"{self.bag.path} has no usable depth images. {cause} Topics found: {topics}."
        if not self.placement.sensors:
            names = ", ".join(source.name for source in self.sources)
            return (
                f"{self.bag.path} does not say where its sensors ({names}) stand. Record /tf_static, or "
                "give their poses in a cell file."
            )
        return None

    def span(self, start_s: float | None = None, end_s: float | None = None) -> Span:
        """The stamps between two times, which count from the first depth image."""
        stamps = self.depth_stamps()
        first_ns, last_ns = int(stamps[0]), int(stamps[-1])
        seconds = (stamps - first_ns) / NS_PER_S
        inside = stamps[(seconds >= (start_s or 0)) & (seconds <= (np.inf if end_s is None else end_s))]
        if not len(inside):
            raise BagError(
                f"No frame of {self.bag.path} lies between --start and --end. Give seconds from 0 to "
                f"{(last_ns - first_ns) / NS_PER_S:.2f}, with --start before --end."
            )
        return int(inside[0]), int(inside[-1])

    def depth_stamps(self) -> Ints:
        """Those of every sensor, sorted."""
        return np.unique(np.concatenate([self.times[s.depth.topic].stamps_ns for s in self.sources]))

    def groups(self, span: Span) -> Iterator[Group]:
        """The frame sets of a span, not yet decoded."""
        for group in self._image_groups(span):
            robots = self._robots.at(group.stamp_ns, self.placement.frame)
            self._unposed.update(self._robots.problems.values())
            yield replace(group, robots=robots)

    def _image_groups(self, span: Span) -> Iterator[Group]:
        sources = self._placed_sources()
        synchroniser = Synchroniser({s.name: s.colour is not None for s in sources}, self._cell.settings.sync)
        self._discarded = synchroniser.discarded
        roles = {stream.topic: (s.name, stream is s.depth) for s in sources for stream in s.streams}
        skew_ns = round(self._cell.settings.sync.max_skew_s * NS_PER_S)
        for topic, log_ns, message in self._read(list(roles), (span[0] - skew_ns, span[1] + skew_ns)):
            (sensor, is_depth), stamp = roles[topic], stamp_ns(message) or log_ns
            if not is_depth or span[0] <= stamp <= span[1]:
                yield from synchroniser.step(sensor, Stamped(stamp, log_ns, message), is_depth=is_depth)
        yield from synchroniser.flush()

    def samples(self, sensor: str, count: int, world: str | None = None) -> Iterator[Group]:
        """Up to `count` of one sensor's frames, spread evenly. `world` overrides the robots' world frame."""
        source = next(source for source in self.sources if source.name == sensor)
        stamps = np.unique(self.times[source.depth.topic].stamps_ns)
        for index in spread(len(stamps), count):
            stamp = int(stamps[index])
            robots = self._robots.at(stamp, world or self.placement.frame) if self._cell.robots else {}
            yield Group(stamp, {sensor: self._pair(source, stamp)}, robots)

    def group_at(self, stamp_ns: int, next_ns: int = 2**63 - 1) -> Group:
        """Without robots. `stamp_ns` and `next_ns` are those of two of `groups` in a row."""
        messages = {}
        for source in self.sources:
            stamps = self.times[source.depth.topic].stamps_ns
            beyond_ns = min(next_ns, stamp_ns + round(self._cell.settings.sync.max_skew_s * NS_PER_S))
            if len(own := stamps[(stamps >= stamp_ns) & (stamps < beyond_ns)]):
                messages[source.name] = self._pair(source, int(own.min()))
        return Group(stamp_ns, messages)

    def decode(self, group: Group) -> FrameSet:
        return self._decoder.decode(group)

    def losses(self) -> list[str]:
        """Notes on images that could not be used, and on robots that could not be placed."""
        unposed = [
            f"{problem} This holds for {count} frame sets." for problem, count in self._unposed.items()
        ]
        return (
            self._decoder.losses()
            + unposed
            + [
                f"{sensor}: skipped {count} depth images whose stamps were repeated or far out of order."
                for sensor, count in self._discarded.items()
                if count
            ]
        )

    def _placed_sources(self) -> list[Source]:
        placed = {sensor.name for sensor in self.placement.sensors}
        return [source for source in self.sources if source.name in placed]

    def _firsts(self, *types: str) -> dict[str, Any]:
        topics = self.bag.topics_of(*types)
        return {topic: logged.message for topic in topics for logged in islice(self.bag.read([topic]), 1)}

    def _read(self, topics: list[str], span: Span) -> Iterator[Logged]:
        """Reads only the part of the bag where the span's messages were logged."""
        times = [self.times[topic] for topic in topics]
        logs = np.concatenate([t.logs_ns[(t.stamps_ns >= span[0]) & (t.stamps_ns <= span[1])] for t in times])
        if len(logs):
            yield from self.bag.read(topics, int(logs.min()), int(logs.max()) + 1)

    def _pair(self, source: Source, stamp: int) -> tuple[Any, Any | None]:
        colour = source.colour and partial(self._nearest, source.colour.topic, stamp)
        return self._nearest(source.depth.topic, stamp), colour

    def _nearest(self, topic: str, stamp: int) -> Any | None:
        stamps = self.times[topic].stamps_ns
        nearest = int(stamps[np.abs(stamps - stamp).argmin()])
        if abs(nearest - stamp) > self._cell.settings.sync.max_skew_s * NS_PER_S:
            return None
        return next((logged.message for logged in self._read([topic], (nearest, nearest))), None)


def spread(total: int, count: int) -> Ints:
    """The indexes of up to `count` of so many things, evenly spread."""
    return np.unique((2 * np.arange(count) + 1) * total // (2 * count))


@contextmanager
def open_recording(path: Path, cell: Cell) -> Iterator[Recording]:
    """Refuses a bag that cannot be annotated."""
    with Bag(path) as bag:
        recording = Recording(bag, cell)
        if problem := recording.problem():
            raise BagError(problem)
        yield recording
