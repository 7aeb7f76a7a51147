"""Distances from points to a body of capsules, or to any other thing's outline."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from action_annot.model.arrays import Floats
from action_annot.model.skeleton import HIPS, SHOULDERS
from action_annot.perception.body import END_MIX, END_RADII_M, capsule_ends
from action_annot.perception.kernel import kernel


@dataclass(frozen=True, eq=False)
class Shape:
    """Capsules: `ends` (2 m, 3) and their `radii` (2 m,), in pairs. One with NaN ends is ignored."""

    ends: Floats
    radii: Floats

    @classmethod
    def of_body(cls, joints: Floats) -> Self:
        unknown = np.isnan(joints[:, 0])
        ends = capsule_ends(np.nan_to_num(joints), float(not unknown[SHOULDERS + HIPS].any()))
        ends[END_MIX[:, unknown].any(axis=1)] = np.nan
        return cls(ends, END_RADII_M)

    def moved(self, shift: Floats) -> Self:
        return replace(self, ends=self.ends + shift)

    def gaps(self, points: Floats) -> tuple[Floats, Floats]:
        """For points (n, 3): how far each lies outside the shape (n,), and the way out to it (n, 3)."""
        return _gaps(np.ascontiguousarray(points, float), self.ends, self.radii)


@dataclass(frozen=True, eq=False)
class Outline:
    """Points (m, 3) that stand for a surface. It has the methods of `Shape`."""

    points: Floats

    def moved(self, shift: Floats) -> Self:
        return replace(self, points=self.points + shift)

    def gaps(self, points: Floats) -> tuple[Floats, Floats]:
        offsets = _offsets_from_nearest(
            np.ascontiguousarray(points, float), np.ascontiguousarray(self.points)
        )
        distances = np.sqrt(np.einsum("ij,ij->i", offsets, offsets))
        return distances, offsets / (distances[:, None] + 1e-9)


@kernel("f8[:, ::1](f8[:, ::1], f8[:, ::1])")
def _offsets_from_nearest(points: Floats, others: Floats) -> Floats:
    offsets = np.empty_like(points)
    for index in range(len(points)):
        x, y, z = points[index]
        least, nearest = np.inf, 0
        for other in range(len(others)):
            squared = (x - others[other, 0]) ** 2 + (y - others[other, 1]) ** 2 + (z - others[other, 2]) ** 2
            if squared < least:
                least, nearest = squared, other
        for axis in range(3):
            offsets[index, axis] = points[index, axis] - others[nearest, axis]
    return offsets


@kernel()
def nearest_capsule(point: Floats, ends: Floats, radii: Floats, outwards: Floats) -> tuple[int, float, float]:
    """Its first end, the share of its length at which the point lies, and the distance from its axis.

    Writes the unit vector from the axis to the point into `outwards`.
    """
    least, nearest = np.inf, (0, 0.0, np.inf)
    for end in range(0, len(ends), 2):
        along = length2 = away2 = 0.0
        for axis in range(3):
            step, offset = ends[end + 1, axis] - ends[end, axis], point[axis] - ends[end, axis]
            along, length2, away2 = along + step * offset, length2 + step * step, away2 + offset * offset
        share = min(max(along / (length2 + 1e-12), 0.0), 1.0)
        distance = np.sqrt(abs(away2 - 2 * share * along + share * share * length2))
        gap = distance - radii[end] - share * (radii[end + 1] - radii[end])
        if gap < least:
            least, nearest = gap, (end, share, distance)
    end, share, distance = nearest
    for axis in range(3):
        on_axis = ends[end, axis] + share * (ends[end + 1, axis] - ends[end, axis])
        outwards[axis] = (point[axis] - on_axis) / (distance + 1e-9)
    return nearest


@kernel("Tuple((f8[::1], f8[:, ::1]))(f8[:, ::1], f8[:, ::1], f8[::1])")
def _gaps(points: Floats, ends: Floats, radii: Floats) -> tuple[Floats, Floats]:
    gaps, outwards = np.empty(len(points)), np.empty_like(points)
    for index in range(len(points)):
        end, share, distance = nearest_capsule(points[index], ends, radii, outwards[index])
        gaps[index] = distance - radii[end] - share * (radii[end + 1] - radii[end])
    return gaps, outwards
