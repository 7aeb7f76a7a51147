"""What to simulate, and how to record it."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from action_annot.simulation.errors import SimulationError

Layout = Literal["standard", "varied"]
Prop = Literal["box", "crate"]

MAX_SENSORS = 8
MAX_NOISE = 3
MIN_SIDE_PX, MAX_SIDE_PX = 32, 4096


@dataclass(frozen=True)
class SimulationOptions:
    """A `motion` clip takes the place of the scene. Without `duration_s`, either runs for its own length."""

    scene: str = "walker"
    seed: int = 0
    duration_s: float | None = None
    rate_hz: float = 15
    sensors: int = 4
    width: int = 640
    height: int = 480
    motion: Path | None = None
    prop: Prop | None = None
    raw: bool = False
    storage: Literal["mcap", "sqlite3"] = "mcap"
    colour: bool = True
    tf: bool = True
    unregistered: bool = False
    layout: Layout = "standard"
    noise: float = 1

    def __post_init__(self) -> None:
        if self.seed < 0:
            raise SimulationError(f"The seed must be 0 or more, not {self.seed}.")
        if self.duration_s is not None and not 0 < self.duration_s < math.inf:
            raise SimulationError(f"The duration must be above 0 seconds, not {self.duration_s}.")
        if not 0 < self.rate_hz < math.inf:
            raise SimulationError(f"The rate must be above 0 Hz, not {self.rate_hz}.")
        if not 1 <= self.sensors <= MAX_SENSORS:
            raise SimulationError(f"The cell takes 1 to {MAX_SENSORS} sensors, not {self.sensors}.")
        if not all(MIN_SIDE_PX <= side <= MAX_SIDE_PX for side in (self.width, self.height)):
            raise SimulationError(
                f"Width and height must be {MIN_SIDE_PX} to {MAX_SIDE_PX} pixels, "
                f"not {self.width}x{self.height}."
            )
        if self.storage not in ("mcap", "sqlite3"):
            raise SimulationError(f"The storage must be mcap or sqlite3, not {self.storage!r}.")
        if self.layout not in get_args(Layout):
            raise SimulationError(f"The layout must be standard or varied, not {self.layout!r}.")
        if not 0 <= self.noise <= MAX_NOISE:
            raise SimulationError(f"The noise factor must be 0 to {MAX_NOISE}, not {self.noise}.")
        if self.prop not in (None, *get_args(Prop)):
            raise SimulationError(f"The prop must be box or crate, not {self.prop!r}.")
        if self.prop and not self.motion:
            raise SimulationError("A prop goes with a motion clip. Give a clip too, or leave the prop out.")
        if self.motion and self.scene != SimulationOptions.scene:
            raise SimulationError("A motion clip takes the place of the scene. Give only one of them.")
