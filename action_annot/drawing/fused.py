"""All sensors' points as one coloured cloud, and that cloud as a picture from any viewpoint."""

from dataclasses import dataclass
from math import ceil
from typing import Self

import cv2
import numpy as np

from action_annot.drawing.clouds import GREY, colours_at
from action_annot.model.arrays import Floats, Image, Ints, Mask
from action_annot.model.camera import Camera, Sensor
from action_annot.model.frames import Frame, FrameSet, Rig
from action_annot.perception.background import Backdrop, Background, grid_points, grid_rays, on_grid

_MAX_BACKGROUND_POINTS = 110_000
_BACKGROUND_BRIGHTNESS = 0.7
_NORMAL_BLUR_PX = 9
_NEAREST_M = 0.1
_NOTHING = np.iinfo(np.int64).max


@dataclass(frozen=True, eq=False)
class FusedCloud:
    """`points` (n, 3), and RGB `colours` (n, 3). `normals` (n, 3) are 0 for the foreground."""

    points: Floats
    colours: Image
    normals: Floats

    @classmethod
    def joined(cls, clouds: list[Self]) -> Self:
        nothing = cls(np.empty((0, 3), np.float32), np.empty((0, 3), np.uint8), np.empty((0, 3), np.float32))
        return cls(
            *map(np.concatenate, zip(*(vars(one).values() for one in (nothing, *clouds)), strict=True))
        )

    def nearest_by_pixel(self, camera: Camera) -> tuple[Ints, Floats]:
        """For an undistorted camera: the index (height, width) of the point seen, or -1, and its depth.

        Background that faces away is left out, so that one can look into a room from outside.
        """
        lens, position = camera.intrinsics, camera.position.astype(np.float32)
        ways = self.points - position
        x, y, z = camera.pose[:3, :3].T.astype(np.float32) @ ways.T
        seen = (z > _NEAREST_M) & (np.einsum("ij,ij->i", ways, self.normals) <= 0)
        z = np.maximum(z, _NEAREST_M)
        columns, rows = x / z * lens.fx + (lens.cx + 0.5), y / z * lens.fy + (lens.cy + 0.5)
        chosen = np.flatnonzero(
            seen & (columns >= 0) & (columns < lens.width) & (rows >= 0) & (rows < lens.height)
        )
        # Positive floats sort as their bits do, so one minimum finds both the depth and the point.
        best = np.full((lens.height, lens.width), _NOTHING)
        pixels = rows[chosen].astype(int) * lens.width + columns[chosen].astype(int)
        np.minimum.at(best.ravel(), pixels, z[chosen].view(np.int32).astype(np.int64) << 32 | chosen)
        depths = (best >> 32).astype(np.int32).view(np.float32)
        return np.where(best == _NOTHING, -1, best & 0xFFFFFFFF), np.where(best == _NOTHING, np.inf, depths)


class Fuser:
    """The background is dimmed, and thinned if there is much of it."""

    def __init__(self, rig: Rig, background: Background) -> None:
        self._rig, self._background = rig, background
        self._normals = {s.name: _normals(s.depth, background[s.name]) for s in rig.sensors}
        stride = ceil(sum(one.depth_mm.size for one in background.values()) / _MAX_BACKGROUND_POINTS)
        self._kept = {
            name: np.indices(one.depth_mm.shape).sum(axis=0) % stride == 0 for name, one in background.items()
        }
        self._rays = {
            s.name: grid_rays(s.depth).reshape(-1, 3).astype(np.float32) / 1000 for s in rig.sensors
        }

    def clouds(self, frame_set: FrameSet) -> dict[str, FusedCloud]:
        """By sensor."""
        frames = frame_set.frames
        return {s.name: self._cloud(s, frames[s.name]) for s in self._rig.sensors if s.name in frames}

    def _cloud(self, sensor: Sensor, frame: Frame) -> FusedCloud:
        depth_mm = on_grid(frame.depth_mm, sensor.depth.intrinsics)
        is_front: Mask = depth_mm < self._background[sensor.name].limit_mm
        chosen = np.flatnonzero((depth_mm > 0) & (is_front | self._kept[sensor.name]))
        points = self._rays[sensor.name].take(chosen, axis=0) * depth_mm.take(chosen)[:, None]
        points += sensor.depth.position.astype(np.float32)
        is_back = ~is_front.take(chosen)[:, None]
        colours = _colours(points, sensor.view, frame.colour())
        colours = (
            np.where(is_back, cv2.convertScaleAbs(colours, alpha=_BACKGROUND_BRIGHTNESS), colours)
            if len(chosen)
            else colours
        )
        return FusedCloud(points, colours, self._normals[sensor.name].take(chosen, axis=0) * is_back)


def _colours(points: Floats, camera: Camera, image: Image | None) -> Image:
    if image is None:
        return np.full((len(points), 3), GREY, np.uint8)
    return colours_at(image, camera.intrinsics, camera.project(points))[:, ::-1].copy()


def _normals(camera: Camera, backdrop: Backdrop) -> Floats:
    """(pixels, 3), towards the sensor, of any length."""
    points = grid_points(camera, backdrop.depth_mm).astype(np.float32)
    normals = np.nan_to_num(np.cross(*np.gradient(points, axis=(0, 1))))
    normals /= np.linalg.norm(normals, axis=2, keepdims=True) + 1e-12
    return cv2.blur(normals, (_NORMAL_BLUR_PX, _NORMAL_BLUR_PX)).reshape(-1, 3).astype(np.float32)
