"""RVL, a lossless run-length code for depth (Wilson, 2017), as compressedDepth carries it."""

from typing import Any

import numpy as np

from action_annot.model.arrays import Image
from action_annot.model.errors import MessageError
from action_annot.model.kernel import kernel

_MAX_NUMBER_BITS = 30


def decode_rvl(data: Any, width: int, height: int) -> Image:
    """uint16 (height, width)."""
    pixels = np.zeros(width * height, np.uint16)
    if not _unpack(np.frombuffer(data, "<u4", len(data) // 4).copy(), pixels):
        raise MessageError("the compressed image is damaged")
    return pixels.reshape(height, width)


@kernel("b1(u4[::1], u2[::1])")
def _unpack(words: Any, pixels: Image) -> bool:
    """False unless the words fill the pixels exactly."""
    # `awaited` is -1 before a count of zeros, 0 before a count of readings, and else the readings to come.
    filled, awaited, depth, number, bits = 0, -1, 0, 0, 0
    for index in range(8 * len(words)):
        nibble = int(words[index >> 3]) >> (28 - 4 * (index & 7)) & 15
        number |= (nibble & 7) << bits
        bits += 3
        if bits > _MAX_NUMBER_BITS:
            return False
        if nibble & 8:
            continue
        if awaited > 0:
            depth = (depth + (number >> 1 ^ -(number & 1))) & 0xFFFF
            pixels[filled] = depth
            filled, awaited = filled + 1, awaited - 1 or -1
        elif filled + number > len(pixels):
            return False
        elif awaited < 0:
            filled, awaited = filled + number, 0
        else:
            awaited = number or -1
        if filled == len(pixels):
            return True
        number = bits = 0
    return False
