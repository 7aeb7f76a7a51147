"""What is wrong with each image of a stream, as it comes. Live and offline judge alike."""

from collections import Counter
from contextlib import suppress
from enum import IntEnum
from typing import Any
from zlib import crc32

import numpy as np

from action_annot.model.errors import MessageError
from action_annot.sensors.source import Source
from action_annot.wire.images import decode_depth

FROZEN_REPEATS = 3
"""Some drivers send an image twice, to keep pace with a faster stream."""

_SAMPLED_BYTES = 2000
_REMEMBERED = 8
_ROUGH_MM = 2
_MIN_ROUGH_SHARE = 0.08


class Fault(IntEnum):
    """An image with one of the first three is used."""

    NONE = 0
    UNSTAMPED = 1
    OLD_STAMP = 2
    DUPLICATE = 3
    FROZEN = 4
    STRAY = 5


class StreamWatch:
    """`counts` holds the faults so far."""

    def __init__(self, source: Source, *, is_depth: bool) -> None:
        self._source, self._is_depth = source, is_depth
        self._recent: dict[int, int] = {}
        self._content, self._repeats, self._is_frozen = -1, 0, False
        self.counts: Counter[Fault] = Counter()

    def judge(self, stamp_ns: int, message: Any) -> Fault:
        data = np.frombuffer(message.data, np.uint8)
        content = crc32(data[:: len(data) // _SAMPLED_BYTES | 1].tobytes(), len(data))
        self._repeats, self._content = (self._repeats + 1) * (content == self._content), content
        earlier = self._recent.get(stamp_ns) if stamp_ns > 0 else None
        if self._repeats <= FROZEN_REPEATS:
            self._is_frozen = self._repeats == FROZEN_REPEATS and (
                earlier is not None or self._is_noisy(message)
            )
        self._recent[stamp_ns] = content
        if len(self._recent) > _REMEMBERED:
            del self._recent[next(iter(self._recent))]

        if self._is_frozen:
            fault = Fault.FROZEN
        elif earlier is not None:
            fault = Fault.DUPLICATE if earlier == content else Fault.OLD_STAMP
        else:
            fault = Fault.NONE if stamp_ns > 0 else Fault.UNSTAMPED
        self.counts[fault] += 1
        return fault

    def _is_noisy(self, message: Any) -> bool:
        """A real sensor never gives the same depth twice. A noiseless simulator's still scene does."""
        if self._is_depth:
            with suppress(MessageError):
                depth = decode_depth(self._source.images(message)[0])[::4].astype(int)
                bend = np.abs(np.diff(depth, 2))[depth[:, 1:-1] > 0]
                return bool(np.sum(bend > _ROUGH_MM) > _MIN_ROUGH_SHARE * len(bend))
        return False


def stamp_notes(topic: str, counts: Counter[Fault], unordered: int) -> list[str]:
    kinds = {
        "missing": counts[Fault.UNSTAMPED],
        "repeated": counts[Fault.OLD_STAMP] + counts[Fault.DUPLICATE],
        "out of order": unordered,
    }
    listed = ", ".join(f"{count} {kind}" for kind, count in kinds.items() if count)
    return [f"{topic} has bad stamps: {listed}."] if listed else []
