"""Depth as PNG. With libdeflate, it takes under half of libpng's time, and lets other threads run."""

import struct
from typing import Any

import deflate
import numpy as np

from action_annot.model.arrays import Image
from action_annot.model.errors import MessageError
from action_annot.model.kernel import kernel
from action_annot.wire.png_chunks import CHECKSUM_BYTES, CHUNK_HEAD, SIGNATURE, chunks

# The signature, the width, the height, and the layout of the pixels.
_HEADER = struct.Struct(">8s8xII5s")
_GREY_16_BITS_NOT_INTERLACED = bytes([16, 0, 0, 0, 0])
_MAX_COMPRESSION = 1032
_LEFT, _ABOVE, _AVERAGE, _PAETH = range(1, 5)


def is_depth_png(data: Any) -> bool:
    """Whether it is laid out as `decode_depth_png` needs, which is how ROS writes depth."""
    if len(data) < _HEADER.size:
        return False
    signature, _, _, layout = _HEADER.unpack_from(data)
    return bool(signature == SIGNATURE and layout == _GREY_16_BITS_NOT_INTERLACED)


def decode_depth_png(data: Any) -> Image:
    """uint16 (height, width)."""
    _, width, height, _ = _HEADER.unpack_from(data)
    size = height * (1 + 2 * width)
    try:
        # A damaged header must not claim memory that the data cannot fill.
        room = min(size, _MAX_COMPRESSION * len(data))
        stream = b"".join(content for kind, content in chunks(data) if kind == b"IDAT")
        filtered = deflate.zlib_decompress(stream, room)  # It has a checksum of its own.
        rows = np.frombuffer(filtered, np.uint8).reshape(height, 1 + 2 * width)
        if rows[:, 0].max() > _PAETH:
            raise ValueError("unknown filter")
    except (deflate.DeflateError, ValueError) as error:
        raise MessageError("the compressed image is damaged") from error
    return _unfiltered(rows)


def encode_depth_png(depth: Image) -> bytes:
    """Every row gets the Paeth filter, as most do in what ROS writes."""
    height, width = depth.shape
    stream = deflate.zlib_compress(_filtered(np.ascontiguousarray(depth, np.uint16)), 1)
    header = struct.pack(">II", width, height) + _GREY_16_BITS_NOT_INTERLACED
    return SIGNATURE + _chunk(b"IHDR", header) + _chunk(b"IDAT", stream) + _chunk(b"IEND", b"")


def _chunk(kind: bytes, content: bytes | bytearray) -> bytes:
    checksum = deflate.crc32(kind + content).to_bytes(CHECKSUM_BYTES)
    return CHUNK_HEAD.pack(len(content), kind) + content + checksum


@kernel()
def _prediction(kind: int, left: np.int64, above: np.int64, corner: np.int64) -> np.int64:
    if kind == _PAETH:
        # Whichever of the three is nearest to left + above - corner, in a form that needs no branch.
        low, high, pivot = min(left, above), max(left, above), 3 * corner - left - above
        other = low if high <= pivot else corner
        return high if pivot <= low else other
    if kind == _AVERAGE:
        return (left + above) >> 1
    return above if kind == _ABOVE else left if kind == _LEFT else np.int64(0)


@kernel("u2[:, ::1](Array(u1, 2, 'C', readonly=True))")
def _unfiltered(rows: Image) -> Image:
    """A row names a way to predict each byte from its neighbours, and then holds the errors."""
    height, width = rows.shape[0], rows.shape[1] // 2
    pixels, above = np.empty((height, width), np.uint16), np.zeros(width, np.uint16)
    for index in range(height):
        kind, errors, row = rows[index, 0], rows[index, 1:], pixels[index]
        high = low = corner_high = corner_low = np.int64(0)
        for column in range(width):
            above_high, above_low = np.int64(above[column]) >> 8, np.int64(above[column]) & 255
            high = (errors[2 * column] + _prediction(kind, high, above_high, corner_high)) & 255
            low = (errors[2 * column + 1] + _prediction(kind, low, above_low, corner_low)) & 255
            row[column], corner_high, corner_low = high << 8 | low, above_high, above_low
        above = row
    return pixels


@kernel("u1[:, ::1](Array(u2, 2, 'C', readonly=True))")
def _filtered(pixels: Image) -> Image:
    height, width = pixels.shape
    rows, padded = np.full((height, 1 + 2 * width), _PAETH, np.uint8), np.zeros((2, 2 + 2 * width), np.uint8)
    for index in range(height):
        errors, row, above = rows[index, 1:], padded[index % 2], padded[1 - index % 2]
        for column in range(width):
            row[2 * column + 2], row[2 * column + 3] = pixels[index, column] >> 8, pixels[index, column]
        for at in range(2 * width):
            left, over, corner = np.int64(row[at]), np.int64(above[at + 2]), np.int64(above[at])
            errors[at] = row[at + 2] - _prediction(_PAETH, left, over, corner)
    return rows
