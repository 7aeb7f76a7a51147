"""The handles that built-in motions move a body by, and the inverse kinematics from them to joints."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from scipy.spatial.transform import Rotation

from action_annot.model.arrays import Floats
from action_annot.model.skeleton import ANKLES, ELBOWS, HIPS, KNEES, SHOULDERS, WRISTS, Joint
from action_annot.model.vectors import cross, unit
from action_annot.simulation.body import Body
from action_annot.simulation.skinning import LEFT, Pose

SIDES = np.array([1.0, -1.0])
"""The sign of y on the left and on the right."""


@dataclass(frozen=True, eq=False)
class Stance:
    """`pelvis` (3,) and `ankles` (2, 3) are world positions. `hands` (2, 3) go from shoulder to wrist, in
    arm lengths, with x along the heading. `lean` and `nod` are forward; `twist` turns the shoulders left."""

    pelvis: Floats
    heading: float
    ankles: Floats
    hands: Floats
    ground_z: Floats
    lean: float = 0.0
    nod: float = 0.0
    twist: float = 0.0

    def towards(self, other: Self, share: float) -> Self:
        mixed = {
            field.name: (1 - share) * getattr(self, field.name) + share * getattr(other, field.name)
            for field in fields(self)
        }
        return type(self)(**mixed)

    def pose(self, body: Body, posture: str | None) -> Pose:
        facing, hips, chest, head = Rotation.from_euler(
            "ZYZ",
            [
                [self.heading, 0, 0],
                [self.heading, self.lean, -self.twist],
                [self.heading, self.lean, self.twist],
                [self.heading, self.lean + self.nod, 0],
            ],
        ).as_matrix()
        rest = body.joints - body.joints[Joint.PELVIS]
        joints = self.pelvis + rest @ chest.T
        joints[HIPS] = self.pelvis + rest[HIPS] @ hips.T
        joints[Joint.HEAD] = joints[Joint.NECK] + head @ (rest[Joint.HEAD] - rest[Joint.NECK])
        left = facing @ LEFT
        for side, outward in enumerate(SIDES[:, None] * left):
            reach = facing @ self.hands[side] * body.arm_m
            place_arm(body, joints, side, left, reach)
            reach = self.ankles[side] - joints[HIPS[side]]
            leg = HIPS[side], KNEES[side], ANKLES[side]
            _reach(body, joints, leg, reach, unit(cross(reach, left)) + 0.1 * outward)
        return Pose(joints, posture, self.ground_z)


def place_arm(
    body: Body, joints: Floats, side: int, left: Floats, reach: Floats, beyond_m: float = 0
) -> None:
    """Puts the point `beyond_m` past a wrist at `reach` (3,) from its shoulder. `left` (3,) is the body's."""
    arm = SHOULDERS[side], ELBOWS[side], WRISTS[side]
    _reach(body, joints, arm, reach, unit(cross(left, reach)) + 0.35 * (SIDES[side] * left), beyond_m)


def _reach(
    body: Body,
    joints: Floats,
    limb: tuple[Joint, Joint, Joint],
    reach: Floats,
    bend: Floats,
    beyond_m: float = 0,
) -> None:
    """Places a limb's end at `reach` from its root, or as near as it gets, with its middle towards `bend`."""
    root, middle, end = limb
    upper, lower = body.length(root, middle), body.length(middle, end) + beyond_m
    span = np.clip(np.linalg.norm(reach), abs(upper - lower) + 0.01, 0.999 * (upper + lower))
    along = unit(reach)
    joints[middle] = joints[root] + middle_joint(along, span, bend, upper, lower)
    joints[end] = joints[root] + span * along
    joints[end] -= beyond_m * unit(joints[end] - joints[middle])


def middle_joint(along: Floats, span_m: Floats, bend: Floats, upper_m: float, lower_m: float) -> Floats:
    """From the root (..., 3) of two bones whose end lies `span_m` along a unit vector, towards `bend`."""
    ahead_m = (upper_m**2 - lower_m**2 + span_m**2) / (2 * span_m)
    aside = unit(bend - along * (bend * along).sum(axis=-1, keepdims=True))
    return ahead_m * along + np.sqrt(upper_m**2 - ahead_m**2) * aside


def ease(share: float) -> float:
    """From 0 to 1, starting and ending at rest."""
    share = min(max(share, 0.0), 1.0)
    return share * share * (3 - 2 * share)
