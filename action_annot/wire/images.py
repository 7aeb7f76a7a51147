"""Pixels from sensor_msgs/Image and sensor_msgs/CompressedImage."""

import struct
from typing import Any, Literal

import cv2
import numpy as np

from action_annot.model.arrays import Image
from action_annot.model.errors import MessageError

_DEPTH_TYPES = {"16UC1": "u2", "mono16": "u2", "32FC1": "f4"}
# Channels, and the conversion to BGR. OpenCV names a Bayer pattern by its second row, ROS by its first.
_COLOUR_LAYOUTS = {
    "bgr8": (3, None),
    "8UC3": (3, None),
    "rgb8": (3, cv2.COLOR_RGB2BGR),
    "bgra8": (4, cv2.COLOR_BGRA2BGR),
    "rgba8": (4, cv2.COLOR_RGBA2BGR),
    "mono8": (1, cv2.COLOR_GRAY2BGR),
    "yuv422": (2, cv2.COLOR_YUV2BGR_UYVY),
    "yuv422_yuy2": (2, cv2.COLOR_YUV2BGR_YUY2),
    "bayer_rggb8": (1, cv2.COLOR_BayerBG2BGR),
    "bayer_bggr8": (1, cv2.COLOR_BayerRG2BGR),
    "bayer_gbrg8": (1, cv2.COLOR_BayerGR2BGR),
    "bayer_grbg8": (1, cv2.COLOR_BayerGB2BGR),
}
_COMPRESSED_DEPTH_HEADER = struct.Struct("<iff")


def image_kind(message: Any) -> Literal["depth", "colour"] | None:
    """What the pixels could be, going by the encoding alone."""
    if not _is_compressed(message):
        encoding = message.encoding
        return "depth" if encoding in _DEPTH_TYPES else "colour" if encoding in _COLOUR_LAYOUTS else None
    is_depth = "compressedDepth" in message.format or message.format.partition(";")[0] in _DEPTH_TYPES
    return "depth" if is_depth else "colour"


def decode_depth(message: Any, *, one_of_many: bool = False) -> Image:
    """uint16 millimetres (height, width); 0 where there is no reading.

    With `one_of_many`, a PNG takes under half the time, after half a second of loading compiled code.
    """
    if _is_compressed(message):
        depth = _decompress_depth(message, one_of_many)
    elif message.encoding in _DEPTH_TYPES:
        byte_order = ">" if message.is_bigendian else "<"
        depth = _rows(message, np.dtype(byte_order + _DEPTH_TYPES[message.encoding]), 1)[..., 0]
    else:
        raise MessageError(f"{message.encoding} is not a depth encoding; record 16UC1 or 32FC1")
    if depth.dtype.kind == "f":
        depth = np.rint(np.where((depth > 0) & (depth < 65.535), depth, 0) * 1000)
    return np.ascontiguousarray(depth, np.uint16)


def decode_colour(message: Any) -> Image:
    """BGR (height, width, 3)."""
    if _is_compressed(message):
        return _decompress(message.data, cv2.IMREAD_COLOR)
    if message.encoding not in _COLOUR_LAYOUTS:
        raise MessageError(f"{message.encoding} is not a known colour encoding; record rgb8 or bgr8")
    channels, conversion = _COLOUR_LAYOUTS[message.encoding]
    pixels = _rows(message, np.dtype(np.uint8), channels)
    return pixels if conversion is None else cv2.cvtColor(pixels, conversion)


def _is_compressed(message: Any) -> bool:
    return hasattr(message, "format")


def _rows(message: Any, dtype: np.dtype[Any], channels: int) -> Image:
    """A view of the pixels, without the padding at the end of each row."""
    pixel_bytes = dtype.itemsize * channels
    if not 0 < message.width * pixel_bytes <= message.step <= len(message.data) / max(message.height, 1):
        raise MessageError(f"the data does not fill a {message.width}x{message.height} image")
    shape, strides = (message.height, message.width, channels), (message.step, pixel_bytes, dtype.itemsize)
    return np.ndarray(shape, dtype, message.data, strides=strides)


def _decompress(data: Any, flags: int) -> Image:
    image = cv2.imdecode(np.frombuffer(data, np.uint8), flags) if len(data) else None
    if image is None:
        raise MessageError("the compressed image is damaged")
    return image


def _decompress_one_of_many(data: Any) -> Image:
    from action_annot.wire.png import decode_depth_png, is_depth_png

    return decode_depth_png(data) if is_depth_png(data) else _decompress(data, cv2.IMREAD_UNCHANGED)


def _decompress_depth(message: Any, one_of_many: bool) -> Image:
    if message.format.endswith("rvl"):
        raise MessageError("RVL depth is not supported; record compressedDepth with format png")
    has_header = "compressedDepth" in message.format
    payload = memoryview(message.data)[_COMPRESSED_DEPTH_HEADER.size if has_header else 0 :]
    values = _decompress_one_of_many(payload) if one_of_many else _decompress(payload, cv2.IMREAD_UNCHANGED)
    if values.dtype != np.uint16 or values.ndim != 2:
        raise MessageError("depth was compressed to 8 bits, which destroys it; record compressedDepth")
    if not (has_header and message.format.startswith("32FC1")):
        return values
    _, scale, offset = _COMPRESSED_DEPTH_HEADER.unpack_from(message.data)
    return np.where(values > 0, scale / (values.astype(np.float32) - offset), 0)
