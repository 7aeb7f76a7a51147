"""Results drawn over the sensors' images. Images are BGR."""

from collections.abc import Sequence
from math import ceil, sqrt

import cv2
import numpy as np

from action_annot.drawing.colours import MIDDLE_RGB, Rgb, bone_rgb, class_rgb
from action_annot.drawing.lettering import lettered
from action_annot.model.arrays import Image
from action_annot.model.camera import Sensor
from action_annot.model.skeleton import BONES, joints_of
from action_annot.model.snapshot import Entity

_TILE_WIDTH_PX = 640
_FAR_MM = 8000
_TEXT_PX = 14


def picture_of(sensor: Sensor, colour: Image | None, depth_mm: Image | None = None) -> Image:
    """A fresh image of the sensor's view: its colour, its depth if it has no colour camera, or black."""
    if depth_mm is not None and not sensor.colour:
        grey = cv2.convertScaleAbs(depth_mm, alpha=255 / _FAR_MM)
        return cv2.cvtColor(np.where(grey > 0, 255 - grey, grey), cv2.COLOR_GRAY2BGR)
    lens = sensor.view.intrinsics
    return np.zeros((lens.height, lens.width, 3), np.uint8) if colour is None else colour.copy()


def draw_entities(image: Image, sensor: Sensor, entities: Sequence[Entity]) -> None:
    scale = max(image.shape[1] / _TILE_WIDTH_PX, 0.5)
    line_px = round(2 * scale)
    for entity in entities:
        if not (box := entity.boxes.get(sensor.name)):
            continue
        cv2.rectangle(image, box[:2], box[2:], class_rgb(entity.label)[::-1], line_px)
        pixels = sensor.view.project(joints_of(entity.skeleton)).clip(-1e4, 1e4)
        for parent, child in BONES:
            if np.isfinite(ends := pixels[[parent, child]]).all():
                rgb = bone_rgb(child)
                start, end = ends.round().astype(int).tolist()
                cv2.line(image, start, end, rgb[::-1], line_px, cv2.LINE_AA)
        _caption(image, entity.caption, box[:2], class_rgb(entity.label), scale)
    _caption(image, sensor.name, (0, 0), (0, 0, 0), scale)


def tiled(images: Sequence[Image]) -> Image:
    """In a grid about as wide as high, with even sides as video needs."""
    height = 2 * ceil(max(image.shape[0] / image.shape[1] for image in images) * _TILE_WIDTH_PX / 2)
    columns = ceil(sqrt(len(images)))
    grid = np.zeros((ceil(len(images) / columns) * height, columns * _TILE_WIDTH_PX, 3), np.uint8)
    for index, image in enumerate(images):
        size = _TILE_WIDTH_PX, round(image.shape[0] * _TILE_WIDTH_PX / image.shape[1])
        top, left = index // columns * height, index % columns * _TILE_WIDTH_PX
        grid[top : top + size[1], left : left + size[0]] = cv2.resize(
            image, size, interpolation=cv2.INTER_AREA
        )
    return grid


def _caption(image: Image, text: str, corner: tuple[int, int], rgb: Rgb, scale: float) -> None:
    """Above a corner, and inside the image."""
    plate = lettered(text, round(_TEXT_PX * scale), MIDDLE_RGB, rgb)[: image.shape[0], : image.shape[1], ::-1]
    height, width = plate.shape[:2]
    left = min(max(corner[0], 0), image.shape[1] - width)
    top = min(max(corner[1] - height, 0), image.shape[0] - height)
    image[top : top + height, left : left + width] = plate
