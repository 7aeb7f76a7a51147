"""A point cloud as the depth and colour images that it was made from. Later stages know only images."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from operator import add
from typing import Any

import cv2
import numpy as np

from action_annot.model.arrays import Floats, Image, Ints
from action_annot.model.camera import Intrinsics
from action_annot.model.errors import MessageError
from action_annot.wire.clouds import cloud_axes, cloud_colours
from action_annot.wire.images import millimetres

_NO_POINT = np.iinfo(np.int64).max
_INDEX_BITS = 32
_MIN_NEIGHBOURS = 4
_MAX_RINGS = 4
_OTHER_SURFACE = 0.9


@dataclass(frozen=True)
class CloudView:
    """`mount` (4, 4) is the optical frame's pose in the cloud's frame.

    If `is_organised`, its rows and columns are the image's. Each point covers a patch `spacing_m` wide;
    that is 0 if each is one pixel's.
    """

    lens: Intrinsics
    mount: tuple[tuple[float, ...], ...]
    is_organised: bool
    spacing_m: float = 0

    @property
    def is_on_pixels(self) -> bool:
        return not self.spacing_m

    def images(self, cloud: Any) -> tuple["LazyImage", "LazyImage"]:
        """Depth and colour."""
        raster = _Raster(self, cloud)
        image = partial(LazyImage, self.lens.width, self.lens.height)
        return image("16UC1", 2, raster.depth), image("bgra8", 4, raster.colour)


@dataclass
class LazyImage:
    """Stands for a sensor_msgs/Image, whose pixels are made on demand. Those of a damaged cloud are empty."""

    width: int
    height: int
    encoding: str
    pixel_bytes: int
    make: Callable[[], Image]
    is_bigendian = 0

    @property
    def step(self) -> int:
        return self.width * self.pixel_bytes

    @cached_property
    def data(self) -> Image:
        with suppress(MessageError):
            if (pixels := self.make()).shape == (self.height, self.width):
                return pixels.reshape(-1).view(np.uint8)
        return np.empty(0, np.uint8)


class _Raster:
    def __init__(self, view: CloudView, cloud: Any) -> None:
        self._view, self._cloud = view, cloud

    def depth(self) -> Image:
        return millimetres(self._optical(2)) if self._view.is_organised else self._drawn[0]

    def colour(self) -> Image:
        colours = cloud_colours(self._cloud)
        return colours if self._view.is_organised else np.append(colours, np.uint32(0)).take(self._drawn[1])

    def _optical(self, axis: int) -> Floats:
        """One coordinate of each point, in the optical frame."""
        mount = np.array(self._view.mount, np.float32)
        with np.errstate(all="ignore"):
            terms = zip(cloud_axes(self._cloud), mount[:3, 3], mount[:3, axis], strict=True)
            return reduce(add, ((values - origin) * share for values, origin, share in terms if share))

    @cached_property
    def _drawn(self) -> tuple[Image, Ints]:
        """For each pixel, the millimetres and the index of its nearest point; 0 and -1 without one."""
        from action_annot.sensors.z_buffer import draw_points  # It loads the compiler.

        lens, axes = self._view.lens, cloud_axes(self._cloud)
        projection = lens.matrix @ np.linalg.inv(self._view.mount)[:3]
        if any(lens.distortion):
            points = np.array([self._optical(axis).ravel() for axis in range(3)]).T
            with np.errstate(all="ignore"):
                axes = [one[None] for one in (*lens.project(points).T * points[:, 2], points[:, 2])]
            projection = np.eye(3, 4)
        depth_mm = np.zeros((lens.height, lens.width), np.uint16)
        indexes = np.full(depth_mm.shape, -1, np.int32)
        x, y, z = (np.require(axis, np.float32, "A") for axis in axes)
        draw_points(x, y, z, projection, depth_mm, indexes)
        if self._view.is_on_pixels:
            return depth_mm, indexes
        # With the depth in the high bits, the lesser of two is the nearer point.
        nearest = np.where(depth_mm > 0, depth_mm.astype(np.int64) << _INDEX_BITS | indexes, _NO_POINT)
        radius_mm = 1000 * self._view.spacing_m / 2
        nearest = _without_pinholes(_widened(nearest, radius_mm * lens.fx))
        return (nearest >> _INDEX_BITS).astype(np.uint16) * (nearest != _NO_POINT), nearest.astype(np.int32)


def _widened(nearest: Ints, reach_px_mm: float) -> Ints:
    """A near point of a thinned cloud covers several pixels: as far as the reach over its depth."""
    for ring in range(1, _MAX_RINGS + 1):
        if not (is_wide := (nearest >> _INDEX_BITS) * (ring - 0.5) < reach_px_mm).any():
            break
        around = _nearest_around(np.where(is_wide, nearest, _NO_POINT))
        # Not over its own surface, or a slope would come nearer.
        is_before = (around >> _INDEX_BITS) < _OTHER_SURFACE * (nearest >> _INDEX_BITS)
        nearest = np.where(is_before, around, nearest)
    return nearest


def _without_pinholes(nearest: Ints) -> Ints:
    """A pixel that no point fell on takes the nearest of those around it, if they surround it."""
    is_hit = nearest != _NO_POINT
    neighbours = cv2.boxFilter(is_hit.astype(np.uint8), -1, (3, 3), normalize=False)
    return np.where(~is_hit & (neighbours >= _MIN_NEIGHBOURS), _nearest_around(nearest), nearest)


def _nearest_around(keys: Ints) -> Ints:
    padded = np.pad(keys, 1, constant_values=_NO_POINT)
    across = np.minimum(np.minimum(padded[:, :-2], padded[:, 1:-1]), padded[:, 2:])
    return np.minimum(np.minimum(across[:-2], across[1:-1]), across[2:])
