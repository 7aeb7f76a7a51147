"""A bag seen as sensors and frame sets."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import islice
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np

from action_annot.model.arrays import NS_PER_S, Floats, Ints
from action_annot.model.camera import Sensor
from action_annot.model.cell import Cell
from action_annot.model.errors import BagError, CellFileError
from action_annot.model.frames import FrameSet, RobotPoses
from action_annot.model.series import spread
from action_annot.model.stamps import nearest
from action_annot.sensors.bag import Bag
from action_annot.sensors.body_source import body_topic
from action_annot.sensors.cursor import Cursor
from action_annot.sensors.decoding import Decoder
from action_annot.sensors.discovery import IMAGE_TYPES, INFO_TYPE, find_sources, is_telling
from action_annot.sensors.indexing import index_images
from action_annot.sensors.placement import Placement, is_placed, place
from action_annot.sensors.robot_history import TF, TF_STATIC, RobotHistory
from action_annot.sensors.source import Source
from action_annot.sensors.stream_notes import delay_notes, notes_on
from action_annot.sensors.sync import Group
from action_annot.sensors.times import NO_ROW, Times

Span = tuple[int, int]
"""First and last stamp, both included."""

_FIRST_MESSAGES = 100


class _LazyPoses(Mapping[str, Floats]):
    """The first use takes a pass over the robots' topics, which most who look at images can do without."""

    def __init__(self, poses: Callable[[], RobotPoses]) -> None:
        self._poses = poses

    def __getitem__(self, name: str) -> Floats:
        return self._poses()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._poses())

    def __len__(self) -> int:
        return len(self._poses())


