"""Telling who is in a zone."""

import shapely

from action_annot.model.arrays import Floats, Mask
from action_annot.model.zone import Zone

_AT_POINT_M = 0.5


class FloorArea:
    """A zone, ready for many tests. Being in a point means being within an arm's length of it."""

    def __init__(self, zone: Zone) -> None:
        self._shape = (
            shapely.Point(zone.point).buffer(_AT_POINT_M) if zone.point else shapely.Polygon(zone.outline())
        )
        shapely.prepare(self._shape)
        self._bounds = self._shape.bounds

    def holds(self, points: Floats) -> Mask:
        """For points (n, ..., 2 or 3). One that is NaN is outside."""
        x, y, (left, bottom, right, top) = points[..., 0], points[..., 1], self._bounds
        inside = (x >= left) & (x <= right) & (y >= bottom) & (y <= top)
        if inside.any():
            inside[inside] = shapely.intersects_xy(self._shape, x[inside], y[inside])
        return inside
