"""Rigs, images and foreground, to and from messages."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from action_annot.model.camera import Camera, Sensor
from action_annot.model.errors import MessageError
from action_annot.model.frames import Foreground, LazyColour, Rig
from action_annot.wire.basics import Types, byte_field, depth_message, quaternion_message, xyz_message
from action_annot.wire.geometry import intrinsics_from, matrix_from, stamp_ns
from action_annot.wire.images import decode_depth, is_compressed, own_unit_m
from action_annot.wire.robots import robots_from

_POINT_FIELDS = ("x", "y", "z", "area", "u", "v", "sensor")
_FLOAT32 = 7


def rig_message(types: Types, rig: Rig) -> Any:
    sensors = [
        types.Sensor(
            name=s.name, depth=_camera_message(types, s.depth), color=_camera_message(types, s.colour)
        )
        for s in rig.sensors
    ]
    return types.Rig(sensors=sensors, floor_known=rig.floor_known)


def rig_from(message: Any) -> Rig:
    sensors = (
        Sensor(s.name, _camera_from(s.depth), _camera_from(s.color) if s.color.info.width else None)
        for s in message.sensors
    )
    return Rig(tuple(sensors), message.floor_known)


def picture_message(types: Types, image: Any | None) -> Any:
    """From an Image or a CompressedImage of any library, or from nothing."""
    if image is None:
        return types.Picture()
    if isinstance(image, types.Image):
        return types.Picture(raw=image)  # Filling a new one would copy the pixels.
    if own_unit_m(image):
        try:
            return types.Picture(raw=depth_message(types, decode_depth(image)))
        except MessageError:
            return types.Picture()
    data = byte_field(image.data)
    if is_compressed(image):
        return types.Picture(compressed=types.CompressedImage(format=image.format, data=data))
    layout = {name: getattr(image, name) for name in ("height", "width", "encoding", "is_bigendian", "step")}
    return types.Picture(raw=types.Image(data=data, **layout))


def image_in(picture: Any) -> Any | None:
    return next((image for image in (picture.raw, picture.compressed) if len(image.data)), None)


def depths_in(message: Any) -> dict[str, Any]:
    """The images of a FrameSet, by sensor; None for an absent one."""
    return {
        sensor.name: image_in(one) for sensor, one in zip(message.rig.sensors, message.depth, strict=True)
    }


def colours_in(message: Any) -> dict[str, Any]:
    """The images of a ColorSet, by sensor."""
    return dict(zip(message.sensors, map(image_in, message.color), strict=True))


def points_message(types: Types, foreground: Foreground, header: Any) -> Any:
    rows = np.column_stack([foreground.points, foreground.areas, foreground.pixels, foreground.sensors])
    fields = [
        types.PointField(name=name, offset=4 * index, datatype=_FLOAT32, count=1)
        for index, name in enumerate(_POINT_FIELDS)
    ]
    return types.PointCloud2(
        header=header,
        height=1,
        width=len(rows),
        fields=fields,
        point_step=4 * len(fields),
        row_step=rows.nbytes,
        data=byte_field(rows),
        is_dense=True,
    )


def foreground_from(message: Any, colours: Mapping[str, LazyColour]) -> Foreground:
    rows = np.frombuffer(message.points.data, np.float32).reshape(-1, len(_POINT_FIELDS))
    points, areas, pixels = rows[:, :3].copy(), rows[:, 3].copy(), rows[:, 4:6].copy()
    sensors = rows[:, 6].astype(np.uint8)
    return Foreground(stamp_ns(message), colours, points, areas, sensors, pixels, robots_from(message))


def _camera_message(types: Types, camera: Camera | None) -> Any:
    if camera is None:
        return types.Camera()
    lens = camera.intrinsics
    info = types.CameraInfo(
        width=lens.width,
        height=lens.height,
        k=lens.matrix.ravel(),
        d=list(lens.distortion),
        distortion_model=lens.ros_model,
    )
    place, turn = xyz_message(types.Point, camera.position), quaternion_message(types, camera.pose)
    return types.Camera(info=info, pose=types.Pose(position=place, orientation=turn))


def _camera_from(message: Any) -> Camera:
    pose = matrix_from(message.pose.position, message.pose.orientation)
    return Camera(intrinsics_from(message.info, rectified=False), pose)
