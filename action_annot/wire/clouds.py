"""Points and their colours from sensor_msgs/PointCloud2."""

from typing import Any

import numpy as np

from action_annot.model.arrays import Floats, Image
from action_annot.model.errors import MessageError
from action_annot.model.limits import MAX_PIXELS

_FLOAT_TYPES = {7: "f4", 8: "f8"}
_PACKED_COLOURS = "rgb", "rgba"


def cloud_axes(message: Any) -> list[Floats]:
    """Views (height, width) of x, y and z."""
    fields = {field.name: field for field in message.fields}
    if not all(axis in fields and fields[axis].datatype in _FLOAT_TYPES for axis in "xyz"):
        raise MessageError("the cloud has no fields x, y and z of float32 or float64")
    return [_column(message, fields[axis].offset, _FLOAT_TYPES[fields[axis].datatype]) for axis in "xyz"]


def has_colours(message: Any) -> bool:
    return any(field.name in _PACKED_COLOURS for field in message.fields)


def cloud_colours(message: Any) -> Image:
    """uint32 (height, width), whose bytes are blue, green, red and a spare one."""
    for field in message.fields:
        if field.name in _PACKED_COLOURS:
            return _column(message, field.offset, "u4").astype("<u4")
    raise MessageError("the cloud has no field rgb")


def _column(message: Any, offset: int, kind: str) -> Any:
    dtype = np.dtype((">" if message.is_bigendian else "<") + kind)
    height, width, step = message.height, message.width, message.point_step
    if height * width > MAX_PIXELS:
        raise MessageError(f"its {height * width:,} points are over the limit of {MAX_PIXELS:,}")
    # Some drivers leave row_step as it was before they removed points.
    row_step = max(message.row_step, width * step) if height > 1 else width * step
    if offset + dtype.itemsize > step or len(message.data) < height * row_step:
        raise MessageError(f"the data does not fill a cloud of {height * width} points")
    if not height * width:
        return np.empty((height, width), dtype)
    return np.ndarray((height, width), dtype, message.data, offset, (row_step, step))
