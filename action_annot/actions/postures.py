"""The posture of a skeleton, from the angles of its trunk and legs."""

import numpy as np

from action_annot.model.arrays import Floats, Ints
from action_annot.model.interval import POSTURES
from action_annot.model.settings import PostureSettings
from action_annot.model.skeleton import ANKLES, HIPS, KNEES, Joint

UNKNOWN = -1

_BENT_DEG = 35
_FLAT_DEG = 60
_UPRIGHT_DEG = 20
_RAISED_THIGH_DEG = 52
_LYING_RISE_M = 0.35
_LYING_HEIGHT_M = 0.45
_KNEE_DOWN_M = 0.1
_HIP_OVER_KNEE_M = 0.17
_BALANCED_M = 0.2
_SEAT_OVER_ANKLES_M = 0.35
_SEAT_PER_TRUNK = 1.35
_OFF_THE_FLOOR_M, _RAISED_PELVIS_M = 0.22, 1.0
_STRIDING_M_S, _STANDING_NECK_M = 0.4, (1.15, 1.75)


def classify(joints: Floats, speeds_m_s: Floats, floor_known: bool, settings: PostureSettings) -> Ints:
    """Skeletons (n, 15, 3) and their speeds over the floor (n,) to indexes into `POSTURES`, or `UNKNOWN`.

    A test on an unknown joint is false. So is one on a height above an unknown floor.
    """
    pelvis, neck = joints[:, Joint.PELVIS], joints[:, Joint.NECK]
    hips, knees, ankles = joints[:, HIPS], joints[:, KNEES], joints[:, ANKLES]
    heights = joints[..., 2] + (0 if floor_known else np.nan)
    trunk_deg, thighs_deg = _tilt_deg(neck - pelvis), _tilt_deg(hips - knees)
    foot_z = np.fmin(*ankles[..., 2].T)

    is_low = (np.fmax(pelvis[:, 2], neck[:, 2]) - foot_z < _LYING_RISE_M) | (
        heights[:, [Joint.PELVIS, Joint.NECK]].max(axis=1) < _LYING_HEIGHT_M
    )
    on_a_knee = (knees[..., 2] - foot_z[:, None] < _KNEE_DOWN_M) & (
        hips[..., 2] - knees[..., 2] > _HIP_OVER_KNEE_M
    )
    # Who crouches carries their own weight, so it is over their feet.
    weight = (2 * pelvis + 2 * neck + knees.mean(axis=1)) / 5
    is_balanced = np.linalg.norm((weight - ankles.mean(axis=1))[:, :2], axis=1) < _BALANCED_M
    feet_under_seat = (trunk_deg < _UPRIGHT_DEG) & (pelvis[:, 2] - foot_z > _SEAT_OVER_ANKLES_M)
    # A desk hides the legs of who sits at it.
    is_seat_high = heights[:, Joint.PELVIS] < _SEAT_PER_TRUNK * np.linalg.norm(neck - pelvis, axis=1)

    # Legs are often hidden or misplaced. Who moves along with the neck at standing height walks all the same.
    neck_z = heights[:, Joint.NECK]
    strides = (speeds_m_s > _STRIDING_M_S) & (neck_z > _STANDING_NECK_M[0]) & (neck_z < _STANDING_NECK_M[1])
    is_raised = (heights[:, ANKLES].min(axis=1) > _OFF_THE_FLOOR_M) & (
        heights[:, Joint.PELVIS] > _RAISED_PELVIS_M
    )

    thighs_raised = (np.fmin(*thighs_deg.T) > _RAISED_THIGH_DEG) & ~strides

    first_that_holds = {
        "lying": (trunk_deg > _FLAT_DEG) & is_low & ~strides,
        "kneeling": on_a_knee.any(axis=1) & ~strides,
        "crouching": thighs_raised & is_balanced & ~feet_under_seat,
        "sitting": thighs_raised | (is_seat_high & (trunk_deg < _BENT_DEG)),
        "climbing": is_raised & ~strides,
        "bending": trunk_deg > _BENT_DEG,
        "walking": speeds_m_s > settings.walking_speed_m_s,
        "standing": np.isfinite(trunk_deg),
    }
    return np.select(list(first_that_holds.values()), list(map(POSTURES.index, first_that_holds)), UNKNOWN)


def _tilt_deg(vectors: Floats) -> Floats:
    """From straight up."""
    return np.degrees(np.arctan2(np.hypot(vectors[..., 0], vectors[..., 1]), vectors[..., 2]))
