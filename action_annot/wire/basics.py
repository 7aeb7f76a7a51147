"""Standard messages from values.

`types` has every message class as an attribute, so that this package imports no ROS.
"""

from array import array
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from action_annot.model.arrays import NS_PER_S, Floats, Image
from action_annot.model.origin import Origin
from action_annot.wire.geometry import stamp_ns, time_ns

Types = Any


def time_message(types: Types, nanoseconds: int) -> Any:
    sec, nanosec = divmod(nanoseconds, NS_PER_S)
    return types.Time(sec=sec, nanosec=nanosec)


def header_message(types: Types, nanoseconds: int, frame: str) -> Any:
    return types.Header(stamp=time_message(types, nanoseconds), frame_id=frame)


def xyz_message(kind: Any, values: Floats) -> Any:
    """A Point or a Vector3."""
    x, y, z = values.tolist()
    return kind(x=x, y=y, z=z)


def quaternion_message(types: Types, pose: Floats) -> Any:
    """The rotation of a (4, 4) pose."""
    x, y, z, w = Rotation.from_matrix(pose[:3, :3]).as_quat().tolist()
    return types.Quaternion(x=x, y=y, z=z, w=w)


def xyz_from(message: Any) -> Floats:
    return np.array([message.x, message.y, message.z])


def byte_field(values: Any) -> "array[int]":
    """rclpy takes an array as it is, and goes through anything else byte by byte."""
    if isinstance(values, array):
        return values
    field = array("B")
    field.frombytes(np.ascontiguousarray(values).reshape(-1).view(np.uint8).data)
    return field


def depth_message(types: Types, depth_mm: Image) -> Any:
    height, width = depth_mm.shape
    return types.Image(
        height=height, width=width, encoding="16UC1", step=2 * width, data=byte_field(depth_mm)
    )


def origin_fields(types: Types, origin: Origin) -> dict[str, Any]:
    """The `header` and `origin` that every result starts with."""
    return {
        "header": header_message(types, origin.stamp_ns, origin.frame),
        "origin": types.Origin(
            epoch=origin.epoch,
            sequence=origin.sequence,
            valid_until=time_message(types, origin.valid_until_ns),
            sensors=list(origin.sensors),
            last=origin.last,
        ),
    }


def origin_from(message: Any) -> Origin:
    own = message.origin
    numbers = own.epoch, own.sequence, time_ns(own.valid_until)
    return Origin(stamp_ns(message), message.header.frame_id, *numbers, tuple(own.sensors), own.last)
