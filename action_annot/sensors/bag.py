"""Streamed reading of recordings, without ROS: rosbag2, ROS 1 bags, and folders of images."""

import heapq
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from operator import attrgetter
from pathlib import Path
from string import digits
from typing import Self

import numpy as np

from action_annot.model.arrays import NS_PER_S
from action_annot.model.errors import BagError
from action_annot.sensors.pose_tree import PoseTree
from action_annot.sensors.storage.files import (
    METADATA,
    SUFFIX,
    is_ros1,
    missing_files,
    open_file,
    storage_files,
)
from action_annot.sensors.storage.folder import DESCRIPTION, ImageFolder
from action_annot.sensors.storage.indexed import DAMAGE
from action_annot.sensors.storage.part import Logged, Part
from action_annot.sensors.storage.viewer import ViewerFile, is_from_viewer

_END_NS = 2**63 - 1
# A fixed transform on /tf is repeated at least this often.
_TF_LOOK_NS = 2 * NS_PER_S
_TF_LOOKS = 5


def bag_name(path: Path) -> str:
    path = path.resolve()
    if path.name == DESCRIPTION:
        return path.parent.name
    return SUFFIX.sub("", path.name) if path.is_file() else path.name


def is_recording(path: Path) -> bool:
    """Whether a search takes this for one. Loose files are one if named as a recorder names its parts."""
    if _description(path) or not (files := storage_files(path)):
        return bool(_description(path))
    if path.is_file() or (path / METADATA).is_file():
        return True
    if any(inner.is_dir() for inner in path.iterdir()):
        return False
    stems = [bag_name(file) for file in files]
    names, is_from_start = {stem.rstrip(digits) for stem in stems}, any(s.endswith("_0") for s in stems)
    is_split = names == {f"{bag_name(path)}_"} or (len(names) == 1 and is_from_start)
    return len(files) == 1 or is_split or is_ros1(files[0])


def bag_parts(path: Path) -> list[Path]:
    """All the files of a recording that hold its content. Refuses a path that is none."""
    if description := _description(path):
        return ImageFolder(description).files
    if not path.exists():
        raise BagError(f"{path} does not exist. Give the folder of a rosbag2 recording.")
    if files := storage_files(path):
        return files
    if names := sorted(file.name for file in path.glob("*.bag")):
        raise BagError(f"{path} is not one recording, but holds some: {', '.join(names)}. Give one of those.")
    raise BagError(
        f"{path} is not a rosbag2 recording. Give its folder, one .mcap, .db3 or .bag file, or a folder of "
        f"images that has a {DESCRIPTION}."
    )


def _description(path: Path) -> Path | None:
    description = path if path.name == DESCRIPTION else path / DESCRIPTION
    return description if description.is_file() else None


class Bag:
    """`notes` say what is missing from it. `damaged` holds the topic and time of each message passed over."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.notes: list[str] = []
        self.damaged: set[tuple[str, int]] = set()
        self.counts: Counter[str] = Counter()
        with ExitStack() as stack, self._refusing_damage():
            description = _description(path)
            parts: list[Part] = [ImageFolder(description)] if description else self._open_files(stack)
            self._open = stack.pop_all()
        self.types = {topic: kind for part in parts for topic, kind in part.types.items()}
        self._parts = sorted((part for part in parts if part.counts.total()), key=attrgetter("span_ns"))
        for part in parts:
            self.counts.update(part.counts)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._open.close()

    def topics_of(self, *types: str) -> list[str]:
        return sorted(topic for topic, kind in self.types.items() if kind in types)

    def static_poses(self) -> PoseTree:
        tree = PoseTree()
        for part in self._parts:
            if isinstance(part, ImageFolder | ViewerFile):
                tree |= part.poses
        for logged in self.read(self._named("tf_static")):
            tree.add(logged.message.transforms)
        return tree

    def steady_poses(self) -> PoseTree:
        """The static ones, and those on /tf that are the same at moments all through the recording."""
        if not (topics := self._named("tf")):
            return self.static_poses()
        first_ns, last_ns = _span_ns(self._parts)
        looks = []
        for start_ns in np.linspace(first_ns, max(last_ns - _TF_LOOK_NS, first_ns), _TF_LOOKS).tolist():
            read = self.read(topics, int(start_ns), int(start_ns) + _TF_LOOK_NS)
            looks += [transform for logged in read for transform in logged.message.transforms]
        return PoseTree.of_steady(looks) | self.static_poses()

    def read(self, topics: Collection[str], start_ns: int = 0, stop_ns: int = _END_NS) -> Iterator[Logged]:
        """Messages in the order of logging, from `start_ns` up to but not including `stop_ns`."""

        def of(part: Part) -> Iterator[Logged]:
            yield Logged("", part.span_ns[0], None)  # So that a file is not read before its turn.
            yield from part.read(topics, start_ns, stop_ns)

        parts = [part for part in self._parts if part.span_ns[0] < stop_ns and start_ns <= part.span_ns[1]]
        parts = [part for part in parts if any(part.counts[topic] for topic in topics)]
        with self._refusing_damage():
            for logged in heapq.merge(*map(of, parts), key=attrgetter("log_ns")):
                if logged.message is not None:
                    yield logged
                elif logged.topic:
                    self.damaged.add((logged.topic, logged.log_ns))

    def _named(self, name: str) -> list[str]:
        topics = self.topics_of("tf2_msgs/msg/TFMessage", "tf/msg/tfMessage")
        return [topic for topic in topics if topic.rpartition("/")[2] == name and self.counts[topic]]

    def _open_files(self, stack: ExitStack) -> list[Part]:
        files, parts, cut = bag_parts(self.path), [], []
        for file in files:
            part, is_whole = open_file(file, stack)
            if part and (is_whole or part.counts):
                parts.append(ViewerFile(part) if is_from_viewer(part) else part)
            if not is_whole:
                cut.append(file.name)
        if not parts:
            raise BagError(
                f"{self.path} is not a readable ROS 1 bag or rosbag2 recording: it holds no whole message."
            )
        faults = [f"{', '.join(cut)} {'was' if len(cut) == 1 else 'were'} cut off"] if cut else []
        if missing := missing_files(self.path, files):
            faults.append(f"{', '.join(missing)} cannot be found")
        if self.path.is_dir() and not is_ros1(files[0]) and not (self.path / METADATA).exists():
            faults.append(f"it has no {METADATA}")
        if faults:
            first_ns, last_ns = _span_ns([part for part in parts if part.counts.total()])
            self.notes.append(
                f"The recording is incomplete: {' and '.join(faults)}. What is there is used: "
                f"{sum(part.counts.total() for part in parts)} messages over "
                f"{(last_ns - first_ns) / NS_PER_S:.1f} s."
            )
        return parts

    @contextmanager
    def _refusing_damage(self) -> Iterator[None]:
        try:
            yield
        except DAMAGE as error:
            remedy = "" if isinstance(error, OSError) else " Mend it with `mcap recover` or `rosbag reindex`."
            raise BagError(f"Cannot read {self.path}: {str(error).rstrip('.')}.{remedy}") from error


def _span_ns(parts: list[Part]) -> tuple[int, int]:
    firsts, lasts = zip(*(part.span_ns for part in parts), strict=True) if parts else ([0], [0])
    return min(firsts), max(lasts)
