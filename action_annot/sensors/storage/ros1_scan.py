"""A ROS 1 bag, record by record: https://wiki.ros.org/Bags/Format/2.0."""

import struct
from collections.abc import Iterator

from action_annot.model.arrays import NS_PER_S
from action_annot.sensors.storage.channel import Channel
from action_annot.sensors.storage.scanned import Entry, ScannedFile, unpacked

MAGIC = b"#ROSBAG V2.0\n"

_MESSAGE, _CHUNK, _CONNECTION = b"\x02", b"\x05", b"\x07"


class ScannedRos1(ScannedFile):
    """A block is the records in a chunk."""

    def _scan(self) -> Iterator[Entry]:
        block = len(MAGIC)
        while block < self._size:
            header, _, end = self._record(block)
            if header[b"op"] == _CHUNK:
                yield from self._entries_in(block)
            block = end

    def _entries_in(self, block: int) -> Iterator[Entry]:
        data = self._block(block)
        spans = _sized(data)
        for head, (start, end) in zip(spans, spans, strict=False):
            header = _fields(data[slice(*head)])
            key = _number(header[b"conn"])
            if header[b"op"] == _MESSAGE:
                seconds, nanoseconds = struct.unpack("<II", header[b"time"])
                yield seconds * NS_PER_S + nanoseconds, key, block, start, end
            elif header[b"op"] == _CONNECTION:
                own = _fields(data[start:end])
                topic, kind, definition = header[b"topic"], own[b"type"], own[b"message_definition"]
                self._channels[key] = Channel(topic.decode(), kind.decode(), "ros1", definition.decode())

    def _block(self, block: int) -> bytes:
        header, start, end = self._record(block)
        return unpacked(self._bytes(start, end - start), header[b"compression"])

    def _record(self, at: int) -> tuple[dict[bytes, bytes], int, int]:
        """Its header, and where its data starts and ends."""
        header_size = _number(self._bytes(at, 4))
        header, start = _fields(self._bytes(at + 4, header_size)), at + header_size + 8
        size = _number(self._bytes(start - 4, 4))
        # A chunk's size is written only when it is closed.
        return header, start, self._size if header[b"op"] == _CHUNK and not size else start + size


def _number(data: bytes) -> int:
    return int.from_bytes(data, "little")


def _sized(data: bytes) -> Iterator[tuple[int, int]]:
    """The start and end of each whole piece that has its length before it."""
    end = 0
    while (end := (start := end + 4) + _number(data[start - 4 : start])) <= len(data):
        yield start, end


def _fields(data: bytes) -> dict[bytes, bytes]:
    return dict(data[start:end].partition(b"=")[::2] for start, end in _sized(data))
