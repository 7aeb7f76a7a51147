"""Boxes that a person has corrected on key frames."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from action_annot.model.arrays import NS_PER_S, Floats
from action_annot.model.camera import Camera
from action_annot.model.frames import Rig
from action_annot.model.labels import BY_PERSON
from action_annot.model.snapshot import Entity, PixelBox, corners_of

_FADE_S, _BRIDGED_S = 0.5, 5.0
_MIN_EDGE_M = 0.02


class KeyFrames:
    """Those of one track. `shifts` holds what is added to its box, by sensor or None, and by stamp.

    A correction is interpolated between key frames that are near in time, and fades out beyond them.
    """

    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        self.shifts: dict[str | None, dict[int, Floats]] = defaultdict(dict)

    def corrected(self, stamp_ns: int, automatic: Entity) -> Entity:
        entity = self.in_world(stamp_ns, automatic)
        for sensor in self._rig.sensors:
            if sensor.name in entity.boxes and (shift := self._shift(stamp_ns, sensor.name)) is not None:
                box = _in_image(entity.boxes[sensor.name] + shift, sensor.view)
                entity = replace(entity, boxes=entity.boxes | {sensor.name: box}, source=BY_PERSON)
        boxes = {name: box for name, box in entity.boxes.items() if box[0] < box[2] and box[1] < box[3]}
        return replace(entity, boxes=boxes)

    def in_world(self, stamp_ns: int, entity: Entity) -> Entity:
        """Its boxes in the images follow the one in the world."""
        if (shift := self._shift(stamp_ns, None)) is None:
            return entity
        center, size = entity.center + shift[:3], np.maximum(entity.size + shift[3:], _MIN_EDGE_M)
        boxes = dict(entity.boxes)
        for sensor in (sensor for sensor in self._rig.sensors if sensor.name in boxes):
            old, new = (
                sensor.view.project(corners_of(*box))
                for box in ((entity.center, entity.size), (center, size))
            )
            if np.isfinite([old, new]).all():
                shares = (np.reshape(boxes[sensor.name], (2, 2)) - old.min(axis=0)) / np.ptp(
                    old, axis=0
                ).clip(1)
                boxes[sensor.name] = _in_image(new.min(axis=0) + shares * np.ptp(new, axis=0), sensor.view)
        return replace(entity, center=center, size=size, boxes=boxes, source=BY_PERSON)

    def _shift(self, stamp_ns: int, sensor: str | None) -> Floats | None:
        keys = self.shifts.get(sensor, {})
        before = max((key for key in keys if key <= stamp_ns), default=None)
        after = min((key for key in keys if key > stamp_ns), default=None)
        if before is not None and after is not None and after - before <= _BRIDGED_S * NS_PER_S:
            return keys[before] + (stamp_ns - before) / (after - before) * (keys[after] - keys[before])
        for key in (before, after):
            if key is not None and (weight := 1 - abs(stamp_ns - key) / (_FADE_S * NS_PER_S)) > 0:
                return weight * keys[key]
        return None


def _in_image(corners: Floats, camera: Camera) -> PixelBox:
    limits = camera.intrinsics.width, camera.intrinsics.height
    left, top, right, bottom = (
        np.reshape(corners, (2, 2)).clip(0, limits).round().astype(int).ravel().tolist()
    )
    return left, top, right, bottom
