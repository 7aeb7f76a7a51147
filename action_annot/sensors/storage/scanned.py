"""A storage file without a usable index, such as a killed recorder leaves. Nothing is written to it."""

import bz2
import os
from abc import ABC, abstractmethod
from array import array
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, BinaryIO

import lz4.frame
import numpy as np
from backports import zstd

from action_annot.model.limits import MAX_UNPACKED_BYTES
from action_annot.sensors.storage.channel import Channel
from action_annot.sensors.storage.indexed import DAMAGE
from action_annot.sensors.storage.part import Logged

Entry = tuple[int, int, int, int, int]
"""A message's time of logging, its channel's id, its block, and its start and end in that block."""

_UNPACKERS: dict[bytes, Callable[[], Any]] = {
    b"zstd": zstd.ZstdDecompressor,
    b"lz4": lz4.frame.LZ4FrameDecompressor,
    b"bz2": bz2.BZ2Decompressor,
}


class ScannedFile(ABC):
    """Finds its messages in one pass, up to the first thing that makes no sense. If none, it `is_sound`."""

    def __init__(self, file: BinaryIO) -> None:
        self._file, self._size = file, os.fstat(file.fileno()).st_size
        self._channels: dict[int, Channel] = {}
        found, self.is_sound = array("q"), False
        with suppress(*DAMAGE):
            for entry in self._scan():
                found.extend(array("q", entry))
            self.is_sound = True
        entries = np.array(found, np.int64).reshape(-1, 5)
        entries = entries[np.isin(entries[:, 1], list(self._channels))]
        self._entries = entries[np.argsort(entries[:, 0], kind="stable")]
        self._logs_ns = self._entries[:, 0].copy()
        self._cached_block = lru_cache(2)(self._block)
        self.types = {channel.topic: channel.kind for channel in self._channels.values()}
        self.counts = Counter(self._channels[key].topic for key in entries[:, 1].tolist())
        self.span_ns = (int(self._logs_ns[0]), int(self._logs_ns[-1])) if len(entries) else (0, 0)

    def read(self, topics: Collection[str], start_ns: int, stop_ns: int) -> Iterator[Logged]:
        wanted = {key: channel for key, channel in self._channels.items() if channel.topic in topics}
        for row in range(*np.searchsorted(self._logs_ns, [start_ns, stop_ns])):
            log_ns, key, block, start, end = self._entries[row].tolist()
            if channel := wanted.get(key):
                yield Logged(channel.topic, log_ns, channel.message(self._cached_block(block)[start:end]))

    def _bytes(self, start: int, count: int) -> bytes:
        """Fewer where the file ends."""
        return os.pread(
            self._file.fileno(), max(min(count, self._size - start, MAX_UNPACKED_BYTES), 0), start
        )

    @abstractmethod
    def _scan(self) -> Iterator[Entry]:
        """Also fills `_channels`."""

    @abstractmethod
    def _block(self, block: int) -> bytes: ...


def unpacked(data: bytes, compression: bytes) -> bytes:
    """As much as there is of a chunk."""
    if compression in (b"", b"none"):
        return data
    return _UNPACKERS[compression]().decompress(data, MAX_UNPACKED_BYTES)
