"""Blurring the background where a person who keeps still could not be found."""

from collections.abc import Sequence

import cv2
import numpy as np

from action_annot.export.privacy import BLOCK_M, BOX_MARGIN_M
from action_annot.model.arrays import Floats, Image, Mask
from action_annot.model.camera import Sensor
from action_annot.model.frames import Frame
from action_annot.model.snapshot import Entity
from action_annot.perception.background import Backdrop, grid_rays, on_grid

RANGE_M = 5.5
_CELL_PX_AT_640 = 4
_SPECK = _MARGIN = np.ones((3, 3), np.uint8)


class FarField:
    """The part of one sensor's image whose background is far away, or has no depth."""

    def __init__(self, sensor: Sensor, backdrop: Backdrop) -> None:
        self._sensor, self._backdrop, lens = sensor, backdrop, sensor.view.intrinsics
        self._cell_px = max(_CELL_PX_AT_640 * lens.width / 640, 1)
        block_px = max(lens.fx * BLOCK_M / RANGE_M, 2)
        self._coarse = max(round(lens.width / block_px), 1), max(round(lens.height / block_px), 1)
        is_near = (backdrop.depth_mm > 0) & (backdrop.depth_mm <= 1000 * RANGE_M)
        is_far = 1 - self._covered(self._points(backdrop.depth_mm, is_near))
        self.is_far: Image = cv2.dilate(cv2.morphologyEx(is_far, cv2.MORPH_OPEN, _SPECK), _MARGIN)

    def blur(self, image: Image, frame: Frame, tracks: Sequence[Entity]) -> None:
        """The tracks that are in front of it stay sharp."""
        if not self.is_far.any():
            return
        depth_mm, size = on_grid(frame.depth_mm, self._sensor.depth.intrinsics), image.shape[1::-1]
        points = self._points(depth_mm, (depth_mm > 0) & (depth_mm < self._backdrop.limit_mm))
        is_tracked = np.zeros(len(points), bool)
        for track in tracks:
            is_tracked |= track.contains(points, BOX_MARGIN_M)
        is_front = cv2.dilate(self._covered(points[is_tracked]), _MARGIN)
        mask = cv2.resize(cv2.subtract(self.is_far, is_front), size, interpolation=cv2.INTER_NEAREST)
        coarse = cv2.resize(image, self._coarse, interpolation=cv2.INTER_AREA)
        cv2.copyTo(cv2.resize(coarse, size), mask, image)

    def _points(self, depth_mm: Image, chosen: Mask) -> Floats:
        camera = self._sensor.depth
        return camera.position + grid_rays(camera)[chosen] * (depth_mm[chosen, None] / 1000)

    def _covered(self, points: Floats) -> Image:
        """1 in the cells of the image that show some of these points (n, 3)."""
        lens = self._sensor.view.intrinsics
        pixels = self._sensor.view.project(points)
        columns, rows = ((pixels[lens.contains(pixels)] + 0.5) / self._cell_px).astype(int).T
        cells = np.zeros(np.ceil(np.array([lens.height, lens.width]) / self._cell_px).astype(int), np.uint8)
        cells[rows, columns] = 1
        return cv2.morphologyEx(cells, cv2.MORPH_CLOSE, _SPECK)
