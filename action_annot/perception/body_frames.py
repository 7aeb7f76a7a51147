"""A skeleton as the frames of REP-155."""

import numpy as np

from action_annot.model.arrays import Floats
from action_annot.model.skeleton import HIPS, JOINT_NAMES, Joint

_LINKS = {Joint.PELVIS: "waist", Joint.NECK: "torso"}
LINK_NAMES = [
    _LINKS.get(joint, name.replace("left_", "l_").replace("right_", "r_"))
    for joint, name in zip(Joint, JOINT_NAMES, strict=True)
]


def body_frames(joints: Floats) -> tuple[Floats, dict[str, Floats]] | None:
    """The body's pose (4, 4), x forward and z towards the head, and each known link's place (3,) in it."""
    up, left = joints[Joint.NECK] - joints[Joint.PELVIS], joints[HIPS[0]] - joints[HIPS[1]]
    forward = np.cross(left, up)
    if not np.linalg.norm(forward) > 0:
        return None
    axes, pose = np.column_stack([forward, np.cross(up, forward), up]), np.eye(4)
    pose[:3, :3], pose[:3, 3] = axes / np.linalg.norm(axes, axis=0), joints[Joint.PELVIS]
    places = (joints - pose[:3, 3]) @ pose[:3, :3]
    return pose, {
        link: place for link, place in zip(LINK_NAMES, places, strict=True) if np.isfinite(place).all()
    }
