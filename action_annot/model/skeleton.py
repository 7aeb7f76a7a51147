"""The skeleton that every part of the package shares."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from action_annot.model.arrays import Floats


class Joint(IntEnum):
    """Joint centres. The head lies between the ears, the neck between the shoulders, the pelvis between
    the hips."""

    HEAD = 0
    NECK = 1
    PELVIS = 2
    LEFT_SHOULDER = 3
    RIGHT_SHOULDER = 4
    LEFT_ELBOW = 5
    RIGHT_ELBOW = 6
    LEFT_WRIST = 7
    RIGHT_WRIST = 8
    LEFT_HIP = 9
    RIGHT_HIP = 10
    LEFT_KNEE = 11
    RIGHT_KNEE = 12
    LEFT_ANKLE = 13
    RIGHT_ANKLE = 14


JOINT_NAMES = tuple(joint.name.lower() for joint in Joint)
HAND_NAMES = "left_hand", "right_hand"

SHOULDERS = [Joint.LEFT_SHOULDER, Joint.RIGHT_SHOULDER]
ELBOWS = [Joint.LEFT_ELBOW, Joint.RIGHT_ELBOW]
WRISTS = [Joint.LEFT_WRIST, Joint.RIGHT_WRIST]
HIPS = [Joint.LEFT_HIP, Joint.RIGHT_HIP]
KNEES = [Joint.LEFT_KNEE, Joint.RIGHT_KNEE]
ANKLES = [Joint.LEFT_ANKLE, Joint.RIGHT_ANKLE]

HAND_PER_FOREARM = 0.33

# (parent, child), with every parent reached before its children.
BONES = (
    (Joint.PELVIS, Joint.NECK),
    (Joint.NECK, Joint.HEAD),
    *((Joint.NECK, shoulder) for shoulder in SHOULDERS),
    *zip(SHOULDERS, ELBOWS, strict=True),
    *zip(ELBOWS, WRISTS, strict=True),
    *((Joint.PELVIS, hip) for hip in HIPS),
    *zip(HIPS, KNEES, strict=True),
    *zip(KNEES, ANKLES, strict=True),
)


@dataclass(frozen=True, eq=False)
class Skeleton:
    """`joints` (15, 3) in world metres, NaN where unknown; `confidence` (15,) from 0 to 1.

    `found_hands` (2, 3) is where the hands were seen in depth, NaN where they were not.
    """

    joints: Floats
    confidence: Floats
    found_hands: Floats | None = None

    @property
    def hands(self) -> Floats:
        """The middles (2, 3) of the left and the right hand."""
        straight = straight_hands(self.joints)
        return (
            straight
            if self.found_hands is None
            else np.where(np.isnan(self.found_hands), straight, self.found_hands)
        )


def straight_hands(joints: Floats) -> Floats:
    """The middles (..., 2, 3) of the hands of skeletons (..., 15, 3), if the wrists are straight."""
    return joints[..., WRISTS, :] + HAND_PER_FOREARM * (joints[..., WRISTS, :] - joints[..., ELBOWS, :])


def joints_of(skeleton: Skeleton | None) -> Floats:
    """(15, 3); all NaN for no skeleton."""
    return skeleton.joints if skeleton else np.full((len(Joint), 3), np.nan)
