"""A target as a track: its box in the world, and in each sensor's image."""

import numpy as np

from action_annot.model.arrays import Floats, Ints
from action_annot.model.frames import Foreground, Rig
from action_annot.model.kernel import kernel
from action_annot.model.snapshot import PixelBox
from action_annot.model.tracks import Track
from action_annot.perception.target import Target

_MIN_BOX_AREA_M2 = 0.03
# What is lower than this differs too little from the floor to be foreground.
_FLOOR_GAP_M = 0.15


def track_of(target: Target, rig: Rig, foreground: Foreground, owners: Ints) -> Track:
    """`owners` (n,) holds the id of each foreground point."""
    low, high = target.piece.low.copy(), target.piece.high
    if rig.floor_known and low[2] < _FLOOR_GAP_M:
        low[2] = min(0, high[2])
    velocity, boxes = target.motion.velocity.copy(), _image_boxes(target, rig, foreground, owners)
    return Track(target.id, (low + high) / 2, high - low, velocity, boxes, target.evidence, target.name)


def _image_boxes(target: Target, rig: Rig, foreground: Foreground, owners: Ints) -> dict[str, PixelBox]:
    extents = _extents(
        foreground.pixels, foreground.areas, foreground.sensors, owners, target.id, len(rig.sensors)
    )
    boxes = {}
    for sensor, (*corners, area_m2) in zip(rig.sensors, extents.tolist(), strict=True):
        if area_m2 >= min(_MIN_BOX_AREA_M2, target.piece.area_m2 / 2):
            size = sensor.view.intrinsics.width, sensor.view.intrinsics.height
            left, top, right, bottom = np.clip(np.add(corners, (0, 0, 1, 1)), 0, size * 2).round()
            if left < right and top < bottom:
                boxes[sensor.name] = int(left), int(top), int(right), int(bottom)
    return boxes


@kernel("f8[:, ::1](f4[:, ::1], f4[::1], u1[::1], i8[::1], i8, i8)")
def _extents(pixels: Floats, areas: Floats, sensors: Ints, owners: Ints, owner: int, count: int) -> Floats:
    """For each sensor (count, 5): left, top, right and bottom of one owner's pixels, and their area."""
    extents = np.zeros((count, 5))
    extents[:, :2], extents[:, 2:4] = np.inf, -np.inf
    for index in range(len(owners)):
        if owners[index] == owner and np.isfinite(pixels[index, 0]):
            row = extents[sensors[index]]
            for axis in range(2):
                row[axis] = min(row[axis], pixels[index, axis])
                row[2 + axis] = max(row[2 + axis], pixels[index, axis])
            row[4] += areas[index]
    return extents
