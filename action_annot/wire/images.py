"""Pixels from sensor_msgs/Image and sensor_msgs/CompressedImage."""

import struct
import warnings
from io import BytesIO
from typing import Any, Literal

import cv2
import numpy as np
import PIL.Image

from action_annot.model.arrays import Image
from action_annot.model.errors import MessageError
from action_annot.model.limits import MAX_PIXELS, MAX_SIDE_PX
from action_annot.wire import png_chunks

_DEPTH_TYPES = {"16UC1": "u2", "mono16": "u2", "32FC1": "f4"}
# Channels, and the conversion to BGR. OpenCV names a Bayer pattern by its second row, ROS by its first.
_COLOUR_LAYOUTS = {
    "bgr8": (3, None),
    "8UC3": (3, None),
    "rgb8": (3, cv2.COLOR_RGB2BGR),
    "bgra8": (4, cv2.COLOR_BGRA2BGR),
    "8UC4": (4, cv2.COLOR_BGRA2BGR),
    "rgba8": (4, cv2.COLOR_RGBA2BGR),
    "mono8": (1, cv2.COLOR_GRAY2BGR),
    "yuv422": (2, cv2.COLOR_YUV2BGR_UYVY),
    "yuv422_yuy2": (2, cv2.COLOR_YUV2BGR_YUY2),
    "uyvy": (2, cv2.COLOR_YUV2BGR_UYVY),
    "yuyv": (2, cv2.COLOR_YUV2BGR_YUY2),
    "bayer_rggb8": (1, cv2.COLOR_BayerBG2BGR),
    "bayer_bggr8": (1, cv2.COLOR_BayerRG2BGR),
    "bayer_gbrg8": (1, cv2.COLOR_BayerGR2BGR),
    "bayer_grbg8": (1, cv2.COLOR_BayerGB2BGR),
}
_COMPRESSED_DEPTH_HEADER = struct.Struct("<iff")
_RVL_SIZE = struct.Struct("<II")
_PNG_SIZE = struct.Struct(">II")
_DAMAGED = "the compressed image is damaged"
_DESTROYED = "depth was compressed to 8 bits, as by JPEG, which destroys it; record compressedDepth"

# Pillow only reads sizes here, and the limit on those is lower than the one that it warns of.
warnings.filterwarnings("ignore", category=PIL.Image.DecompressionBombWarning)


def image_kind(message: Any) -> Literal["depth", "colour", "cloud"] | None:
    """What the pixels could be, going by the encoding alone."""
    if hasattr(message, "fields"):
        return "cloud"
    if not is_compressed(message):
        encoding = message.encoding
        return "depth" if encoding in _DEPTH_TYPES else "colour" if encoding in _COLOUR_LAYOUTS else None
    is_depth = "compressedDepth" in message.format or message.format.partition(";")[0] in _DEPTH_TYPES
    return "depth" if is_depth else "colour"


def is_compressed(message: Any) -> bool:
    return hasattr(message, "format")


def own_unit_m(message: Any) -> float:
    """The unit of depth that an image file or RealSense Viewer states; 0 for the usual ones."""
    return getattr(message, "depth_units", 0)


def decode_depth(message: Any, *, one_of_many: bool = False) -> Image:
    """uint16 millimetres (height, width); 0 where there is no reading.

    With `one_of_many`, a PNG takes under half the time, after half a second of loading compiled code.
    """
    if is_compressed(message):
        depth = _decompress_depth(message, one_of_many)
    elif message.encoding in _DEPTH_TYPES:
        byte_order = ">" if message.is_bigendian else "<"
        depth = _rows(message, np.dtype(byte_order + _DEPTH_TYPES[message.encoding]), 1)[..., 0]
    else:
        raise MessageError(f"{message.encoding} is not a depth encoding; record 16UC1 or 32FC1")
    if (unit_m := own_unit_m(message)) or depth.dtype.kind == "f":
        return millimetres(depth, unit_m or 1)
    return np.ascontiguousarray(depth, np.uint16)


def millimetres(depth: Any, unit_m: float = 1) -> Image:
    """uint16; 0 for what is not a number or out of range."""
    with np.errstate(all="ignore"):
        scaled = depth * np.float32(1000 * unit_m)
        np.copyto(scaled, 0, where=~((scaled > 0) & (scaled < 65535)))
    return np.rint(scaled, out=scaled).astype(np.uint16, order="C")


