"""Distances from points to a body of capsules, or to any other thing's outline."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from action_annot.model.arrays import Floats, Ints
from action_annot.model.kernel import kernel
from action_annot.model.skeleton import HIPS, SHOULDERS
from action_annot.perception.body import END_MIX, END_RADII_M, capsule_ends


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
def nearest_capsules(points: Floats, ends: Floats, radii: Floats) -> tuple[Ints, Floats, Floats, Floats]:
    """For points (n, 3), of the capsule nearest to each: its first end (n,), the share of its length at which
    the point lies (n,), the gap to its surface (n,), and the unit vector from its axis to the point (n, 3).
    """
    count = len(points)
    xs, ys, zs = points[:, 0].copy(), points[:, 1].copy(), points[:, 2].copy()
    firsts, shares, gaps = np.zeros(count, np.int64), np.zeros(count), np.full(count, np.inf)
    # With the points in the inner loop and no branch in it, the processor takes several at a time.
    for end in range(0, len(ends), 2):
        x0, y0, z0 = ends[end]
        dx, dy, dz = ends[end + 1, 0] - x0, ends[end + 1, 1] - y0, ends[end + 1, 2] - z0
        length2, radius, taper = dx * dx + dy * dy + dz * dz, radii[end], radii[end + 1] - radii[end]
        for index in range(count):
            x, y, z = xs[index] - x0, ys[index] - y0, zs[index] - z0
            along = dx * x + dy * y + dz * z
            share = min(max(along / (length2 + 1e-12), 0.0), 1.0)
            distance = np.sqrt(abs(x * x + y * y + z * z - 2 * share * along + share * share * length2))
            gap = distance - radius - share * taper
            is_nearer = gap < gaps[index]
            firsts[index] = end if is_nearer else firsts[index]
            shares[index] = share if is_nearer else shares[index]
            gaps[index] = gap if is_nearer else gaps[index]
    outwards = np.empty_like(points)
    for index in range(count):
        end, share = firsts[index], shares[index]
        distance = gaps[index] + radii[end] + share * (radii[end + 1] - radii[end])
        for axis in range(3):
            on_axis = ends[end, axis] + share * (ends[end + 1, axis] - ends[end, axis])
            outwards[index, axis] = (points[index, axis] - on_axis) / (distance + 1e-9)
    return firsts, shares, gaps, outwards


@kernel("Tuple((f8[::1], f8[:, ::1]))(f8[:, ::1], f8[:, ::1], f8[::1])")
def _gaps(points: Floats, ends: Floats, radii: Floats) -> tuple[Floats, Floats]:
    return nearest_capsules(points, ends, radii)[2:]
