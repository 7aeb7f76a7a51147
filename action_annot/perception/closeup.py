"""A small window of one depth image. It shows more than the foreground: finer, and nearer to surfaces."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from action_annot.model.arrays import Floats, Image
from action_annot.model.camera import Camera
from action_annot.model.work_plane import WorkPlane
from action_annot.perception.background import UNLIMITED_MM, Backdrop, grid_stride

_NEAR_PLANE_M, _ON_PLANE_M = 0.3, 0.015
# Depth error grows with the square of the range. The second is millimetres at one metre.
_MIN_MARGIN_MM, _MARGIN_MM = 8, 5


@dataclass(frozen=True, eq=False)
class Patch:
    """`points` (n, 3) in the world, and the area that each covers as the sensor sees it."""

    points: Floats
    area_m2: float


class Closeup:
    """Around a `place` (3,) that is in view. So near to it, the rays of any lens change linearly.

    `to_pixels` (3, 3) takes the way from the camera to a point to its pixel (u, v, 1), times its depth.
    """

    def __init__(
        self, place: Floats, camera: Camera, depth_mm: Image, backdrop: Backdrop, planes: Sequence[WorkPlane]
    ) -> None:
        self.camera, self.depth_mm, self._backdrop = camera, depth_mm, backdrop
        self._planes = [plane for plane in planes if plane.distances(place) < _NEAR_PLANE_M]
        (pixel,) = camera.project(place[None])
        ray, right, below = camera.rays(pixel + np.array([[0, 0], [1, 0], [0, 1]]))
        steps = np.column_stack([right - ray, below - ray])
        self._to_rays = np.column_stack([steps, ray - steps @ pixel])
        self.to_pixels = np.linalg.inv(self._to_rays)

    def patch(self, middle: Floats, radius_m: float, spacing_m: float) -> Patch:
        """What is off the background and the planes around a place (3,), at about this spacing."""
        *scaled_pixel, range_m = self.to_pixels @ (middle - self.camera.position)
        px_per_m = self.camera.intrinsics.fx / range_m
        step = max(round(spacing_m * px_per_m), 1)
        corners = np.divide(scaled_pixel, range_m) + np.array([[-radius_m], [radius_m]]) * px_per_m
        (left, top), (right, bottom) = np.maximum(corners, 0).astype(int) // step * step
        window = self.depth_mm[top:bottom:step, left:right:step]
        nearest_mm, farthest_mm = 1000 * max(range_m - radius_m, 0), 1000 * (range_m + radius_m)
        rows, columns = np.nonzero((window > nearest_mm) & (window < farthest_mm))
        v, u, depth_mm = top + step * rows, left + step * columns, window[rows, columns]
        stride = grid_stride(self.camera.intrinsics)
        static_mm = self._backdrop.depth_mm[v // stride, u // stride]
        margin_mm = max(_MIN_MARGIN_MM, _MARGIN_MM * range_m**2)
        kept = depth_mm < np.where(static_mm > 0, static_mm - margin_mm, UNLIMITED_MM)
        scaled_pixels = np.array([u, v, np.ones(len(u))]) * (depth_mm / 1000)
        points = (self._to_rays @ scaled_pixels).T + self.camera.position
        # Where the background has a hole, as behind someone who stayed put, a bench shows through.
        for plane in self._planes:
            kept &= np.abs(points @ plane.normal - plane.normal @ plane.points[0]) > _ON_PLANE_M
        return Patch(points[kept], (step / px_per_m) ** 2)
