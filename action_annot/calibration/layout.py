"""The cell from above, with its sensors and its blind spots."""

from collections.abc import Sequence

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from action_annot.calibration.coverage import Coverage
from action_annot.calibration.floor_marks import from_above
from action_annot.calibration.view import View
from action_annot.calibration.walk import PELVIS
from action_annot.model.arrays import Floats
from action_annot.model.cell import Cell

_PHOTO_CELL_M = 0.02
_WEDGE_M = 0.7
_BLIND, _ONE, _MORE = (0.84, 0.15, 0.1, 0.65), (0.95, 0.75, 0.1, 0.5), (0.35, 0.7, 0.9, 0.3)
_OBSTACLE = 0.15, 0.15, 0.15, 1
_SENSOR, _WALK, _ZONE = "#0050a0", "#008060", "#8030b0"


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
    rays = camera.rays(camera.intrinsics.corners)
    tips = camera.position + _WEDGE_M * rays / np.linalg.norm(rays, axis=1, keepdims=True)
    wedge = shapely.multipoints(np.vstack([camera.position, tips])[:, :2]).convex_hull
    axes.fill(*shapely.get_coordinates(wedge).T, color=_SENSOR, alpha=0.5)
    axes.plot(*camera.position[:2], "o", color=_SENSOR)
    label = f"{view.sensor.name}, {camera.position[2]:.2f} m up"
    box = {"color": "white", "alpha": 0.85, "pad": 1}
    axes.annotate(
        label,
        camera.position[:2].tolist(),
        (0, 8),
        textcoords="offset points",
        ha="center",
        bbox=box,
        parse_math=False,
    )
