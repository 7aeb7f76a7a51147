"""Boxes that a person has corrected on key frames."""

from collections import defaultdict
from collections.abc import Iterator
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
    """A correction is interpolated between key frames that are near in time, and fades out beyond them."""

    def __init__(self) -> None:
        self._shifts: dict[int, dict[str | None, dict[int, Floats]]] = defaultdict(lambda: defaultdict(dict))

    def __contains__(self, origin: int) -> bool:
        return origin in self._shifts

    def __iter__(self) -> Iterator[tuple[int, int]]:
        """The origin and the stamp of each."""
        return (
            (origin, stamp_ns)
            for origin, own in self._shifts.items()
            for keys in own.values()
            for stamp_ns in keys
        )

    def add(self, stamp_ns: int, automatic: Entity, sensor: str | None, box: Floats, rig: Rig) -> None:
        given = np.array(self._in_world(stamp_ns, automatic, rig).boxes[sensor]) if sensor else automatic.box
        self._shifts[automatic.id][sensor][stamp_ns] = box - given

    def corrected(self, stamp_ns: int, automatic: Entity, rig: Rig) -> Entity:
        entity = self._in_world(stamp_ns, automatic, rig)
        for sensor in rig.sensors:
            if (
                shift := self._shift(stamp_ns, entity.id, sensor.name)
            ) is not None and sensor.name in entity.boxes:
                box = _in_image(entity.boxes[sensor.name] + shift, sensor.view)
                entity = replace(entity, boxes=entity.boxes | {sensor.name: box}, source=BY_PERSON)
        boxes = {name: box for name, box in entity.boxes.items() if box[0] < box[2] and box[1] < box[3]}
        return replace(entity, boxes=boxes)

    def _in_world(self, stamp_ns: int, entity: Entity, rig: Rig) -> Entity:
        """Its boxes in the images follow the one in the world."""
        if (shift := self._shift(stamp_ns, entity.id, None)) is None:
            return entity
        center, size = entity.center + shift[:3], np.maximum(entity.size + shift[3:], _MIN_EDGE_M)
        boxes = dict(entity.boxes)
        for sensor in (sensor for sensor in rig.sensors if sensor.name in boxes):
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

    def _shift(self, stamp_ns: int, origin: int, sensor: str | None) -> Floats | None:
        keys = self._shifts.get(origin, {}).get(sensor, {})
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
