"""Smooth paths over the floor, measured by the distance along them."""

from collections.abc import Sequence

import numpy as np
from scipy.interpolate import CubicSpline

from action_annot.model.arrays import Floats

SAMPLES_PER_WAYPOINT = 40


def direction(heading: float) -> Floats:
    return np.array([np.cos(heading), np.sin(heading)])


class FloorPath:
    """A spline through waypoints (n, 2), which leaves and arrives along the headings where given."""

    def __init__(
        self,
        waypoints: Floats | Sequence[Sequence[float] | Floats],
        start_heading: float | None = None,
        end_heading: float | None = None,
    ) -> None:
        knots = _distances(np.array(waypoints, float))
        ends = ["natural" if h is None else (1, direction(h)) for h in (start_heading, end_heading)]
        spline = CubicSpline(knots, waypoints, bc_type=ends)
        samples = np.linspace(0, knots[-1], SAMPLES_PER_WAYPOINT * len(knots))
        self._points, tangents = spline(samples), spline(samples, 1)
        self._along = _distances(self._points)
        self._headings = np.unwrap(np.arctan2(tangents[:, 1], tangents[:, 0]))
        if start_heading is not None:  # Whole turns count, because headings are interpolated.
            self._headings += start_heading - self._headings[0]
        self.length_m = float(self._along[-1])

    def at(self, distance_m: float) -> tuple[Floats, float]:
        """Place (2,) and heading. The path's ends hold beyond them."""
        x, y, heading = (np.interp(distance_m, self._along, v) for v in (*self._points.T, self._headings))
        return np.array([x, y]), float(heading)


def circle(radius_m: float, start_angle: float, length_m: float, clockwise: bool = False) -> FloorPath:
    """Laps around the middle of the cell."""
    turned = np.arange(0, length_m / radius_m + 1, 0.3)
    return FloorPath(radius_m * np.array([direction(start_angle + (-a if clockwise else a)) for a in turned]))


def wander(rng: np.random.Generator, radius_m: float, length_m: float) -> FloorPath:
    """A stroll from goal to goal inside a circle. A longer one starts the same way."""
    stride_m, tightest_radius_m = 0.25, 0.6
    max_turn = stride_m / tightest_radius_m

    def stride(place: Floats, heading: float, turn: float) -> tuple[Floats, float]:
        return place + stride_m * direction(heading + turn / 2), heading + turn

    def turning_reach_m(place: Floats, heading: float) -> Floats:
        """How far from the middle the tightest turn would lead, to the left and to the right."""
        centres = place + np.outer([1, -1], tightest_radius_m * direction(heading + np.pi / 2))
        return np.linalg.norm(centres, axis=1) + tightest_radius_m

    angle = rng.uniform(0, 2 * np.pi)
    places, heading = [0.7 * radius_m * direction(angle)], angle + np.pi + rng.uniform(-0.5, 0.5)
    goal = -places[0]
    while len(places) * stride_m < length_m + 1:
        while np.linalg.norm(goal - places[-1]) < 1.2 * tightest_radius_m:
            goal = radius_m * direction(rng.uniform(0, 2 * np.pi))
        bearing = np.angle(complex(*(goal - places[-1])) * np.exp(-1j * heading))
        turn = float(np.clip(0.5 * bearing, -max_turn, max_turn))
        if turning_reach_m(*stride(places[-1], heading, turn)).min() > radius_m:
            turn = (max_turn, -max_turn)[turning_reach_m(places[-1], heading).argmin()]
            goal = radius_m * direction(rng.uniform(0, 2 * np.pi))
        place, heading = stride(places[-1], heading, turn)
        places.append(place)
    return FloorPath(places)


def weave(
    rng: np.random.Generator, radius_m: float, stride_m: float, others: Floats, gap_m: float
) -> Floats | None:
    """Places (ticks, 2), a stride apart and inside a circle, that keep a gap to others (n, ticks, 2).

    Many strolls are tried at once, and one that comes too near is replaced by a copy of another. None if
    all of them get trapped.
    """
    tries, max_turn = 400, stride_m / 0.5
    trails = rng.uniform(-radius_m, radius_m, (tries, 1, 2))
    headings, turns = rng.uniform(0, 2 * np.pi, tries), np.zeros(tries)
    for taken in others.swapaxes(0, 1):
        turns = np.clip(0.7 * turns + rng.normal(0, 0.4 * max_turn, tries), -max_turn, max_turn)
        headings = headings + turns
        places = trails[:, -1] + stride_m * np.column_stack([np.cos(headings), np.sin(headings)])
        clear = (np.linalg.norm(places[:, None] - taken, axis=2) > gap_m).all(axis=1)
        free = np.flatnonzero(clear & (np.linalg.norm(places, axis=1) < radius_m))
        if not len(free):
            return None
        kept = np.resize(rng.permutation(free), tries)
        trails = np.concatenate([trails, places[:, None]], axis=1)[kept]
        headings, turns = headings[kept], turns[kept]
    return trails[0, 1:]


def _distances(points: Floats) -> Floats:
    return np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1))])
