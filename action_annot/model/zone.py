"""A region of the floor, with all the space above it."""

from typing import Any, Self

import numpy as np
import shapely
from pydantic import Field, model_validator

from action_annot.model.arrays import Floats
from action_annot.model.section import Length, Place, Section

_MAX_WIDTH_M = 100


class Circle(Section):
    center: Place
    radius: Length


class Rectangle(Section):
    min: Place
    max: Place


class Zone(Section):
    """Exactly one shape, in world metres."""

    rectangle: Rectangle | None = None
    circle: Circle | None = None
    point: Place | None = None
    polygon: tuple[Place, ...] | None = Field(default=None, min_length=3)

    @model_validator(mode="after")
    def _has_one_shape(self) -> Self:
        if sum(shape is not None for _, shape in self) != 1:
            raise ValueError("give one of rectangle, circle, point and polygon")
        if self.rectangle and np.greater_equal(self.rectangle.min, self.rectangle.max).any():
            raise ValueError("min must be below max on both axes")
        if not self._core().is_valid:
            raise ValueError("the polygon crosses itself or has no area; give its corners in order")
        if np.ptp(np.reshape(self._core().bounds, (2, 2)), axis=0).max() > _MAX_WIDTH_M:
            raise ValueError(f"is over {_MAX_WIDTH_M} m wide; give it in metres")
        return self

    def distance(self, footprint: Any) -> float:
        """Metres over the floor from the nearest point of a `footprint_of`; 0 inside."""
        return max(float(self._core().distance(footprint)) - self._radius_m, 0.0)

    def distances(self, points: Floats) -> Floats:
        """The same from each of some points (n, 3)."""
        return np.maximum(shapely.distance(self._core(), shapely.points(points[:, :2])) - self._radius_m, 0)

    def outline(self) -> Floats:
        """A closed line (n, 2). That of a point is a small ring."""
        return shapely.get_coordinates(self._core().buffer(self._radius_m or (0.03 if self.point else 0)))

    @property
    def _radius_m(self) -> float:
        return self.circle.radius if self.circle else 0.0

    def _core(self) -> Any:
        if self.rectangle:
            return shapely.box(*self.rectangle.min, *self.rectangle.max)
        if self.polygon:
            return shapely.Polygon(self.polygon)
        return shapely.Point(self.circle.center if self.circle else self.point)


def footprint_of(points: Floats) -> Any:
    """Points (n, 3) seen from above."""
    return shapely.multipoints(points[:, :2])
