"""The camera model. Optical frames follow ROS: x right, y down, z forward."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, Self

import cv2
import numpy as np

from action_annot.model.arrays import Floats, Mask

_UNDISTORT_UNTIL = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 40, 1e-3)


@dataclass(frozen=True)
class Intrinsics:
    """A lens, in pixels. `distortion` is in OpenCV's order; `fisheye` is ROS's `equidistant`."""

    width: int
    height: int
    fx: float
    fy: float
    cx: float
    cy: float
    distortion: tuple[float, ...] = ()
    fisheye: bool = False

    @property
    def plausible(self) -> bool:
        """False for the zeros and NaNs of an uncalibrated driver."""
        focal_ok = all(0.1 * self.width < focal < 20 * self.width for focal in (self.fx, self.fy))
        centre_ok = 0 < self.cx < self.width and 0 < self.cy < self.height
        return focal_ok and centre_ok and bool(np.isfinite(self.distortion).all())

    @property
    def ros_model(self) -> str:
        """The distortion model's name in a CameraInfo."""
        if self.fisheye:
            return "equidistant"
        return "plumb_bob" if len(self.distortion) <= 5 else "rational_polynomial"

    @property
    def matrix(self) -> Floats:
        """K (3, 3)."""
        return np.array([[self.fx, 0, self.cx], [0, self.fy, self.cy], [0, 0, 1]], np.float64)

    @property
    def corners(self) -> Floats:
        """The pixels (4, 2) at the image's corners."""
        return np.array([[0.0, 0], [1, 0], [1, 1], [0, 1]]) * (self.width, self.height)

    def resized(self, width: int, height: int) -> Self:
        """The same lens behind an image scaled to another size."""
        if (width, height) == (self.width, self.height):
            return self
        x, y = width / self.width, height / self.height
        cx, cy = (self.cx + 0.5) * x - 0.5, (self.cy + 0.5) * y - 0.5
        return replace(self, width=width, height=height, fx=self.fx * x, fy=self.fy * y, cx=cx, cy=cy)

    def rays(self, pixels: Floats) -> Floats:
        """Pixels (n, 2) to rays (n, 3) with z = 1, so that ray * depth is the point."""
        pixels = np.asarray(pixels, np.float64)
        rays = np.ones((len(pixels), 3))
        if not self._distorts or not len(pixels):
            rays[:, :2] = (pixels - (self.cx, self.cy)) / (self.fx, self.fy)
        elif self.fisheye:
            rays[:, :2] = cv2.fisheye.undistortPoints(pixels[:, None], *self._opencv)[:, 0]
        else:
            same = np.eye(3)
            flat = cv2.undistortPointsIter(pixels[:, None], *self._opencv, same, same, _UNDISTORT_UNTIL)
            rays[:, :2] = flat[:, 0]
        return rays

    def project(self, points: Floats) -> Floats:
        """Optical-frame points (n, 3) to pixels (n, 2); NaN for points behind the lens."""
        flat: Floats = points[:, :2] / np.where(points[:, 2:] > 1e-3, points[:, 2:], np.nan)
        if self._distorts:
            flat = self._distort(flat)
        return flat * (self.fx, self.fy) + (self.cx, self.cy)

    def contains(self, pixels: Floats) -> Mask:
        """Which of the pixels (n, 2) lie in the image."""
        u, v = pixels.T
        return (u >= -0.5) & (v >= -0.5) & (u < self.width - 0.5) & (v < self.height - 0.5)

    def _distort(self, flat: Floats) -> Floats:
        # Written out because cv2.projectPoints always computes a Jacobian, at many times the cost.
        # Beyond the image's corners the polynomial folds back, so its value at the corner is held.
        r2 = (flat**2).sum(axis=1)
        held = np.minimum(r2, self._corner_r2)
        if self.fisheye:
            radius = np.sqrt(np.maximum(held, 1e-12))
            angle = np.arctan(radius)
            bent = angle * np.polyval([*self._opencv[1][::-1], 1], angle**2)
            return flat * (bent / radius)[:, None]
        k1, k2, p1, p2, k3, k4, k5, k6 = self._opencv[1]
        radial = np.polyval([k3, k2, k1, 1], held) / np.polyval([k6, k5, k4, 1], held)
        x, y = flat.T
        shift = [2 * p1 * x * y + p2 * (r2 + 2 * x * x), p1 * (r2 + 2 * y * y) + 2 * p2 * x * y]
        return flat * radial[:, None] + np.stack(shift, axis=1)

    @cached_property
    def _distorts(self) -> bool:
        return self.fisheye or any(self.distortion)

    @cached_property
    def _opencv(self) -> tuple[Any, Any]:
        return self.matrix, np.array([*self.distortion, *[0.0] * 8][: 4 if self.fisheye else 8], np.float64)

    @cached_property
    def _corner_r2(self) -> float:
        return float((self.rays(self.corners)[:, :2] ** 2).sum(axis=1).max())


@dataclass(frozen=True, eq=False)
class Camera:
    """A lens in the world. `pose` (4, 4) takes optical-frame points to the world frame."""

    intrinsics: Intrinsics
    pose: Floats

    @property
    def position(self) -> Floats:
        return self.pose[:3, 3]

    def to_optical(self, points: Floats) -> Floats:
        """World points (n, 3) in the optical frame."""
        return (points - self.position) @ self.pose[:3, :3]

    def project(self, points: Floats) -> Floats:
        """World points (n, 3) to pixels (n, 2); NaN for points behind the camera."""
        return self.intrinsics.project(self.to_optical(points))

    def rays(self, pixels: Floats) -> Floats:
        """Pixels (n, 2) to world directions (n, 3), scaled so that position + ray * depth is the point."""
        return self.intrinsics.rays(pixels) @ self.pose[:3, :3].T

    def moved(self, transform: Floats) -> Self:
        """The camera after a (4, 4) change of world frame."""
        return replace(self, pose=transform @ self.pose)

    def to_json(self) -> dict[str, Any]:
        return {"intrinsics": asdict(self.intrinsics), "pose": self.pose.tolist()}

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> Self:
        lens = record["intrinsics"] | {"distortion": tuple(record["intrinsics"]["distortion"])}
        return cls(Intrinsics(**lens), np.array(record["pose"]))


@dataclass(frozen=True, eq=False)
class Sensor:
    """One RGB-D device. Its two cameras may differ in lens, resolution and pose."""

    name: str
    depth: Camera
    colour: Camera | None

    @property
    def view(self) -> Camera:
        """The camera whose pixels 2D boxes and joints are given in."""
        return self.colour or self.depth

    def moved(self, transform: Floats) -> Self:
        """The sensor after a (4, 4) change of world frame."""
        colour = self.colour and self.colour.moved(transform)
        return replace(self, depth=self.depth.moved(transform), colour=colour)

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "depth": self.depth.to_json(),
            "color": self.colour and self.colour.to_json(),
        }

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> Self:
        colour = record["color"] and Camera.from_json(record["color"])
        return cls(record["name"], Camera.from_json(record["depth"]), colour)