def decode_colour(message: Any) -> Image:
    """BGR (height, width, 3)."""
    if is_compressed(message):
        return _decompress(message.data, cv2.IMREAD_COLOR)
    if message.encoding not in _COLOUR_LAYOUTS:
        raise MessageError(f"{message.encoding} is not a known colour encoding; record rgb8 or bgr8")
    channels, conversion = _COLOUR_LAYOUTS[message.encoding]
    pixels = _rows(message, np.dtype(np.uint8), channels)
    try:
        return pixels if conversion is None else cv2.cvtColor(pixels, conversion)
    except cv2.error as error:
        raise MessageError(f"{message.encoding} cannot be {message.width} pixels wide") from error


def check_size(width: int, height: int) -> None:
    if max(width, height) > MAX_SIDE_PX or width * height > MAX_PIXELS:
        raise MessageError(
            f"{width}x{height} is over the limit of {MAX_SIDE_PX} pixels a side and {MAX_PIXELS:,} in all; "
            "lower the resolution"
        )
    if not width * height:
        raise MessageError("the image is empty")


def _rows(message: Any, dtype: np.dtype[Any], channels: int) -> Image:
    """A view of the pixels, without the padding at the end of each row."""
    check_size(message.width, message.height)
    pixel_bytes = dtype.itemsize * channels
    if not message.width * pixel_bytes <= message.step <= len(message.data) / message.height:
        raise MessageError(f"the data does not fill a {message.width}x{message.height} image")
    shape, strides = (message.height, message.width, channels), (message.step, pixel_bytes, dtype.itemsize)
    return np.ndarray(shape, dtype, message.data, strides=strides)


def _check_header(data: Any) -> None:
    """So that an image over the limit is refused before it takes memory."""
    try:
        is_png = bytes(data[: len(png_chunks.SIGNATURE)]) == png_chunks.SIGNATURE
        width, height = _png_size(data) if is_png else PIL.Image.open(BytesIO(data)).size
    except PIL.Image.DecompressionBombError as error:
        raise MessageError(f"the image is far over the limit of {MAX_PIXELS:,} pixels") from error
    except Exception as error:  # Each of Pillow's formats has errors of its own.
        raise MessageError(_DAMAGED) from error
    check_size(width, height)


def _png_size(data: Any) -> tuple[int, ...]:
    """Raises unless every chunk is whole: OpenCV allocates whatever one claims."""
    (_, header), *_ = png_chunks.chunks(data)
    return _PNG_SIZE.unpack_from(header)


def _decompress(data: Any, flags: int) -> Image:
    _check_header(data)
    if (image := cv2.imdecode(np.frombuffer(data, np.uint8), flags)) is None:
        raise MessageError(_DAMAGED)
    return image


def _decompress_one_of_many(data: Any) -> Image:
    from action_annot.wire.png import decode_depth_png, is_depth_png

    _check_header(data)
    return decode_depth_png(data) if is_depth_png(data) else _decompress(data, cv2.IMREAD_UNCHANGED)


def _decompress_rvl(data: Any) -> Image:
    from action_annot.wire.rvl import decode_rvl  # It loads the compiler.

    if len(data) < _RVL_SIZE.size:
        raise MessageError(_DAMAGED)
    width, height = _RVL_SIZE.unpack_from(data)
    check_size(width, height)
    return decode_rvl(data[_RVL_SIZE.size :], width, height)


def _decompress_depth(message: Any, one_of_many: bool) -> Image:
    has_header = "compressedDepth" in message.format
    payload = memoryview(message.data)[_COMPRESSED_DEPTH_HEADER.size if has_header else 0 :]
    if "rvl" in message.format:
        values = _decompress_rvl(payload)
    elif "jpeg" in message.format and not has_header:
        raise MessageError(_DESTROYED)  # Whatever it holds: the encoder may also have given up.
    else:
        values = (
            _decompress_one_of_many(payload) if one_of_many else _decompress(payload, cv2.IMREAD_UNCHANGED)
        )
    if values.ndim != 2 or values.dtype not in (np.uint16, np.float32):
        raise MessageError(_DESTROYED)
    if not (has_header and message.format.startswith("32FC1")):
        return values
    _, scale, offset = _COMPRESSED_DEPTH_HEADER.unpack_from(message.data)
    with np.errstate(all="ignore"):
        return np.where(values > 0, scale / (values.astype(np.float32) - offset), 0)
