"""Whether two sensors see the same things in the same places."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from action_annot.model.arrays import Floats, Image
from action_annot.model.camera import Camera

_MIN_POINTS = 25
_BESIDE_M = 0.025
_BEYOND_M, _BEYOND_M_PER_M2 = 0.08, 0.006
_AROUND = np.array([(0, 0), (-1, 0), (1, 0), (0, -1), (0, 1)])
_TOLERANCE_M = 0.15
_ANGLES = np.arange(12) * np.pi / 6
_RING = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES), 0 * _ANGLES])
_DIAGONALS = [np.sqrt(0.5) * np.add(_RING[::2], (0, 0, z)) for z in (-1, 1)]
_SHIFTS_M = _TOLERANCE_M * np.concatenate(
    [_RING, _RING[::2] / 2, *_DIAGONALS, [(0, 0, z) for z in (-1, -0.5, 0, 0.5, 1)]]
)
_SUSPECT_SHARE = 0.04


@dataclass(frozen=True, eq=False)
class Witness:
    """A sensor's depth image, any that came just before it, and a sample (n, 3) of its foreground."""

    camera: Camera
    depths_mm: Sequence[Image]
    points: Floats

    def seen_through(self, points: Floats, *, lately: bool = False) -> Floats:
        """The share (...) of some points (..., n, 3) that lie in space which it sees to be empty.

        With `lately`, it must have been empty just before too. A hole in the depth is not empty space.
        """
        lens, optical = self.camera.intrinsics, self.camera.to_optical(points.reshape(-1, 3))
        pixels, range_m = lens.project(optical), np.maximum(optical[:, 2], 0.1)
        inside = lens.contains(pixels)
        around = np.nan_to_num(pixels) + _AROUND[:, None] * (_BESIDE_M * lens.fx / range_m)[:, None]
        columns, rows = (
            np.rint(around).clip(0, (lens.width - 1, lens.height - 1)).astype(int).transpose(2, 0, 1)
        )
        nearest_mm = np.min(
            [depth_mm[rows, columns] for depth_mm in self.depths_mm[: None if lately else 1]], (0, 1)
        )
        empty = inside & (nearest_mm / 1000 > range_m + _BEYOND_M + _BEYOND_M_PER_M2 * range_m**2)
        counts = inside.reshape(points.shape[:-1]).sum(axis=-1)
        return np.where(
            counts < _MIN_POINTS,
            np.nan,
            empty.reshape(points.shape[:-1]).sum(axis=-1) / np.maximum(counts, 1),
        )


def discord(one: Witness, other: Witness) -> tuple[float, float]:
    """The share of their foreground in each other's empty space, and what no small shift or skew excuses.

    Either is NaN where they cannot tell.
    """
    share = float(one.seen_through(other.points) + other.seen_through(one.points)) / 2
    if not share >= _SUSPECT_SHARE:
        return share, share
    # Sensors expose at different moments. The earlier one's walker lies between the later one's last two.
    lately = one.seen_through(other.points, lately=True), other.seen_through(one.points, lately=True)
    if min(map(float, lately)) < _SUSPECT_SHARE:
        return share, np.nan
    shifts_m = _SHIFTS_M[:, None]
    shifted = one.seen_through(other.points + shifts_m) + other.seen_through(one.points - shifts_m)
    return share, float(np.fmin.reduce(shifted) / 2)
