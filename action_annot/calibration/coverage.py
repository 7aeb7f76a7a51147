"""How many sensors would see someone at each place on the floor."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import shapely
from scipy.ndimage import binary_closing

from action_annot.calibration.view import View
from action_annot.model.arrays import Floats, Ints, Mask
from action_annot.model.cell import Cell
from action_annot.perception.background import grid_points

_CELL_M, _BORDER_M = 0.05, 0.4
_MAX_BEYOND_SENSORS_M = 15
_BODY_HEIGHTS_M, _MIN_HEIGHTS_SEEN = (0.5, 0.8, 1.1, 1.4), 2
_OBSTACLE_HEIGHTS_M, _MIN_OBSTACLE_POINTS = (0.2, 1.8), 3


@dataclass(frozen=True, eq=False)
class Coverage:
    """A map from corner `low` (2,), with rows along y. `counts` sensors would see someone stand in a cell.

    `free` marks those inside the cell where nothing stands.
    """

    low: Floats
    counts: Ints
    obstacles: Mask
    free: Mask

    @classmethod
    def of(cls, views: Sequence[View], cell: Cell) -> Self:
        """The cell is its workspace, or else the rectangle around the sensors and all that they see."""
        range_m = cell.settings.background.max_range_m
        clouds = [
            grid_points(v.sensor.depth, v.depth_mm)[(v.depth_mm > 0) & (v.depth_mm < 1000 * range_m)]
            for v in views
        ]
        points, sensors = np.concatenate(clouds), np.array([view.sensor.view.position for view in views])
        outline = shapely.multipoints(np.concatenate([points[::50], sensors])[:, :2]).oriented_envelope
        if cell.workspace:
            # One that is only meant to limit the height can be vast.
            reach = sensors.min(axis=0) - _MAX_BEYOND_SENSORS_M, sensors.max(axis=0) + _MAX_BEYOND_SENSORS_M
            outline = shapely.box(*np.clip([cell.workspace.min, cell.workspace.max], *reach)[:, :2].ravel())
        corners = np.concatenate([np.reshape(outline.bounds, (2, 2)), sensors[:, :2]])
        low, high = corners.min(axis=0) - _BORDER_M, corners.max(axis=0) + _BORDER_M
        edges = [np.arange(start, end, _CELL_M) for start, end in zip(low, high, strict=True)]
        x, y = np.meshgrid(*(own[:-1] + _CELL_M / 2 for own in edges))
        raised = points[(points[:, 2] > _OBSTACLE_HEIGHTS_M[0]) & (points[:, 2] < _OBSTACLE_HEIGHTS_M[1])]
        obstacles = np.histogram2d(raised[:, 1], raised[:, 0], edges[::-1])[0] >= _MIN_OBSTACLE_POINTS
        obstacles |= binary_closing(obstacles)
        counts = np.sum([_sees_someone(view, x, y, range_m) for view in views], axis=0)
        return cls(low, counts, obstacles, shapely.contains_xy(outline.buffer(-_CELL_M), x, y) & ~obstacles)

    @property
    def high(self) -> Floats:
        return self.low + _CELL_M * np.array(self.counts.shape[::-1])

    def areas_m2(self) -> Floats:
        """Of the free floor (3,) that no sensor sees, that one does, and that more do."""
        return np.bincount(np.minimum(self.counts[self.free], 2), minlength=3) * _CELL_M**2


def _sees_someone(view: View, x: Floats, y: Floats, range_m: float) -> Mask:
    columns = np.broadcast_arrays(x[..., None], y[..., None], _BODY_HEIGHTS_M)
    points = np.stack(columns, axis=-1).reshape(-1, 3)
    inside, clearance_m = view.clearance_m(points)
    seen = inside & ~(clearance_m < 0) & (view.sensor.depth.to_optical(points)[:, 2] < range_m)
    return seen.reshape(*x.shape, -1).sum(axis=2) >= _MIN_HEIGHTS_SEEN
