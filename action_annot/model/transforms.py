"""Rigid transforms as (4, 4) matrices."""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.transform import Rotation

from action_annot.model.arrays import Floats

LINK_FROM_OPTICAL = np.array([[0.0, 0, 1, 0], [-1, 0, 0, 0], [0, -1, 0, 0], [0, 0, 0, 1]])
"""REP-103: a body frame has x forward and z up; its optical frame has z forward and y down."""


def rigid(translation: Sequence[float] | Floats, rotation: Rotation) -> Floats:
    matrix = np.eye(4)
    matrix[:3, :3] = rotation.as_matrix()
    matrix[:3, 3] = translation
    return matrix


def look_at(position: Sequence[float] | Floats, target: Sequence[float] | Floats) -> Floats:
    """The pose of an upright optical frame that faces a world point."""
    x, y, z = np.subtract(target, position)
    turn = Rotation.from_euler("ZY", [np.arctan2(y, x), -np.arctan2(z, np.hypot(x, y))])
    return rigid(position, turn) @ LINK_FROM_OPTICAL


def apply(transform: Floats, points: Floats) -> Floats:
    """Points (..., 3) after a transform."""
    return points @ transform[:3, :3].T + transform[:3, 3]


def nudge(step: Floats) -> Floats:
    """The transform of a small step (6,): a rotation vector, then a translation."""
    return rigid(step[3:6], Rotation.from_rotvec(step[:3]))


def levers(points: Floats, directions: Floats) -> Floats:
    """How far (n, 6) each part of a `nudge` moves points (n, 3) along their directions (n, 3)."""
    return np.hstack([np.cross(points, directions), directions])
