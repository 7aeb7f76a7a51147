"""What the sensors saw at one moment."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from action_annot.model.arrays import Floats, Image, Ints, Mask
from action_annot.model.camera import Sensor

_MIN_SHARE_WITH_DEPTH = 0.02
_COVER_MM = 250
_MAX_STEP_SHARE = 0.08
_WELL_INSIDE = 0.4

LazyColour = Callable[[], Image | None]
"""Gives BGR (height, width, 3), or None. Most images are never looked at, so they are decoded on demand."""

RobotPoses = Mapping[str, Floats]
"""By name, the world poses (links, 4, 4) of each robot whose pose is known."""


@dataclass(frozen=True, eq=False)
class Rig:
    """The sensors of a cell. Without `floor_known`, heights above the floor are a guess."""

    sensors: tuple[Sensor, ...]
    floor_known: bool = True

    def has_in_view(self, place: Floats) -> bool:
        """Whether a place (3,) is well inside some sensor's image, hidden or not."""
        for camera in (sensor.depth for sensor in self.sensors):
            share = camera.project(place[None])[0] / (camera.intrinsics.width, camera.intrinsics.height)
            if (np.abs(share - 0.5) < _WELL_INSIDE).all():
                return True
        return False

    def to_json(self) -> dict[str, Any]:
        return {"floor_known": self.floor_known, "sensors": [sensor.to_json() for sensor in self.sensors]}

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> Self:
        return cls(tuple(map(Sensor.from_json, record["sensors"])), record["floor_known"])


@dataclass(frozen=True, eq=False)
class Frame:
    """One sensor's images. `depth_mm` is uint16 (height, width) along the optical axis; 0 is no reading."""

    depth_mm: Image
    colour: LazyColour = lambda: None
    robots: RobotPoses = field(default_factory=dict)

    @cached_property
    def has_depth(self) -> bool:
        """False for a covered or dazzled sensor, which sends images but sees no surface in the cell."""
        here = self.depth_mm[:-1:8, :-1:8].astype(np.int32)
        beside, below = self.depth_mm[:-1:8, 1::8], self.depth_mm[1::8, :-1:8]
        is_surface = np.abs(here - beside) + np.abs(here - below) < _MAX_STEP_SHARE * here
        return bool(np.count_nonzero(is_surface & (here > _COVER_MM)) > _MIN_SHARE_WITH_DEPTH * here.size)


@dataclass(frozen=True, eq=False)
class FrameSet:
    """The frames that belong together, by sensor name. A sensor may be absent."""

    stamp_ns: int
    frames: Mapping[str, Frame]

    @property
    def robots(self) -> RobotPoses:
        """All its frames share them."""
        return next((frame.robots for frame in self.frames.values()), {})


@dataclass(frozen=True, eq=False)
class Foreground:
    """What is not background, from all sensors.

    `points` (n, 3) are world metres, `areas` (n,) the square metres that each stands for, and `sensors` (n,)
    indexes into the rig. `pixels` (n, 2) is where a point lies in its own sensor's view.
    """

    stamp_ns: int
    colours: Mapping[str, LazyColour]
    points: Floats
    areas: Floats
    sensors: Ints
    pixels: Floats
    robots: RobotPoses = field(default_factory=dict)

    def part(self, chosen: Mask) -> Self:
        names = "points", "areas", "sensors", "pixels"
        return replace(self, **{name: getattr(self, name).compress(chosen, axis=0) for name in names})
