import struct
import zlib

import cv2
import numpy as np
import pytest

from action_annot.model.errors import MessageError
from action_annot.wire.png import decode_depth_png, encode_depth_png, is_depth_png


def chunk(kind, content):
    return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(kind + content))


def png(rows, size=None):
    """Of filtered rows, with a comment, and the pixels in two chunks."""
    stream = zlib.compress(rows.tobytes())
    header = struct.pack(">II5B", *(size or (rows.shape[1] // 2, len(rows))), 16, 0, 0, 0, 0)
    parts = (b"IHDR", header), (b"tEXt", b"a\0IDAT"), (b"IDAT", stream[:9]), (b"IDAT", stream[9:])
    return b"\x89PNG\r\n\x1a\n" + b"".join(chunk(*part) for part in (*parts, (b"IEND", b"")))


def random_rows(kinds, width=301, spread=256):
    errors = np.random.default_rng(0).integers(spread, size=(len(kinds), 2 * width))
    return np.column_stack([kinds, errors]).astype(np.uint8)


@pytest.mark.parametrize("first", range(5))
@pytest.mark.parametrize(("width", "spread"), [(1, 256), (301, 256), (301, 2)])
def test_every_filter_gives_what_libpng_gives(first, width, spread):
    data = png(random_rows([first, *[4, 4, 3, 2, 4, 1, 4, 0] * 20], width, spread))
    assert is_depth_png(data)
    assert np.array_equal(decode_depth_png(data), cv2.imdecode(np.frombuffer(data, np.uint8), -1))


@pytest.mark.parametrize("shape", [(1, 1), (37, 301)])
def test_libpng_reads_what_is_written(shape):
    depth = np.random.default_rng(0).integers(2**16, size=shape, dtype=np.uint16)
    assert np.array_equal(cv2.imdecode(np.frombuffer(encode_depth_png(depth), np.uint8), -1), depth)


@pytest.mark.parametrize("pixels", [np.ones((4, 4), np.uint8), np.ones((4, 4, 3), np.uint16)])
def test_other_layouts_are_not_taken_for_depth(pixels):
    assert not is_depth_png(cv2.imencode(".png", pixels)[1])


@pytest.mark.parametrize(
    "data",
    [
        png(random_rows([4, 5])),
        png(random_rows([4, 4]))[:-40],
        png(random_rows([4, 4]))[:200] + bytes(4) + png(random_rows([4, 4]))[204:],
        *(png(random_rows([4, 4]), size) for size in [(301, 1), (301, 3), (0, 0), (2**32 - 1, 2**32 - 1)]),
    ],
    ids=["filter", "cut", "overwritten", "too long", "too short", "empty", "vast"],
)
def test_damage_is_refused(data):
    with pytest.raises(MessageError, match="damaged"):
        decode_depth_png(data)
