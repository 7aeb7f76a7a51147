"""Whether a sensor has been moved since its background was learned."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from action_annot.model.arrays import Floats, Image
from action_annot.model.camera import Camera
from action_annot.model.settings import BackgroundSettings
from action_annot.model.transforms import apply, levers, nudge
from action_annot.perception.background import Backdrop, grid_cells, grid_rays, learn_backdrop
from action_annot.perception.patches import Patches

_MIN_CHANGED_SHARE, _BACK_SHARE = 0.08, 0.06
_EVERY = 8
_GATES_M = np.geomspace(0.8, 0.08, 10)
_DAMPING = 1.0
_MAX_UNEXPLAINED = 0.4
_MIN_POINTS = 30
_PROBE_EVERY = 8


class KnockTest:
    """Things that come or go change parts of the view. A knock changes it as one rigid motion does."""

    def __init__(self, camera: Camera, backdrop: Backdrop) -> None:
        self._camera, self._room_mm = camera, backdrop.depth_mm
        self._margin_mm = backdrop.depth_mm.astype(np.float32) - backdrop.limit_mm
        self._sparse_room_mm = backdrop.depth_mm[::_EVERY, ::_EVERY].astype(np.float32)
        self._sparse_margin_mm = self._margin_mm[::_EVERY, ::_EVERY].copy()

    def changed_share(self, grid_mm: Image) -> float:
        """Of a depth image on the grid, where both it and the background have a reading."""
        changed, compared = self._count(grid_mm)
        return changed / max(compared, _MIN_POINTS)

    def is_back(self, grid_mm: Image) -> bool:
        """A covered sensor is not, though nothing that it sees has changed."""
        changed, compared = self._count(grid_mm)
        return 2 * compared > int(np.count_nonzero(self._sparse_room_mm)) and changed < _BACK_SHARE * compared

    def is_knocked(self, grid_mm: Image) -> bool:
        if self.changed_share(grid_mm) < _MIN_CHANGED_SHARE:
            return False
        sparse_mm = grid_mm[::_EVERY, ::_EVERY]
        rays = grid_rays(self._camera)[::_EVERY, ::_EVERY][sparse_mm > 0]
        points = self._camera.position + rays * sparse_mm[sparse_mm > 0, None] / 1000
        before, after = self._misfits(points), self._misfits(self._registered(points))
        both = np.isfinite(before + after)
        unexplained, changed = (np.count_nonzero(misfits[both] > 1) for misfits in (after, before))
        is_much = changed - unexplained > _MIN_CHANGED_SHARE / 2 * len(points)
        return bool(is_much and unexplained < _MAX_UNEXPLAINED * changed)

    def _count(self, grid_mm: Image) -> tuple[int, int]:
        sparse_mm = grid_mm[::_EVERY, ::_EVERY]
        both = (sparse_mm > 0) & (self._sparse_room_mm > 0)
        changed = both & (np.abs(sparse_mm - self._sparse_room_mm) > self._sparse_margin_mm)
        return int(np.count_nonzero(changed)), int(np.count_nonzero(both))

    @cached_property
    def _patches(self) -> Patches:
        return Patches.of(self._camera, self._room_mm)

    def _registered(self, points: Floats) -> Floats:
        """Point-to-plane ICP onto the background."""
        for gate_m in _GATES_M:
            centres, normals = self._patches.behind(points)
            gaps_m = ((points - centres) * normals).sum(axis=1)
            near, middle = np.abs(gaps_m) < 2 * gate_m, points.mean(axis=0)
            slopes = levers(points[near] - middle, normals[near])
            weighted = slopes.T / (1 + (gaps_m[near] / gate_m) ** 2)
            step = np.linalg.solve(weighted @ slopes + _DAMPING * np.eye(6), -weighted @ gaps_m[near])
            points = middle + apply(nudge(step), points - middle)
        return points

    def _misfits(self, points: Floats) -> Floats:
        """How far each point (n, 3) is off the background, in margins; NaN where that has no surface."""
        inside, rows, columns = grid_cells(self._camera, points)
        room_mm = np.where(inside, self._room_mm[rows, columns], 0)
        off_mm = np.abs(1000 * self._camera.to_optical(points)[:, 2] - room_mm)
        return np.where(room_mm > 0, off_mm / np.maximum(self._margin_mm[rows, columns], 1), np.nan)


def count_before_knock(camera: Camera, grids_mm: Sequence[Image], settings: BackgroundSettings) -> int:
    """How many of some depth images, in order of time, show the view of the first."""
    test = KnockTest(camera, learn_backdrop(grids_mm[:1], settings))
    if not any(map(test.is_knocked, grids_mm[-1:0:-_PROBE_EVERY])):
        return len(grids_mm)
    return next(index for index, grid_mm in enumerate(grids_mm) if test.is_knocked(grid_mm))
