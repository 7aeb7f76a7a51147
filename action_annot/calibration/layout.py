"""The cell from above, with its sensors and its blind spots."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from scipy.ndimage import binary_closing

from action_annot.calibration.floor_marks import from_above
from action_annot.calibration.view import View
from action_annot.calibration.walk import PELVIS
from action_annot.model.arrays import Floats, Ints, Mask
from action_annot.model.cell import Cell
from action_annot.perception.background import grid_points

_CELL_M, _PHOTO_CELL_M, _BORDER_M = 0.05, 0.02, 0.4
_BODY_HEIGHTS_M, _MIN_HEIGHTS_SEEN = (0.5, 0.8, 1.1, 1.4), 2
_OBSTACLE_HEIGHTS_M, _MIN_OBSTACLE_POINTS = (0.2, 1.8), 3
_WEDGE_M = 0.7
_BLIND, _ONE, _MORE = (0.84, 0.15, 0.1, 0.65), (0.95, 0.75, 0.1, 0.5), (0.35, 0.7, 0.9, 0.3)
_OBSTACLE = 0.15, 0.15, 0.15, 1
_SENSOR, _WALK, _ZONE = "#0050a0", "#008060", "#8030b0"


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
            outline = shapely.box(*cell.workspace.min[:2], *cell.workspace.max[:2])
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
    points = np.stack(np.broadcast_arrays(x[..., None], y[..., None], _BODY_HEIGHTS_M), axis=-1).reshape(
        -1, 3
    )
    inside, clearance_m = view.clearance_m(points)
    seen = inside & ~(clearance_m < 0) & (view.sensor.depth.to_optical(points)[:, 2] < range_m)
    return seen.reshape(*x.shape, -1).sum(axis=2) >= _MIN_HEIGHTS_SEEN


def draw_layout(views: Sequence[View], coverage: Coverage, cell: Cell) -> Figure:
    figure = Figure((9, 9), dpi=110, layout="constrained")
    axes = figure.subplots()
    extent = coverage.low[0], coverage.high[0], coverage.low[1], coverage.high[1]
    axes.imshow(_floor_photo(views, coverage), origin="lower", extent=extent)
    tint = np.zeros((*coverage.counts.shape, 4))
    tint[coverage.free] = np.array([_BLIND, _ONE, _MORE])[np.minimum(coverage.counts[coverage.free], 2)]
    tint[coverage.obstacles] = _OBSTACLE
    axes.imshow(tint, origin="lower", extent=extent, interpolation="nearest")
    for view in views:
        axes.plot(*view.walk.midlines[:, PELVIS, :2].T, ".", color=_WALK, markersize=3)
        _draw_sensor(axes, view)
    for name, zone in (cell.exits | cell.zones).items():
        axes.plot(*zone.outline().T, color=_ZONE)
        x, y = zone.outline().mean(axis=0)
        axes.text(x, y, name, color=_ZONE, ha="center", parse_math=False)
    axes.set(xlabel="x (m)", ylabel="y (m)", xlim=extent[:2], ylim=extent[2:])
    axes.grid(color="grey", alpha=0.3)
    blind_m2, one_m2, more_m2 = coverage.areas_m2()
    handles = [
        Patch(color=_BLIND, label=f"blind: {blind_m2:.1f} m²"),
        Patch(color=_ONE, label=f"one sensor: {one_m2:.1f} m²"),
        Patch(color=_MORE, label=f"two or more: {more_m2:.1f} m²"),
        Patch(color=_OBSTACLE, label="walls, furniture"),
        Line2D([], [], color=_WALK, marker=".", linestyle="", label="the walk"),
    ]
    figure.legend(handles=handles, loc="outside lower center", ncols=len(handles), frameon=False)
    axes.set_title("Where a standing person is seen")
    return figure


def _floor_photo(views: Sequence[View], coverage: Coverage) -> Floats:
    """Pale grey, and white where no sensor sees the floor."""
    photos, seen = zip(
        *(from_above(view, coverage.low, coverage.high, _PHOTO_CELL_M) for view in views), strict=True
    )
    weights = np.array(seen)[..., None]
    darkness = ((1 - np.array(photos) / 255) * weights).sum(axis=0) / np.maximum(weights.sum(axis=0), 1)
    return 1 - 0.4 * darkness.mean(axis=2, keepdims=True).repeat(3, axis=2)


def _draw_sensor(axes: Axes, view: View) -> None:
    camera = view.sensor.view
    corners = np.array([[0.0, 0], [1, 0], [1, 1], [0, 1]]) * (
        camera.intrinsics.width,
        camera.intrinsics.height,
    )
    rays = camera.rays(corners)
    tips = camera.position + _WEDGE_M * rays / np.linalg.norm(rays, axis=1, keepdims=True)
    wedge = shapely.multipoints(np.vstack([camera.position, tips])[:, :2]).convex_hull
    axes.fill(*shapely.get_coordinates(wedge).T, color=_SENSOR, alpha=0.5)
    axes.plot(*camera.position[:2], "o", color=_SENSOR)
    label, box = (
        f"{view.sensor.name}, {camera.position[2]:.2f} m up",
        {"color": "white", "alpha": 0.85, "pad": 1},
    )
    axes.annotate(
        label,
        camera.position[:2].tolist(),
        (0, 8),
        textcoords="offset points",
        ha="center",
        bbox=box,
        parse_math=False,
    )
