"""One track's share of the foreground."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from action_annot.model.arrays import Floats, Ints
from action_annot.model.camera import Sensor

_MAX_POINTS = 500


@dataclass(frozen=True, eq=False)
class Cloud:
    """Fields as in `Foreground`. `sights` (n, 3) are unit vectors from each point's sensor towards it."""

    points: Floats
    areas: Floats
    sensors: Ints
    sights: Floats

    @classmethod
    def sample(cls, points: Floats, areas: Floats, sensors: Ints, rig: Sequence[Sensor]) -> Self:
        """A few hundred of the points, spread evenly over the surface that they stand for."""
        summed, count = np.cumsum(areas, dtype=float), min(_MAX_POINTS, len(points))
        chosen = np.searchsorted(summed, (np.arange(count) + 0.5) / count * summed[-1])
        points, sensors = points[chosen].astype(float), sensors[chosen]
        sights = points - np.array([sensor.depth.position for sensor in rig])[sensors]
        sights /= np.linalg.norm(sights, axis=1, keepdims=True)
        return cls(points, np.full(count, summed[-1] / count), sensors, sights)

    def seen_by(self, sensor: int) -> Floats:
        return self.points[self.sensors == sensor]

    def area_seen_by(self, sensor: int) -> float:
        return float(self.areas[self.sensors == sensor].sum())