class Recording:
    """`known_times` are the `times` of an earlier reading."""

    def __init__(self, bag: Bag, cell: Cell, known_times: Mapping[str, Times] | None = None) -> None:
        self.bag = bag
        self._cell, self._known_times = cell, known_times or {}
        self.sources, notes = find_sources(self._firsts(*IMAGE_TYPES), self._firsts(INFO_TYPE), cell)
        self.notes = [*bag.notes, *notes]
        self._decoder = Decoder(self.sources)
        self._unposed: Counter[str] = Counter()
        self._lock = Lock()

    @cached_property
    def placement(self) -> Placement:
        if not self.sources:
            return Placement((), False)
        tree = self.bag.static_poses()
        if not is_placed(self.sources, tree, self._cell):
            tree = self.bag.steady_poses()
        return place(self.sources, tree, self._cell)

    @cached_property
    def times(self) -> dict[str, Times]:
        """By topic. Takes one pass over the bag."""
        if self._known_times.keys() >= {stream.topic for source in self.sources for stream in source.streams}:
            return dict(self._known_times)
        sensors: tuple[Sensor, ...] = ()
        with suppress(BagError, CellFileError):  # An empty cell, or one to calibrate, needs no poses.
            sensors = self.placement.sensors
        return index_images(self.bag, self.sources, sensors, self._cell.settings.sync)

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
            remedy = [] if self.notes != self.bag.notes else ["Record a depth image with its camera_info."]
            cause = " ".join([*self.notes, *remedy])
            return f"{self.bag.path} has no usable depth images. {cause} Topics found: {topics}."
        if not self.placement.sensors:
            names = ", ".join(source.name for source in self.sources)
            return (
                f"{self.bag.path} does not say where its sensors ({names}) stand. Record /tf_static, or "
                "give their poses in a cell file."
            )
        return None

    def span(self, start_s: float | None = None, end_s: float | None = None) -> Span:
        """The frame sets between two times, which count from the first depth image."""
        first_ns, last_ns = self.depth_stamps()[[0, -1]].tolist()
        seconds = (self._sets_ns - first_ns) / NS_PER_S
        inside = self._sets_ns[
            (seconds >= (start_s or 0)) & (seconds <= (np.inf if end_s is None else end_s))
        ]
        if not len(inside):
            raise BagError(
                f"No frame of {self.bag.path} lies between --start and --end. Give seconds from 0 to "
                f"{(last_ns - first_ns) / NS_PER_S:.2f}, with --start before --end."
            )
        return int(inside[0]), int(inside[-1])

    def depth_stamps(self) -> Ints:
        """Those of every sensor, sorted."""
        return np.unique(np.concatenate([self.times[s.depth.topic].used_ns for s in self.sources]))

    @cached_property
    def extent(self) -> tuple[int, float]:
        """Its first depth stamp, and its seconds until the last image or camera_info."""
        first_ns, last_ns = self.depth_stamps()[[0, -1]].tolist()
        logs_ns = np.concatenate([times.logs_ns[times.used] for times in self.times.values()])
        later = self.bag.read(self.bag.topics_of(INFO_TYPE), end_ns := int(logs_ns.max()))
        tail_ns = max((logged.log_ns for logged in later), default=end_ns) - end_ns
        return first_ns, (last_ns - first_ns + tail_ns) / NS_PER_S

    def groups(self, span: Span) -> Iterator[Group]:
        """The frame sets of a span, not yet decoded."""
        cursor = Cursor(self.bag, self.times, self._lock)
        for set_ns in self._sets_ns[(self._sets_ns >= span[0]) & (self._sets_ns <= span[1])].tolist():
            robots = self._robots.at(set_ns, self.placement.frame)
            self._unposed.update(self._robots.problems.values())
            yield replace(self._group(set_ns, cursor), robots=robots)

    def samples(self, sensor: str, count: int, world: str | None = None) -> Iterator[Group]:
        """Up to `count` of one sensor's frames, spread evenly. `world` overrides the robots' world frame."""
        source = next(source for source in self.sources if source.name == sensor)
        times = self.times[source.depth.topic]
        cursors = [
            Cursor(self.bag, {stream.topic: self.times[stream.topic]}, self._lock, is_sparse=True)
            for stream in source.streams
        ]
        for row in times.used[spread(len(times.used), count)].tolist():
            stamp, colour = int(times.stamps_ns[row]), None
            robots = self._robots.at(stamp, world or self.placement.frame) if self._cell.robots else {}
            if times.colours[row] != NO_ROW:
                colour = partial(cursors[-1].get, source.streams[-1].topic, int(times.colours[row]))
            yield Group(
                stamp, {sensor: source.images(cursors[0].get(source.depth.topic, row), colour)}, robots
            )

    def group_at(self, stamp_ns: int) -> Group:
        """The one of `groups` that is nearest to a stamp; empty if none is near."""
        set_ns = int(self._sets_ns[nearest(self._sets_ns, stamp_ns)])
        is_near = abs(set_ns - stamp_ns) <= self._cell.settings.sync.max_skew_s * NS_PER_S
        robots = _LazyPoses(cache(lambda: self._robots_at(set_ns))) if self._cell.robots else {}
        return Group(stamp_ns, self._group(set_ns, self._cursor).messages if is_near else {}, robots)

    def decode(self, group: Group) -> FrameSet:
        return self._decoder.decode(group)

    def stream_notes(self) -> list[str]:
        """On stamps, clocks, and sensors that stopped."""
        damaged = Counter(topic for topic, _ in self.bag.damaged)
        notes = [note for source in self.sources for note in notes_on(source, self.times, *self.extent)]
        notes += delay_notes({source.name: self.times[source.depth.topic] for source in self.sources})
        return notes + [
            f"{topic}: skipped {count} damaged messages." for topic, count in sorted(damaged.items())
        ]

    def losses(self) -> list[str]:
        """The same, and notes on images that could not be used and on robots that could not be placed."""
        unposed = [
            f"{problem} This holds for {count} frame sets." for problem, count in self._unposed.items()
        ]
        return self.stream_notes() + self._decoder.losses() + unposed

    @cached_property
    def _cursor(self) -> Cursor:
        return Cursor(self.bag, self.times, self._lock)

    @cached_property
    def _members(self) -> list[tuple[Source, Ints, Ints]]:
        """For each sensor, the stamps of the frame sets that it is in, and its rows there."""
        depths = [(source, self.times[source.depth.topic]) for source in self.sources]
        rows = [times.used[times.sets_ns[times.used] != NO_ROW] for _, times in depths]
        return [(source, times.sets_ns[own], own) for (source, times), own in zip(depths, rows, strict=True)]

    @cached_property
    def _sets_ns(self) -> Ints:
        return np.unique(np.concatenate([sets_ns for _, sets_ns, _ in self._members]))

    def _robots_at(self, stamp_ns: int) -> RobotPoses:
        with self._lock:
            return self._robots.at(stamp_ns, self.placement.frame)

    def _group(self, set_ns: int, cursor: Cursor) -> Group:
        rows, present = {}, []
        for source, sets_ns, own in self._members:
            if (at := np.searchsorted(sets_ns, set_ns)) < len(own) and sets_ns[at] == set_ns:
                present.append(source)
                rows[source.depth.topic] = row = int(own[at])
                if (colour := int(self.times[source.depth.topic].colours[row])) != NO_ROW:
                    rows[source.streams[-1].topic] = colour
        in_order = sorted(rows, key=lambda topic: self.times[topic].logs_ns[rows[topic]])
        found = {topic: cursor.get(topic, rows[topic]) for topic in in_order}
        return Group(
            set_ns, {s.name: s.images(*(found.get(one.topic) for one in s.streams)) for s in present}
        )

    def _firsts(self, *types: str) -> dict[str, Any]:
        """Of each topic, the first message that tells what the topic holds, or else the very first."""
        firsts: dict[str, Any] = {}
        for topic in self.bag.topics_of(*types):
            for logged in islice(self.bag.read([topic]), _FIRST_MESSAGES):
                if is_telling(logged.message):
                    firsts[topic] = logged.message
                    break
                firsts.setdefault(topic, logged.message)
        return firsts


@contextmanager
def open_recording(path: Path, cell: Cell) -> Iterator[Recording]:
    """Refuses a bag that cannot be annotated."""
    with Bag(path) as bag:
        recording = Recording(bag, cell)
        if problem := recording.problem():
            raise BagError(problem)
        yield recording
