"""A bench, a board or a wall that people work on."""

from functools import lru_cache
from typing import Self

import numpy as np
from pydantic import model_validator

from action_annot.model.arrays import Floats
from action_annot.model.section import Point, Section

_MIN_WIDTH_M = 0.02


class WorkPlane(Section):
    """Three `points` in world metres. It covers the rectangle around them that has a side along the first
    two, so three corners give a table exactly."""

    points: tuple[Point, Point, Point]

    @model_validator(mode="after")
    def _spans_a_plane(self) -> Self:
        sides = np.diff(self.points, axis=0, append=self.points[:1])
        if np.linalg.norm(np.cross(*sides[:2])) <= _MIN_WIDTH_M * np.linalg.norm(sides, axis=1).max():
            raise ValueError("the three points lie on one line; give three corners of the surface")
        return self

    @property
    def normal(self) -> Floats:
        return _frame(self.points)[0][2]

    def outline(self) -> Floats:
        """The rectangle as a closed line (5, 3)."""
        axes, low, high = _frame(self.points)
        return np.where([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0), (0, 0, 0)], high, low) @ axes

    def distances(self, points: Floats) -> Floats:
        """From points (..., 3) to the rectangle."""
        axes, low, high = _frame(self.points)
        local = points @ axes.T
        return np.linalg.norm(local - np.clip(local, low, high), axis=-1)


@lru_cache(maxsize=256)
def _frame(corners: tuple[Point, Point, Point]) -> tuple[Floats, Floats, Floats]:
    """Axes (3, 3) as rows, and the rectangle's bounds (3,) along them."""
    points = np.array(corners)
    along, normal = points[1] - points[0], np.cross(*(points[1:] - points[0]))
    axes = np.array([along, np.cross(normal, along), normal])
    axes /= np.linalg.norm(axes, axis=1, keepdims=True)
    return axes, (points @ axes.T).min(axis=0), (points @ axes.T).max(axis=0)
