"""From fifteen joint positions to a posed skin: the turn of each segment, then linear blend skinning."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.spatial.transform import Rotation

from action_annot.model.arrays import Floats
from action_annot.model.skeleton import ANKLES, ELBOWS, HIPS, KNEES, SHOULDERS, WRISTS, Joint
from action_annot.model.vectors import cross, unit
from action_annot.simulation.body import Body, Segment
from action_annot.simulation.mesh import Mesh

LEFT, UP = np.eye(3)[1:]
ANKLE_TO_TOE_M = 0.18


@dataclass(frozen=True, eq=False)
class Pose:
    """`joints` (15, 3), at the body's own bone lengths; `ground_z` (2,) is the height under each foot."""

    joints: Floats
    posture: str | None = None
    ground_z: Floats = field(default_factory=lambda: np.zeros(2))


def skin(body: Body, rest: Mesh, pose: Pose) -> Mesh:
    """The mesh of a dressed body in a pose. The rig's joint centres land exactly on the pose's joints."""
    turns, anchors = _segments(body, pose)
    shifts = pose.joints[anchors] - np.einsum("sij,sj->si", turns, body.joints[anchors])
    # The waist hangs between the pelvis and the chest, and the neck between the chest and the head.
    for middle in (Segment.WAIST, Segment.NECK):
        turns[middle] = Rotation.from_matrix(turns[[middle - 1, middle + 1]]).mean().as_matrix()
        centre = np.average(body.vertices, axis=0, weights=body.weights[:, middle])
        target = (turns[[middle - 1, middle + 1]] @ centre + shifts[[middle - 1, middle + 1]]).mean(axis=0)
        shifts[middle] = target - turns[middle] @ centre
    blended = body.blend(turns.reshape(-1, 9)).reshape(-1, 3, 3)
    return replace(
        rest,
        vertices=np.einsum("nij,nj->ni", blended, rest.vertices) + body.blend(shifts),
        normals=np.einsum("nij,nj->ni", blended, rest.normals),
    )


def frame(along: Floats, side: Floats) -> Floats:
    """The rotation (3, 3) whose first column is `along` and whose second is nearest to `side`."""
    along = unit(along)
    side = unit(side - along * (side @ along))
    return np.column_stack([along, side, cross(along, side)])


def trunk_turn(body: Body, joints: Floats, pair: list[Joint]) -> Floats:
    """The rotation (3, 3) from rest of the pelvis or the chest, given the hips or the shoulders."""
    rest, posed = (
        frame(points[pair[0]] - points[pair[1]], points[Joint.NECK] - points[Joint.PELVIS])
        for points in (body.joints, joints)
    )
    return posed @ rest.T


def swing(start: Floats, end: Floats) -> Floats:
    """The smallest rotation (3, 3) that takes one direction to another."""
    return Rotation.align_vectors(unit(end), unit(start))[0].as_matrix()


def _segments(body: Body, pose: Pose) -> tuple[Floats, list[Joint]]:
    """Each segment's rotation from rest (segments, 3, 3), and the joint that it turns about."""
    rest, joints = body.joints, pose.joints
    pelvis, chest = trunk_turn(body, joints, HIPS), trunk_turn(body, joints, SHOULDERS)
    nod = swing(chest @ (rest[Joint.HEAD] - rest[Joint.NECK]), joints[Joint.HEAD] - joints[Joint.NECK])
    turns = [pelvis, pelvis, chest, chest, nod @ chest]
    anchors = [Joint.PELVIS, Joint.PELVIS, Joint.NECK, Joint.NECK, Joint.HEAD]
    for arm in map(list, zip(SHOULDERS, ELBOWS, WRISTS, strict=True)):
        hinge = cross(*np.diff(rest[arm], axis=0))
        upper, lower = _limb(rest[arm], joints[arm], hinge, chest, -LEFT)
        turns += [upper, lower, lower]
        anchors += arm
    for side, leg in enumerate(map(list, zip(HIPS, KNEES, ANKLES, strict=True))):
        upper, lower = _limb(rest[leg], joints[leg], LEFT, pelvis, LEFT)
        lift_m = joints[leg[2], 2] - pose.ground_z[side] - body.ankle_height_m
        turns += [upper, lower, _foot(joints[leg[2]] - joints[leg[1]], lower @ LEFT, lift_m)]
        anchors += leg
    return np.array(turns), anchors


def _limb(rest: Floats, posed: Floats, rest_hinge: Floats, trunk: Floats, hinge_down: Floats) -> list[Floats]:
    """The rotations of a limb's two bones. `hinge_down` is its hinge's axis when it hangs, at rest."""
    rest_bones, bones = unit(np.diff(rest, axis=0)), unit(np.diff(posed, axis=0))
    bent = cross(*bones)
    # A straight limb does not show its twist, so there it takes the least twist from hanging down.
    relaxed = swing(trunk @ -UP, bones[0]) @ trunk @ hinge_down
    shown = np.interp(np.arccos(np.clip(bones[0] @ bones[1], -1, 1)), [0.15, 0.5], [0, 1])
    hinge = shown * unit(bent) + (1 - shown) * relaxed
    return [
        frame(now, hinge) @ frame(then, rest_hinge).T for then, now in zip(rest_bones, bones, strict=True)
    ]


def _foot(shin: Floats, knee_hinge: Floats, lift_m: float) -> Floats:
    """The foot is square to the shin, unless that would put its toes through the ground."""
    toes = unit(cross(shin, knee_hinge))
    lowest = -np.clip(lift_m / ANKLE_TO_TOE_M, 0, 1)
    if toes[2] < lowest:
        toes = np.sqrt(1 - lowest**2) * unit(cross(knee_hinge, UP)) + lowest * UP
    return frame(toes, knee_hinge)
