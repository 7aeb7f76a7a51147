"""The stage that removes the background and the robots. The full cloud is never built."""

from collections.abc import Container

import numpy as np

from action_annot.model.arrays import Floats, Image
from action_annot.model.camera import Sensor
from action_annot.model.cell import Cell
from action_annot.model.frames import Foreground, FrameSet, Rig
from action_annot.model.kernel import kernel
from action_annot.perception.adaptation import AdaptiveLimit
from action_annot.perception.background import Background, grid_rays, grid_stride, pixel_areas
from action_annot.perception.robot_body import bodies_of, on_robots

# A pixel this far from its neighbours on both sides, as a share of its depth, floats between two surfaces.
_FLYING_STEP = 0.025
_BELOW_FLOOR_M = -0.3


class Segmenter:
    """It follows a changing cell, so frame sets must come in order."""

    def __init__(self, rig: Rig, background: Background, cell: Cell) -> None:
        self._sensors = rig.sensors
        self._bodies = bodies_of(cell.robots)
        self._rays = [grid_rays(sensor.depth).astype(np.float32) for sensor in rig.sensors]
        settings = cell.settings.background
        self._limits = [
            AdaptiveLimit(background[s.name], settings.min_margin_m, settings.max_range_m)
            for s in rig.sensors
        ]
        # A shiny floor mirrors people below itself.
        lowest = _BELOW_FLOOR_M if rig.floor_known else -np.inf
        everywhere = (-np.inf, -np.inf, lowest), (np.inf,) * 3
        self._bounds = np.array((cell.workspace.min, cell.workspace.max) if cell.workspace else everywhere)

    def step(self, frame_set: FrameSet, left_out: Container[str] = ()) -> Foreground:
        """A sensor that is `left_out` has moved, so what it sees is no change in the cell."""
        for sensor, limit in zip(self._sensors, self._limits, strict=True):
            if sensor.name in frame_set.frames and sensor.name not in left_out:
                stride = grid_stride(sensor.depth.intrinsics)
                limit.step(frame_set.frames[sensor.name].depth_mm, stride, frame_set.stamp_ns)
        rows = [self._rows(index, sensor, frame_set) for index, sensor in enumerate(self._sensors)]
        sensors = np.repeat(np.arange(len(rows), dtype=np.uint8), [len(part) for part in rows])
        points, areas, pixels = map(np.ascontiguousarray, np.split(np.concatenate(rows), [3, 4], axis=1))
        colours = {name: frame.colour for name, frame in frame_set.frames.items()}
        return Foreground(frame_set.stamp_ns, colours, points, areas[:, 0], sensors, pixels, frame_set.robots)

    def _rows(self, index: int, sensor: Sensor, frame_set: FrameSet) -> Floats:
        """For each foreground point (n, 6): its place, its area and its pixel."""
        if sensor.name not in frame_set.frames:
            return np.empty((0, 6), np.float32)
        lens, stride = sensor.depth.intrinsics, grid_stride(sensor.depth.intrinsics)
        rows = _nearer_than(
            frame_set.frames[sensor.name].depth_mm,
            self._limits[index].limit_mm,
            stride,
            self._rays[index],
            sensor.depth.position,
            pixel_areas(lens),
            self._bounds,
        )
        if frame_set.robots:
            rows = rows[~on_robots(self._bodies, frame_set.robots, rows[:, :3], sensor.depth.position)]
        rows[:, 4:] = sensor.view.project(rows[:, :3])
        return rows


@kernel()
def _floats_between(depth: float, one: float, other: float) -> bool:
    return min(abs(depth - one), abs(depth - other)) > _FLYING_STEP * depth


@kernel("f4[:, ::1](Array(u2, 2, 'C', readonly=True), u2[:, ::1], i8, f4[:, :, ::1], f8[:], f8, f8[:, ::1])")
def _nearer_than(
    depth_mm: Image,
    limit_mm: Image,
    stride: int,
    rays: Floats,
    origin: Floats,
    solid_angle: float,
    bounds: Floats,
) -> Floats:
    rows = np.empty((limit_mm.size, 6), np.float32)
    count = 0
    for row in range(1, limit_mm.shape[0] - 1):
        for column in range(1, limit_mm.shape[1] - 1):
            v, u = row * stride, column * stride
            if not 0 < depth_mm[v, u] < limit_mm[row, column]:
                continue
            depth = float(depth_mm[v, u])
            if _floats_between(depth, depth_mm[v, u - 1], depth_mm[v, u + 1]) or _floats_between(
                depth, depth_mm[v - 1, u], depth_mm[v + 1, u]
            ):
                continue
            inside = True
            for axis in range(3):
                rows[count, axis] = origin[axis] + rays[row, column, axis] * depth / 1000
                inside &= bounds[0, axis] <= rows[count, axis] <= bounds[1, axis]
            rows[count, 3] = solid_angle * (depth / 1000) ** 2
            count += inside
    return rows[:count]
