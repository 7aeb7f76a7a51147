"""A storage file that was closed properly, read through its own index."""

import struct
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import apsw
from backports import zstd
from mcap.exceptions import McapError
from rosbags import rosbag1, rosbag2

from action_annot.sensors.storage.channel import Channel
from action_annot.sensors.storage.part import Logged

DAMAGE = (
    *(rosbag1.ReaderError, rosbag2.ReaderError, apsw.Error, McapError, zstd.ZstdError, struct.error),
    *(AssertionError, LookupError, MemoryError, OSError, OverflowError, RuntimeError, TypeError, ValueError),
)
"""What the readers raise on a damaged file."""


class IndexedFile:
    """Raises one of `DAMAGE` if there is no usable index. `stack` closes it."""

    def __init__(self, path: Path, is_ros1: bool, stack: ExitStack) -> None:
        reader: Any = rosbag1.Reader(path) if is_ros1 else rosbag2.Reader(path)
        self._reader = stack.enter_context(reader)
        self._channels: dict[int, Channel] = {}
        self.counts: Counter[str] = Counter()
        for one in self._reader.connections:
            encoding = "ros1" if is_ros1 else one.ext.serialization_format
            self._channels[one.id] = Channel(one.topic, one.msgtype, encoding, one.msgdef.data)
            self.counts[self._channels[one.id].topic] += one.msgcount
        self.types = {channel.topic: channel.kind for channel in self._channels.values()}
        self.span_ns = self._reader.start_time, self._reader.end_time - 1
        if path.suffix == ".mcap" and not any(chunk.channel_count for chunk in self._reader.storage.chunks):
            raise LookupError("its messages are not indexed")

    def read(self, topics: Collection[str], start_ns: int, stop_ns: int) -> Iterator[Logged]:
        if wanted := [one for one in self._reader.connections if self._channels[one.id].topic in topics]:
            for connection, log_ns, raw in self._reader.messages(wanted, start_ns, stop_ns):
                channel = self._channels[connection.id]
                yield Logged(channel.topic, log_ns, channel.message(raw))
