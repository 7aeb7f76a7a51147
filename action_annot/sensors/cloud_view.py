"""A point cloud as the depth and colour images that it was made from. Later stages know only images."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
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


@dataclass(frozen=True)
class CloudView:
    """`mount` (4, 4) is the optical frame's pose in the cloud's frame.

    If `is_organised`, its rows and columns are the image's. If `is_on_pixels`, each point is one pixel's.
    """

    lens: Intrinsics
    mount: tuple[tuple[float, ...], ...]
    is_organised: bool
    is_on_pixels: bool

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
        if self._view.is_organised:
            return millimetres(self._optical(2))
        return (self._nearest >> _INDEX_BITS).astype(np.uint16) * (self._nearest != _NO_POINT)

    def colour(self) -> Image:
        colours = cloud_colours(self._cloud)
        if self._view.is_organised:
            return colours
        return np.append(colours, np.uint32(0)).take(self._nearest.astype(np.uint32), mode="clip")

    def _optical(self, axis: int) -> Floats:
        """One coordinate of each point, in the optical frame."""
        mount = np.array(self._view.mount, np.float32)
        with np.errstate(all="ignore"):
            terms = zip(cloud_axes(self._cloud), mount[:3, 3], mount[:3, axis], strict=True)
            return np.asarray(sum((values - origin) * share for values, origin, share in terms if share))

    @cached_property
    def _nearest(self) -> Ints:
        """For each pixel, its nearest point: the millimetres in the high bits, and the index in the low."""
        lens = self._view.lens
        points = np.array([self._optical(axis).ravel() for axis in range(3)]).T
        depth_mm = millimetres(points[:, 2])
        with np.errstate(all="ignore"):
            pixels = lens.project(points)
        seen = np.flatnonzero(lens.contains(pixels) & (depth_mm > 0))
        u, v = (np.rint(axis[seen]).astype(np.int64) for axis in pixels.T)
        nearest = np.full(lens.height * lens.width, _NO_POINT)
        np.minimum.at(nearest, v * lens.width + u, depth_mm[seen].astype(np.int64) << _INDEX_BITS | seen)
        image = nearest.reshape(lens.height, lens.width)
        return image if self._view.is_on_pixels else _without_pinholes(image)


def _without_pinholes(nearest: Ints) -> Ints:
    """A pixel that no point fell on takes the nearest of those around it, if they surround it."""
    is_hit = nearest != _NO_POINT
    neighbours = cv2.boxFilter(is_hit.astype(np.uint8), -1, (3, 3), normalize=False)
    rows, columns = np.nonzero(~is_hit & (neighbours >= _MIN_NEIGHBOURS))
    padded = np.pad(nearest, 1, constant_values=_NO_POINT)
    nearest[rows, columns] = np.min([padded[rows + v, columns + u] for v, u in np.ndindex(3, 3)], axis=0)
    return nearest
