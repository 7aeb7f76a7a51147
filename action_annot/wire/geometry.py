"""Stamps, lenses and transforms from their messages."""

from typing import Any

from scipy.spatial.transform import Rotation

from action_annot.model.arrays import NS_PER_S, Floats
from action_annot.model.camera import Intrinsics
from action_annot.model.errors import MessageError
from action_annot.model.transforms import rigid


def time_ns(time: Any) -> int:
    return int(time.sec) * NS_PER_S + int(time.nanosec)


def stamp_ns(message: Any) -> int:
    return time_ns(message.header.stamp)


def intrinsics_from(info: Any, *, rectified: bool) -> Intrinsics:
    """From sensor_msgs/CameraInfo: K and D describe the raw image, P the rectified one."""
    size, left, top = (int(info.width), int(info.height)), 0, 0
    if info.roi.width and info.roi.height:
        size, left, top = (int(info.roi.width), int(info.roi.height)), info.roi.x_offset, info.roi.y_offset
    if rectified and info.p[0] > 0:
        fx, fy, cx, cy = (float(info.p[index]) for index in (0, 5, 2, 6))
        return Intrinsics(*size, fx, fy, cx - left, cy - top)
    fx, fy, cx, cy = (float(info.k[index]) for index in (0, 4, 2, 5))
    distortion = tuple(map(float, info.d[:8]))
    fisheye = info.distortion_model == "equidistant" and any(distortion)
    return Intrinsics(*size, fx, fy, cx - left, cy - top, distortion, fisheye)


def matrix_from(shift: Any, turn: Any) -> Floats:
    """From the two halves of a geometry_msgs Transform or Pose."""
    try:
        return rigid((shift.x, shift.y, shift.z), Rotation.from_quat((turn.x, turn.y, turn.z, turn.w)))
    except ValueError as error:
        raise MessageError("its quaternion is zero or not a number") from error
