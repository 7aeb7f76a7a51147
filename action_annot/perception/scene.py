"""What must be known before the first frame set: where the sensors stand, and the empty cell."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice

import numpy as np

from action_annot.model.arrays import Image
from action_annot.model.camera import Sensor
from action_annot.model.cell import Cell
from action_annot.model.errors import BackgroundError
from action_annot.model.frames import Frame, Rig, RobotPoses
from action_annot.model.settings import BackgroundSettings
from action_annot.model.work_plane import WorkPlane
from action_annot.perception.background import Backdrop, Background, grid_rays, learn_backdrop, on_grid
from action_annot.perception.floor import stand_on_floor
from action_annot.perception.knock import count_before_knock
from action_annot.perception.pose_network import PoseNetwork
from action_annot.perception.robot_body import bodies_of
from action_annot.perception.robot_shadow import without_robots
from action_annot.perception.still_people import uncover_still_people
from action_annot.perception.work_planes import find_work_planes
from action_annot.sensors.placement import Placement

Sampler = Callable[[Sensor, int], Iterable[Frame]]
"""Gives up to so many of a sensor's frames, spread over time."""

# Spread over all sensors, since a person found by one is taken out of every background.
_SEARCHED_FRAMES = 6
# A silhouette is cheaper to search than a colour image, and fails more often.
_SILHOUETTE_TRIES = 4
_MAX_SHARE_BEHIND = 0.25
_MAX_SHARE_CHANGED = 0.6
_CHECKED_FRAMES = 3


@dataclass(frozen=True, eq=False)
class Scene:
    """`moved` names the sensors that the background does not fit."""

    rig: Rig
    background: Background
    notes: tuple[str, ...]
    moved: frozenset[str] = frozenset()

    @cached_property
    def planes(self) -> list[WorkPlane]:
        return find_work_planes(self.rig, self.background) if self.background else []


def learn_scene(placement: Placement, sample: Sampler, cell: Cell, network: PoseNetwork) -> Scene:
    settings = cell.settings.background
    poses: dict[str, list[RobotPoses]] = {}

    def learn(sensor: Sensor) -> Backdrop:
        samples, poses[sensor.name] = unmoved_samples(sensor, sample, settings)
        return learn_backdrop(samples, settings)

    scene = _grounded(placement, {sensor.name: learn(sensor) for sensor in placement.sensors})
    if cell.robots:
        bodies, rig = bodies_of(cell.robots), scene.rig
        background = {
            s.name: without_robots(scene.background[s.name], s.depth, bodies, poses[s.name], rig.floor_known)
            for s in rig.sensors
        }
        scene = replace(scene, background=background)
    if not settings.find_still_people:
        return scene
    count = max(_SEARCHED_FRAMES // len(placement.sensors), 1)
    counts = {sensor: count if sensor.colour else _SILHOUETTE_TRIES * count for sensor in scene.rig.sensors}
    frames = ((sensor, frame) for sensor in counts for frame in sample(sensor, counts[sensor]))
    return Scene(scene.rig, uncover_still_people(scene.rig, scene.background, frames, network), scene.notes)


def unmoved_samples(
    sensor: Sensor, sample: Sampler, settings: BackgroundSettings
) -> tuple[list[Image], list[RobotPoses]]:
    """Depth on the grid, with the robots' poses. If the sensor gets knocked, all are from before that."""

    def take(count: int, first: int) -> tuple[list[Image], list[RobotPoses]]:
        lens = sensor.depth.intrinsics
        taken = [(on_grid(f.depth_mm, lens), f.robots) for f in islice(sample(sensor, count), first)]
        return [grid for grid, _ in taken], [robots for _, robots in taken]

    grids, robots = take(settings.samples, settings.samples)
    if not grids:
        raise BackgroundError(f"{sensor.name} gave no depth image to learn its background from.")
    if (kept := count_before_knock(sensor.depth, grids, settings)) < len(grids):
        grids, robots = take(settings.samples * len(grids) // kept, settings.samples)
        kept = count_before_knock(sensor.depth, grids, settings)
    return grids[:kept], robots[:kept]


def reuse_background(placement: Placement, background: Background, sample: Sampler) -> Scene:
    """Refuses a background that is not of this cell, as these sensors see it now."""
    moved = []
    for sensor in placement.sensors:
        if sensor.name not in background:
            raise BackgroundError(
                f"The background is of {', '.join(background)}, and lacks {sensor.name}. Record the "
                "empty cell with every sensor."
            )
        fits = [_fits(background[sensor.name], sensor, frame) for frame in sample(sensor, _CHECKED_FRAMES)]
        if fits and not any(fits):
            moved.append(sensor.name)
        is_resized = background[sensor.name].depth_mm.shape != grid_rays(sensor.depth).shape[:2]
        if is_resized or 2 * len(moved) > len(placement.sensors):
            raise BackgroundError(
                f"The background does not match what {sensor.name} sees: its pose or resolution, or the "
                "cell, has changed. Record the empty cell again."
            )
    scene = _grounded(placement, {sensor.name: background[sensor.name] for sensor in placement.sensors})
    return replace(scene, moved=frozenset(moved))


def _fits(backdrop: Backdrop, sensor: Sensor, frame: Frame) -> bool:
    depth_mm = on_grid(frame.depth_mm, sensor.depth.intrinsics).astype(int)
    if depth_mm.shape != backdrop.depth_mm.shape:
        return False
    both = (depth_mm > 0) & (backdrop.depth_mm > 0)
    beyond_mm, margin_mm = (
        (depth_mm - backdrop.depth_mm)[both],
        (backdrop.depth_mm.astype(int) - backdrop.limit_mm)[both],
    )
    behind, changed = np.sum(beyond_mm > margin_mm), np.sum(np.abs(beyond_mm) > margin_mm)
    return bool(behind <= _MAX_SHARE_BEHIND * both.sum() and changed <= _MAX_SHARE_CHANGED * both.sum())


def _grounded(placement: Placement, background: Background) -> Scene:
    if placement.grounded:
        return Scene(Rig(placement.sensors), background, placement.notes)
    rig, note = stand_on_floor(placement.sensors, background)
    return Scene(rig, background, (*placement.notes, note))
