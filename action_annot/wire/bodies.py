"""Another body tracker's messages: our Bodies, or the MarkerArray of the Azure Kinect's driver."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from action_annot.model.arrays import Floats
from action_annot.model.clip import Clip
from action_annot.model.errors import MessageError
from action_annot.model.layouts import find_joints
from action_annot.model.skeleton import Joint
from action_annot.wire.basics import xyz_from
from action_annot.wire.geometry import stamp_ns

BODIES_TYPE, MARKERS_TYPE = "action_annot/msg/Bodies", "visualization_msgs/msg/MarkerArray"
BODIES_FIELDS = "std_msgs/Header header\nstring[] joint_names\nuint32[] ids\ngeometry_msgs/Point[] joints"
"""Those of msg/Bodies.msg, for bags that hold no definitions."""

_SIDES = "left", "right"
_ARM = "clavicle", "shoulder", "elbow", "wrist", "hand", "handtip", "thumb"
_AZURE_JOINTS = (
    *("pelvis", "spine_navel", "spine_chest", "neck"),
    *(f"{part}_{side}" for side in _SIDES for part in _ARM),
    *(f"{part}_{side}" for side in _SIDES for part in ("hip", "knee", "ankle", "foot")),
    *("head", "nose", "eye_left", "ear_left", "eye_right", "ear_right"),
)
_IDS_PER_BODY = 100
_MAX_COORDINATE_M = 100


@dataclass(frozen=True, eq=False)
class Bodies:
    """`skeletons` (ids, 15, 3) are in `frame`. The stamp is 0 where the message has none."""

    stamp_ns: int
    frame: str
    ids: list[int]
    skeletons: Floats


def shows_bodies(markers: Any) -> bool:
    """Whether a MarkerArray is numbered as the Azure Kinect's driver does."""
    numbers = [marker.id % _IDS_PER_BODY for marker in markers.markers]
    return bool(numbers) and numbers == list(range(len(_AZURE_JOINTS))) * (len(numbers) // len(_AZURE_JOINTS))


def bodies_from(message: Any) -> Bodies:
    if hasattr(message, "markers"):
        if not message.markers:
            return Bodies(0, "", [], np.empty((0, len(Joint), 3)))
        if not shows_bodies(message):
            raise MessageError("its markers are not numbered as the Azure Kinect's 32 joints")
        stamped, names = message.markers[0], _AZURE_JOINTS
        ids = [marker.id // _IDS_PER_BODY for marker in message.markers[:: len(names)]]
        points = [marker.pose.position for marker in message.markers]
    else:
        stamped, names, ids, points = (
            message,
            tuple(message.joint_names),
            list(map(int, message.ids)),
            message.joints,
        )
    if len(points) != len(ids) * len(names) or len(set(ids)) < len(ids):
        raise MessageError(
            f"it has {len(points)} joints for {len(set(ids))} ids and {len(names)} joint names"
        )
    if 0 in ids:
        raise MessageError("a body has the id 0, which stands for nobody; count from 1")
    if ids and not find_joints(names):
        raise MessageError(f"none of its joint names is known ({', '.join(names[:4])}, ...)")
    joints = np.reshape([xyz_from(point) for point in points], (1, len(ids), len(names), 3))
    joints[~np.isfinite(joints).all(axis=-1)] = np.nan
    if (np.abs(joints) > _MAX_COORDINATE_M).any():
        raise MessageError(f"its joints lie over {_MAX_COORDINATE_M} m away, so they are not in metres")
    return Bodies(
        stamp_ns(stamped), stamped.header.frame_id.lstrip("/"), ids, Clip(joints, names, 1).skeletons[0]
    )
