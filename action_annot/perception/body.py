"""A body as tapered capsules around a skeleton. Sizes are those of an average adult, of about 1.72 m."""

from math import hypot

import numpy as np

from action_annot.model.arrays import Floats
from action_annot.model.kernel import kernel
from action_annot.model.skeleton import ANKLES, ELBOWS, HIPS, KNEES, SHOULDERS, WRISTS, Joint

HEAD, NECK, PELVIS = Joint.HEAD, Joint.NECK, Joint.PELVIS
_TRUNK_M, _NECK_M, _SHOULDERS_M, _HIPS_M = 0.48, 0.22, 0.35, 0.21


def _both_sides(ones: list[Joint], others: list[Joint], *sizes_m: float) -> list[tuple[float, ...]]:
    return [(one, other, *sizes_m) for one, other in zip(ones, others, strict=True)]


# Distances that a body keeps: two joints, their distance, and how far it gives.
_SPANS = np.array(
    [
        (PELVIS, NECK, _TRUNK_M, 0.022),
        (NECK, HEAD, _NECK_M, 0.022),
        (*SHOULDERS, _SHOULDERS_M, 0.018),
        (*HIPS, _HIPS_M, 0.012),
        *_both_sides(SHOULDERS, ELBOWS, 0.27, 0.012),
        *_both_sides(ELBOWS, WRISTS, 0.24, 0.012),
        *_both_sides(HIPS, KNEES, 0.43, 0.012),
        *_both_sides(KNEES, ANKLES, 0.41, 0.012),
        # These keep the trunk from shearing and twisting far, and the head between the shoulders.
        *_both_sides(SHOULDERS, HIPS, hypot(_TRUNK_M, (_SHOULDERS_M - _HIPS_M) / 2), 0.03),
        *_both_sides(SHOULDERS, HIPS[::-1], hypot(_TRUNK_M, (_SHOULDERS_M + _HIPS_M) / 2), 0.03),
        *_both_sides(SHOULDERS, [HEAD, HEAD], hypot(_NECK_M, _SHOULDERS_M / 2), 0.045),
    ]
)
SPAN_JOINTS, SPAN_M, SPAN_GIVE_M = _SPANS[:, :2].astype(np.int64), _SPANS[:, 2].copy(), _SPANS[:, 3].copy()

JOINT_DEPTH_M = np.array([68, 56, 88, 44, 44, 32, 32, 24, 24, 80, 80, 44, 44, 32, 32]) / 1000
"""How far each joint lies behind the surface that a sensor sees."""


def _end(mix: dict[Joint, float], radius_m: float, ahead_m: float = 0) -> list[float]:
    """A weighted mean of joints, moved the way that the trunk faces."""
    return [*(mix.get(joint, 0) for joint in Joint), radius_m, ahead_m]


def _one_side(*joints: Joint) -> list[tuple[list[float], list[float]]]:
    shoulder, elbow, wrist, hip, knee, ankle = joints
    chest = _end({NECK: 0.6, shoulder: 0.21, hip: 0.19}, 0.118, 0.02)
    return [
        (chest, _end({PELVIS: 0.44, hip: 0.5, NECK: 0.06}, 0.1, 0.015)),
        (_end({NECK: 1}, 0.074, -0.03), _end({shoulder: 1}, 0.066)),
        (_end({shoulder: 1}, 0.056), _end({elbow: 1}, 0.042)),
        (_end({elbow: 1}, 0.044), _end({wrist: 1}, 0.03)),
        (_end({wrist: 1}, 0.03), _end({wrist: 1.5, elbow: -0.5}, 0.026)),
        (_end({hip: 1}, 0.092), _end({knee: 1}, 0.059)),
        (_end({knee: 1}, 0.06), _end({ankle: 1}, 0.04)),
        (_end({ankle: 1.03, knee: -0.03}, 0.042), _end({ankle: 1.06, knee: -0.06}, 0.037, 0.1)),
    ]


_SIDES = zip(SHOULDERS, ELBOWS, WRISTS, HIPS, KNEES, ANKLES, strict=True)
# Two rows for each capsule.
_ENDS = np.concatenate(
    [
        (_end({HEAD: 1.15, NECK: -0.15}, 0.092, 0.01), _end({HEAD: 0.85, NECK: 0.15}, 0.074, 0.03)),
        (_end({NECK: 1}, 0.063), _end({HEAD: 1}, 0.058)),
        *(capsule for side in _SIDES for capsule in _one_side(*side)),
    ]
)
END_MIX, END_RADII_M, END_AHEAD_M = _ENDS[:, :-2].copy(), _ENDS[:, -2].copy(), _ENDS[:, -1].copy()
JOINT_CAPSULES = (END_MIX > 0.4).reshape(-1, 2, len(Joint)).any(axis=1).T
"""(15, capsules): those whose points tell where each joint is."""


def span_lengths(joints: Floats) -> Floats:
    return np.linalg.norm(joints[..., SPAN_JOINTS[:, 0], :] - joints[..., SPAN_JOINTS[:, 1], :], axis=-1)


@kernel("f8[:, ::1](f8[:, ::1], f8)")
def capsule_ends(joints: Floats, size: float) -> Floats:
    """Skeleton (15, 3) to the capsules' ends (2 m, 3)."""
    left = joints[Joint.LEFT_SHOULDER.value] + joints[Joint.LEFT_HIP.value]
    left -= joints[Joint.RIGHT_SHOULDER.value] + joints[Joint.RIGHT_HIP.value]
    forward = np.cross(left, joints[NECK.value] - joints[PELVIS.value])
    return END_MIX @ joints + np.outer(END_AHEAD_M * size, forward / (np.linalg.norm(forward) + 1e-9))
