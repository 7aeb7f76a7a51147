"""rosbag2's sqlite3 file, page by page: https://sqlite.org/fileformat.html.

SQLite itself gives up on a file that lacks its tail, since the way to its first rows can lead through its
last pages.
"""

import os
import struct
from collections.abc import Iterator
from contextlib import suppress
from math import ceil
from typing import Any, BinaryIO

from action_annot.sensors.storage.channel import Channel
from action_annot.sensors.storage.scanned import Entry, ScannedFile

MAGIC = b"SQLite format 3\0"

_TABLE_LEAF = 13
# By a column's serial type. From 12 on, the even ones are blobs and the odd ones text.
_INTEGER_BYTES = 0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 0, 0
_LOG_HEADER_BYTES, _FRAME_HEADER_BYTES = 32, 24


def page_size(header: bytes) -> int:
    size = int.from_bytes(header[16:18], "big")
    return 65536 if size <= 1 else size


class ScannedSqlite(ScannedFile):
    """A block is a row, by its place among the pages. `log` is the write-ahead log, with the newest pages."""

    def __init__(self, file: BinaryIO, log: BinaryIO | None) -> None:
        self._page_size = page_size(file.read(100))
        self._log, self._logged = log, self._pages_in(log) if log else {}
        super().__init__(file)

    def _scan(self) -> Iterator[Entry]:
        rows: dict[int, Entry] = {}
        last = max([ceil(self._size / self._page_size), *self._logged])
        for number in range(2, last + 1):  # The first page holds the schema.
            if len(page := self._page(number)) < self._page_size or page[0] != _TABLE_LEAF:
                continue
            with suppress(LookupError, ValueError, struct.error):
                for cell in struct.unpack_from(f">{int.from_bytes(page[3:5], 'big')}H", page, 8):
                    key, data = self._row(page, cell)
                    match _columns(data):
                        # A row of `messages`, or of `topics`.
                        case [None, int(topic), int(log_ns), slice() as blob, *_] if blob.stop <= len(data):
                            rows[key] = log_ns, topic, number * self._page_size + cell, blob.start, blob.stop
                        case [None, str(topic), str(kind), "cdr", *_]:
                            self._channels[key] = Channel(topic, kind, "cdr")
        return (rows[key] for key in sorted(rows))

    def _block(self, block: int) -> bytes:
        number, cell = divmod(block, self._page_size)
        return self._row(self._page(number), cell)[1]

    def _row(self, page: bytes, cell: int) -> tuple[int, bytes]:
        """Its key, and as much as there is of its record."""
        size, cell = _varint(page, cell)
        key, cell = _varint(page, cell)
        # The format's rule for how much of a record stays on its page. The rest is in a chain of others.
        most, least = self._page_size - 35, (self._page_size - 12) * 32 // 255 - 23
        if size <= most:
            return key, page[cell : cell + size]
        own = least + (size - least) % (self._page_size - 4)
        end = cell + (own if own <= most else least)
        pieces, following, seen = [page[cell:end]], page[end : end + 4], set()
        while (number := int.from_bytes(following, "big")) and number not in seen:
            seen.add(number)
            overflow = self._page(number)
            following = overflow[:4]
            pieces.append(overflow[4:])
        return key, b"".join(pieces)[:size]

    def _page(self, number: int) -> bytes:
        if self._log and number in self._logged:
            return os.pread(self._log.fileno(), self._page_size, self._logged[number])
        return self._bytes((number - 1) * self._page_size, self._page_size)

    def _pages_in(self, log: BinaryIO) -> dict[int, int]:
        """Where the newest copy of each page lies. Frames with another salt are of an earlier round."""
        salt, places = log.read(_LOG_HEADER_BYTES)[16:24], {}
        size = _FRAME_HEADER_BYTES + self._page_size
        while len(frame := log.read(size)) == size and frame[8:16] == salt:
            places[int.from_bytes(frame[:4], "big")] = log.tell() - self._page_size
        return places


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """The number, and the place after it."""
    number = 0
    for end in range(at, at + 8):
        number = number << 7 | data[end] & 127
        if data[end] < 128:
            return number, end + 1
    raise ValueError("no row has so large a number")


def _columns(record: bytes) -> list[Any]:
    """A blob is given as a slice of the record."""
    header_end, at = _varint(record, 0)
    columns: list[Any] = []
    end = header_end
    while at < header_end:
        kind, at = _varint(record, at)
        start, end = end, end + (_INTEGER_BYTES[kind] if kind < 12 else (kind - 12) // 2)
        if kind >= 12:
            columns.append(record[start:end].decode(errors="replace") if kind % 2 else slice(start, end))
        elif kind in (8, 9):
            columns.append(kind - 8)
        else:
            columns.append(int.from_bytes(record[start:end], "big", signed=True) if kind else None)
    return columns
