"""The empty cell, as each sensor sees it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from action_annot.model.arrays import Floats, Image, Ints, Mask
from action_annot.model.camera import Camera, Intrinsics
from action_annot.model.kernel import kernel
from action_annot.model.settings import BackgroundSettings

_GRID_WIDTH_PX = 320
_NOISE_SIGMAS, _SIGMAS_BETWEEN_QUARTILES = 4.0, 1.35
# Depth error grows with the square of the range. These are millimetres at one metre.
_SAME_SURFACE_MM = 8.0
_MIN_MARGIN_MM = 4.0
_FLICKER_SHARE = 0.15
UNLIMITED_MM = 65535


@dataclass(frozen=True, eq=False)
class Backdrop:
    """One sensor's background on the `grid` of its depth image, in uint16 millimetres.

    `depth_mm` is the static surface, 0 where there is none. What is nearer than `limit_mm` is foreground.
    """

    depth_mm: Image
    limit_mm: Image


Background = dict[str, Backdrop]
"""By sensor name."""


def grid_stride(lens: Intrinsics) -> int:
    """Only every so many pixels are used, which is finer than the voxels at any usable range."""
    return max(1, round(lens.width / _GRID_WIDTH_PX))


def on_grid(depth_mm: Image, lens: Intrinsics) -> Image:
    return depth_mm[:: grid_stride(lens), :: grid_stride(lens)].copy()


@lru_cache(maxsize=16)
def grid_rays(camera: Camera) -> Floats:
    """World directions (rows, columns, 3) of the grid's pixels."""
    lens, stride = camera.intrinsics, grid_stride(camera.intrinsics)
    pixels = np.stack(np.meshgrid(np.arange(0, lens.width, stride), np.arange(0, lens.height, stride)), -1)
    return camera.rays(pixels.reshape(-1, 2).astype(float)).reshape(*pixels.shape[:2], 3)


def grid_points(camera: Camera, depth_mm: Image) -> Floats:
    """Depth on the grid as world points (rows, columns, 3); NaN where there is none."""
    return camera.position + grid_rays(camera) * np.where(depth_mm > 0, depth_mm / 1000, np.nan)[..., None]


def grid_cells(camera: Camera, points: Floats) -> tuple[Mask, Ints, Ints]:
    """Which world points (n, 3) are in the image, and their rows and columns on the grid."""
    lens, stride, pixels = camera.intrinsics, grid_stride(camera.intrinsics), camera.project(points)
    inside, last = lens.contains(pixels), np.array([lens.width - 1, lens.height - 1]) // stride
    columns, rows = np.minimum(np.rint(np.where(inside[:, None], pixels, 0) / stride), last).astype(int).T
    return inside, rows, columns


def pixel_areas(lens: Intrinsics) -> float:
    """The square metres that a pixel of the grid covers, one metre away."""
    return grid_stride(lens) ** 2 / (lens.fx * lens.fy)


def learn_backdrop(samples_mm: Sequence[Image], settings: BackgroundSettings) -> Backdrop:
    """From depth images on the grid. Whatever moves is in front, so the farthest steady surface wins."""
    ordered = np.sort(np.stack(samples_mm, axis=-1), axis=-1)
    depth_mm, limit_mm = _farthest_surfaces(ordered, 1000 * settings.min_margin_m)
    # An edge wanders by a pixel, so each pixel takes the nearest limit around it.
    return Backdrop(depth_mm, cv2.erode(limit_mm, np.ones((3, 3), np.uint8)))


@kernel("UniTuple(u2[:, ::1], 2)(u2[:, :, ::1], f8)")
def _farthest_surfaces(ordered: Image, min_margin_mm: float) -> tuple[Image, Image]:
    rows, columns, count = ordered.shape
    depth_mm = np.zeros((rows, columns), np.uint16)
    limit_mm = np.full((rows, columns), UNLIMITED_MM, np.uint16)
    for row in range(rows):
        for column in range(columns):
            readings = ordered[row, column]
            holes = 0
            while holes < count and readings[holes] == 0:
                holes += 1
            # Where the sensor mostly sees nothing, a few readings are passers-by, not a surface.
            needed = max(2.0, _FLICKER_SHARE * count) if 2 * holes > count else min(2.0, count / 4)
            for last in range(count - 1, holes - 1, -1):
                range_m2 = (readings[last] / 1000) ** 2
                reach_mm, first = min_margin_mm + _SAME_SURFACE_MM * range_m2, last
                while first > holes and readings[first - 1] >= readings[last] - reach_mm:
                    first -= 1
                if last + 1 - first >= needed:
                    middle = float(readings[(first + last) // 2])
                    quarter = (last - first) // 4
                    quartiles_mm = float(readings[last - quarter]) - readings[first + quarter]
                    sigma_mm = quartiles_mm / _SIGMAS_BETWEEN_QUARTILES
                    margin_mm = max(min_margin_mm, _MIN_MARGIN_MM * range_m2, _NOISE_SIGMAS * sigma_mm)
                    depth_mm[row, column], limit_mm[row, column] = middle, max(middle - margin_mm, 0)
                    break
    return depth_mm, limit_mm
