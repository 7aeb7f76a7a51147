"""What to simulate, and how to record it."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from action_annot.simulation.errors import SimulationError

MAX_SENSORS = 8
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
    raw: bool = False
    storage: Literal["mcap", "sqlite3"] = "mcap"
    colour: bool = True
    tf: bool = True
    unregistered: bool = False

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
        if self.motion and self.scene != SimulationOptions.scene:
            raise SimulationError("A motion clip takes the place of the scene. Give only one of them.")
