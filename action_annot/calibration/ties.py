"""What two sensors both see, as gaps that the right poses close."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from action_annot.calibration.walk import Walk, coinciding
from action_annot.model.arrays import Floats
from action_annot.model.transforms import apply, levers
from action_annot.perception.patches import Patches

_SAME_PERSON_M = 0.35
_MAX_NORMAL_ANGLE_RAD = np.radians(20)
_MAX_PATCH_APART_M = 0.4


@dataclass(frozen=True, eq=False)
class Ties:
    """At `points` (n, 3), one sensor sees something `gaps_m` (n,) further along `directions` than the other.

    It moves that way at `speeds_m_s` (n,).
    """

    points: Floats
    directions: Floats
    gaps_m: Floats
    speeds_m_s: Floats

    @classmethod
    def between(
        cls, ours: Floats, theirs: Floats, directions: Floats, velocities: Floats | float = 0
    ) -> Self:
        gaps_m, speeds_m_s = ((vectors * directions).sum(axis=1) for vectors in (ours - theirs, velocities))
        return cls((ours + theirs) / 2, directions, gaps_m, speeds_m_s)

    def slopes(self) -> Floats:
        """Of the gaps (n, 7), by a `nudge` and a delay of the first sensor."""
        return np.column_stack([levers(self.points, self.directions), -self.speeds_m_s])


def walker_ties(one: Walk, other: Walk) -> Ties:
    """Three for each point of each midline, one along each axis."""
    rows, ours, theirs = coinciding(one, other)
    apart_m = np.linalg.norm(ours - theirs, axis=2)
    kept = (apart_m < _SAME_PERSON_M) & (np.nanmedian(apart_m, axis=1, keepdims=True) < _SAME_PERSON_M)
    velocities = np.broadcast_to(one.velocities[rows, None], ours.shape)
    ours, theirs, velocities = (values[kept].repeat(3, axis=0) for values in (ours, theirs, velocities))
    return Ties.between(ours, theirs, np.tile(np.eye(3), (kept.sum(), 1)), velocities)


def surface_ties(one: Patches, move: Floats, other: Patches, other_move: Floats) -> Ties:
    """Each set of patches has been moved since it was made."""
    centres, normals = one.flat()
    ours, normals = apply(move, centres), normals @ move[:3, :3].T
    theirs, their_normals = other.behind(apply(np.linalg.inv(other_move), ours))
    theirs, their_normals = apply(other_move, theirs), their_normals @ other_move[:3, :3].T
    kept = (normals * their_normals).sum(axis=1) > np.cos(_MAX_NORMAL_ANGLE_RAD)
    kept &= np.linalg.norm(ours - theirs, axis=1) < _MAX_PATCH_APART_M
    between = (normals + their_normals)[kept]
    return Ties.between(ours[kept], theirs[kept], between / np.linalg.norm(between, axis=1, keepdims=True))
