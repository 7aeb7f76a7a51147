"""What one sensor shows of the room and the walker, before it has a place."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.spatial.transform import Rotation

from action_annot.annotation.prefetch import prefetched
from action_annot.annotation.scenes import sampler
from action_annot.calibration.walk import Walk, find_midlines
from action_annot.model.arrays import NS_PER_S, Floats, Image, Mask
from action_annot.model.camera import Sensor
from action_annot.model.cell import Cell
from action_annot.model.errors import CalibrationError
from action_annot.model.frames import Frame, FrameSet, Rig
from action_annot.model.series import spread
from action_annot.model.settings import Settings
from action_annot.model.transforms import rigid
from action_annot.perception.background import Backdrop, grid_cells, learn_backdrop, on_grid
from action_annot.perception.knock import count_before_knock
from action_annot.perception.patches import Patches
from action_annot.perception.pose_network import PoseNetwork
from action_annot.perception.segmentation import Segmenter
from action_annot.sensors.decoding import Decoder
from action_annot.sensors.recording import Recording

_MOMENTS_PER_S = 2.5
_MAX_MOMENTS = 450
_MIN_SIGHTINGS = 3
_PICTURES = 5
_SAME_SURFACE_MM, _SAME_SURFACE_MM_PER_M2 = 50, 8
_TRIAL_FRAMES = 12
_ENOUGH_IN_TRIAL = 4
# Upright, upside down, and on either side.
_ROLLS = [rigid((0, 0, 0), Rotation.from_euler("x", roll, degrees=True)) for roll in (0, 180, 90, -90)]


@dataclass(frozen=True, eq=False)
class View:
    """`depth_mm` is the empty room on the grid, and `picture` the same in colour.

    `delay_s` has been added to the walk's times, to bring them onto the other sensors' clock.
    """

    sensor: Sensor
    depth_mm: Floats
    picture: Image | None
    walk: Walk
    delay_s: float = 0

    @cached_property
    def patches(self) -> Patches:
        return Patches.of(self.sensor.depth, self.depth_mm)

    def moved(self, transform: Floats, delay_s: float = 0) -> Self:
        sensor, walk = self.sensor.moved(transform), self.walk.moved(transform, delay_s)
        return replace(self, sensor=sensor, walk=walk, delay_s=self.delay_s + delay_s)

    def clearance_m(self, points: Floats) -> tuple[Mask, Floats]:
        """Which points (n, 3) are in the image, and how far behind each the room lies; NaN if unknown."""
        camera = self.sensor.depth
        inside, rows, columns = grid_cells(camera, points)
        room_m = self.depth_mm[rows, columns] / 1000
        return inside, np.where(inside & (room_m > 0), room_m - camera.to_optical(points)[:, 2], np.nan)


def take_view(recording: Recording, sensor: Sensor, settings: Settings, network: PoseNetwork) -> View:
    """`sensor` is taken to be level. A refusal gives cause and remedy, without the sensor's name."""
    frames = list(sampler(recording)(sensor, settings.background.samples))
    if not frames:
        raise CalibrationError("none of its depth images can be read. Check its driver, and record again")
    grids = [on_grid(frame.depth_mm, sensor.depth.intrinsics) for frame in frames]
    if count_before_knock(sensor.depth, grids, settings.background) < len(grids):
        raise CalibrationError("it moved during the recording. Fasten it, and record again")
    backdrop, cell = learn_backdrop(grids, settings.background), Cell(settings=settings)
    pictures = [frames[index].colour() for index in spread(len(frames), _PICTURES)]
    known = [picture for picture in pictures if picture is not None]
    sensor = _upright(
        sensor, backdrop, [frames[i] for i in spread(len(frames), _TRIAL_FRAMES)], cell, network
    )

    segmenter, room = Segmenter(Rig((sensor,), False), {sensor.name: backdrop}, cell), _Mean(backdrop)
    sightings = []
    for frame_set in _moments(recording, sensor):
        room.add(on_grid(frame_set.frames[sensor.name].depth_mm, sensor.depth.intrinsics))
        midlines = find_midlines(sensor, segmenter.step(frame_set), network)
        sightings += [(frame_set.stamp_ns / NS_PER_S, midline) for midline in midlines]
    if len(sightings) < _MIN_SIGHTINGS:
        raise CalibrationError("it sees nobody walk. Walk through its view, 1.5 to 5 m away")
    picture = np.sort(known, axis=0)[len(known) // 2] if known else None
    return View(sensor, room.depth_mm(), picture, Walk.of(sightings))


def _moments(recording: Recording, sensor: Sensor) -> Iterator[FrameSet]:
    topic = next(source.depth.topic for source in recording.sources if source.name == sensor.name)
    duration_s = np.ptp(recording.times[topic].logs_ns) / NS_PER_S
    count = min(round(_MOMENTS_PER_S * duration_s) + 1, _MAX_MOMENTS)
    frame_sets = prefetched(Decoder([sensor]).decode, recording.samples(sensor.name, count))
    return (frame_set for frame_set in frame_sets if frame_set.frames)


def _upright(
    sensor: Sensor, backdrop: Backdrop, frames: list[Frame], cell: Cell, network: PoseNetwork
) -> Sensor:
    """The sensor, rolled so that the network finds people in its images."""
    found = []
    for roll in _ROLLS:
        rolled, sightings = sensor.moved(roll), list[tuple[float, Floats]]()
        segmenter = Segmenter(Rig((rolled,), False), {sensor.name: backdrop}, cell)
        for frame in frames:
            foreground = segmenter.step(FrameSet(0, {sensor.name: frame}))
            sightings += [(0, midline) for midline in find_midlines(rolled, foreground, network)]
            if len(sightings) >= _ENOUGH_IN_TRIAL:
                break
        found.append(sightings)
        if len(sightings) >= _ENOUGH_IN_TRIAL:
            break
    best = max(range(len(found)), key=lambda index: len(found[index]))
    if not found[best]:
        return sensor
    turn = Rotation.align_vectors([(0, 0, 1)], [Walk.of(found[best]).up])[0]
    return sensor.moved(rigid((0, 0, 0), turn) @ _ROLLS[best])


class _Mean:
    """Of the readings that are the background. Unlike their median, it is finer than the depth's steps."""

    def __init__(self, backdrop: Backdrop) -> None:
        self._middle_mm = backdrop.depth_mm.astype(float)
        self._margin_mm = _SAME_SURFACE_MM + _SAME_SURFACE_MM_PER_M2 * (self._middle_mm / 1000) ** 2
        self._nearness, self._counts = np.zeros((2, *backdrop.depth_mm.shape))

    def add(self, depth_mm: Image) -> None:
        same = (depth_mm > 0) & (np.abs(depth_mm - self._middle_mm) < self._margin_mm)
        self._nearness += same / np.maximum(depth_mm, 1)
        self._counts += same

    def depth_mm(self) -> Floats:
        return self._counts / np.maximum(self._nearness, 1e-12)
