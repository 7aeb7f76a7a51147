"""The outer layout of a PNG, which needs no compiled code."""

import struct
from collections.abc import Iterator
from typing import Any

SIGNATURE = b"\x89PNG\r\n\x1a\n"
CHUNK_HEAD, CHECKSUM_BYTES = struct.Struct(">I4s"), 4


def chunks(png: Any) -> Iterator[tuple[bytes, memoryview]]:
    """The kind and the content of each. Checksums are skipped. Raises ValueError unless all are whole."""
    data, at = memoryview(png), len(SIGNATURE)
    while (start := at + CHUNK_HEAD.size) <= len(data):
        length, kind = CHUNK_HEAD.unpack_from(data, at)
        if (at := start + length + CHECKSUM_BYTES) > len(data):
            break
        if kind == b"IEND":
            return
        yield kind, data[start : start + length]
    raise ValueError("a chunk is cut off")
