"""A depth image as small flat patches, to register other points against."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from action_annot.model.arrays import Floats, Image
from action_annot.model.camera import Camera
from action_annot.perception.background import grid_rays, grid_stride

_SIDE_PX = 10
_MIN_SHARE_WITH_DEPTH = 0.8
# Most of a room is flat, so the usual roughness is the sensor's noise.
_MAX_ROUGHNESS_RATIO = 2.0
_MIN_ROUGHNESS_PER_M = 2e-4


@dataclass(frozen=True, eq=False)
class Patches:
    """`centres` and `normals` (rows, columns, 3) are in the camera's world, and NaN where it is not flat."""

    camera: Camera
    centres: Floats
    normals: Floats

    @classmethod
    def of(cls, camera: Camera, depth_mm: Image) -> Self:
        """From depth on the grid. A plane is linear in inverse depth, where the noise is even too."""
        rays, depth = _blocks(grid_rays(camera)), _blocks(depth_mm[..., None])[..., 0] / 1000
        valid = depth > 0
        counts = np.maximum(valid.sum(axis=2), 1)
        rays, nearness = rays * valid[..., None], valid / np.maximum(depth, 1e-3)
        across = rays.swapaxes(2, 3)
        planes = np.linalg.solve(across @ rays + 1e-12 * np.eye(3), across @ nearness[..., None])
        roughness = np.sqrt((((rays @ planes)[..., 0] - nearness) ** 2).sum(axis=2) / counts)
        flat = counts >= _MIN_SHARE_WITH_DEPTH * _SIDE_PX**2
        if flat.any():
            flat &= roughness <= max(_MAX_ROUGHNESS_RATIO * np.median(roughness[flat]), _MIN_ROUGHNESS_PER_M)
        planes = np.where(flat[..., None], planes[..., 0], np.nan)
        middles = rays.sum(axis=2)
        centres = camera.position + middles / (middles * planes).sum(axis=2, keepdims=True)
        return cls(camera, centres, -planes / np.linalg.norm(planes, axis=2, keepdims=True))

    def flat(self) -> tuple[Floats, Floats]:
        """The centres (n, 3) and normals (n, 3) that there are."""
        known = np.isfinite(self.centres[..., 0])
        return self.centres[known], self.normals[known]

    def behind(self, points: Floats) -> tuple[Floats, Floats]:
        """The centre and normal of the patch on the line of sight of each point (n, 3), or NaN."""
        side_px = _SIDE_PX * grid_stride(self.camera.intrinsics)
        cells = np.floor((self.camera.project(points)[:, ::-1] + 0.5) / side_px)
        inside = ((cells >= 0) & (cells < self.centres.shape[:2])).all(axis=1, keepdims=True)
        rows, columns = np.where(inside, cells, 0).astype(int).T
        return np.where(inside, self.centres[rows, columns], np.nan), self.normals[rows, columns]


def _blocks(grid: Floats) -> Floats:
    """(height, width, k) to (rows, columns, pixels of a patch, k)."""
    rows, columns = grid.shape[0] // _SIDE_PX, grid.shape[1] // _SIDE_PX
    cut = grid[: rows * _SIDE_PX, : columns * _SIDE_PX].reshape(rows, _SIDE_PX, columns, _SIDE_PX, -1)
    return cut.swapaxes(1, 2).reshape(rows, columns, _SIDE_PX**2, -1)
