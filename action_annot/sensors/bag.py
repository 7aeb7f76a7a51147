"""Streamed reading of rosbag2 recordings, in MCAP or sqlite3, without ROS."""

import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from string import digits
from typing import Any, NamedTuple, Self

from rosbags.rosbag2 import Reader, ReaderError
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from action_annot.model.errors import BagError
from action_annot.sensors.pose_tree import PoseTree
from action_annot.wire.bodies import BODIES_FIELDS, BODIES_TYPE

_STORAGE_SUFFIXES = (".mcap", ".db3")


class Logged(NamedTuple):
    topic: str
    log_ns: int
    message: Any


def bag_name(path: Path) -> str:
    path = path.resolve()
    return path.stem if path.is_file() else path.name


class Bag:
    """A bag's folder, or one of its storage files."""

    def __init__(self, path: Path) -> None:
        self.path = path
        # The standard messages read here have one layout in every ROS 2 release, and old bags hold no
        # definitions of their own.
        self._types = get_typestore(Stores.ROS2_JAZZY)
        with ExitStack() as stack, self._refusing_damage():
            readers = [stack.enter_context(Reader(part)) for part in bag_parts(path)]
            self._readers = sorted(readers, key=lambda reader: reader.start_time)
            self._open = stack.pop_all()
        connections = [connection for reader in self._readers for connection in reader.connections]
        self.types: dict[str, str] = {connection.topic: connection.msgtype for connection in connections}
        self.counts: Counter[str] = Counter()
        for connection in connections:
            self.counts[connection.topic] += connection.msgcount
            if connection.msgtype == BODIES_TYPE:
                self._types.register(get_types_from_msg(BODIES_FIELDS, BODIES_TYPE))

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
        for logged in self.read([topic for topic in self.types if topic.rpartition("/")[2] == "tf_static"]):
            tree.add(logged.message.transforms)
        return tree

    def read(
        self, topics: Collection[str], start_ns: int | None = None, stop_ns: int | None = None
    ) -> Iterator[Logged]:
        """Messages in the order of logging, from `start_ns` up to but not including `stop_ns`."""
        with self._refusing_damage():
            for reader in self._readers:
                if wanted := [connection for connection in reader.connections if connection.topic in topics]:
                    for connection, log_ns, raw in reader.messages(wanted, start_ns, stop_ns):
                        message = self._types.deserialize_cdr(memoryview(raw), connection.msgtype)
                        yield Logged(connection.topic, log_ns, message)

    @contextmanager
    def _refusing_damage(self) -> Iterator[None]:
        try:
            yield
        except (ReaderError, SerdeError, sqlite3.Error, OSError, UnicodeError) as error:
            raise BagError(
                f"{self.path} is not a readable rosbag2 recording ({str(error).rstrip('.')}). If it was cut "
                "short, mend it with `mcap recover` or `ros2 bag reindex`."
            ) from error


def bag_parts(path: Path) -> list[Path]:
    """What to open for a recording. Refuses a path that is none."""
    if not path.exists():
        raise BagError(f"{path} does not exist. Give the folder of a rosbag2 recording.")
    if path.suffix in _STORAGE_SUFFIXES or (path / "metadata.yaml").is_file():
        return [path]
    if path.is_dir() and (files := [file for file in path.iterdir() if file.suffix in _STORAGE_SUFFIXES]):
        return sorted(files)
    hint = " Convert a ROS 1 bag with `rosbags-convert`." if path.suffix == ".bag" else ""
    raise BagError(f"{path} is not a rosbag2 recording. Give its folder, or an .mcap or .db3 file.{hint}")


def bag_files(path: Path) -> list[Path]:
    """The files that hold a recording's data."""
    return sorted(file for file in (path, *path.glob("*")) if file.suffix in _STORAGE_SUFFIXES)


def is_recording(path: Path) -> bool:
    """Whether a search takes this for one. Loose files are one if named as a recorder names its parts."""
    if not (files := bag_files(path)):
        return False
    if path.is_file() or (path / "metadata.yaml").is_file():
        return True
    if any(inner.is_dir() for inner in path.iterdir()):
        return False
    names = {file.stem.rstrip(digits) for file in files}
    is_from_start = any(file.stem.endswith("_0") for file in files)
    return len(files) == 1 or names == {f"{bag_name(path)}_"} or (len(names) == 1 and is_from_start)
