"""A virtual camera that circles a place in the cell."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from action_annot.model.arrays import Floats
from action_annot.model.camera import Camera, Intrinsics
from action_annot.model.transforms import look_at

_FOCAL_PER_SIDE = 1.25
_PITCH_LIMITS = 0.0, 1.56
_DISTANCE_LIMITS_M = 0.5, 100


@dataclass(frozen=True)
class Viewpoint:
    """`yaw` and `pitch` say where the eye is, as seen from the `target`."""

    target: tuple[float, float, float]
    distance_m: float
    yaw: float = -1.9
    pitch: float = 0.62

    @classmethod
    def around(cls, places: Floats) -> Self:
        """One that takes in all these places (n, 3)."""
        low, high = (places.min(axis=0), places.max(axis=0)) if len(places) else np.zeros((2, 3))
        x, y, _ = ((low + high) / 2).tolist()
        return cls((x, y, 0.6), max(1.15 * float(np.linalg.norm(high - low)), 5))

    def camera(self, width: int, height: int) -> Camera:
        way = np.array([np.cos(self.yaw), np.sin(self.yaw), np.tan(self.pitch)]) * np.cos(self.pitch)
        focal = _FOCAL_PER_SIDE * min(height, 0.75 * width)
        lens = Intrinsics(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)
        return Camera(lens, look_at(self.target + self.distance_m * way, self.target))

    def turned(self, yaw: float, pitch: float) -> Self:
        return replace(self, yaw=self.yaw + yaw, pitch=float(np.clip(self.pitch + pitch, *_PITCH_LIMITS)))

    def zoomed(self, factor: float) -> Self:
        return replace(self, distance_m=float(np.clip(self.distance_m / factor, *_DISTANCE_LIMITS_M)))

    def shifted(self, way: Floats) -> Self:
        return replace(self, target=tuple((self.target + way).tolist()))


def at_height(camera: Camera, pixel: Floats, height_m: float) -> Floats | None:
    """Where the ray of a pixel (2,) meets a level plane, if it does."""
    ray = camera.rays(pixel[None])[0]
    reach = (height_m - camera.position[2]) / ray[2] if ray[2] else 0
    return camera.position + reach * ray if 0 < reach < _DISTANCE_LIMITS_M[1] else None
