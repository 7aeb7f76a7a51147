"""The stage that says how near anything may be to each zone and robot. It errs towards too near."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import IntEnum
from math import inf

import numpy as np

from action_annot.model.arrays import NS_PER_S
from action_annot.model.cell import Cell
from action_annot.model.forecast import Forecast
from action_annot.model.frames import RobotPoses
from action_annot.model.occupancy import Occupancy
from action_annot.model.origin import Origin
from action_annot.perception.presence import Presence, Presences
from action_annot.perception.robot_body import bodies_of


class Source(IntEnum):
    UNKNOWN = 0
    SEEN = 1
    HIDDEN = 2
    NOTHING = 3


@dataclass(frozen=True)
class Distance:
    """The fields are those of msg/Distance.msg."""

    name: str
    source: Source = Source.UNKNOWN
    distance_m: float = 0.0
    uncertainty_m: float = inf
    link: str = ""
    track_id: int = 0
    foreseen_m: float = -inf

    @property
    def least_m(self) -> float:
        return self.distance_m - self.uncertainty_m


@dataclass(frozen=True)
class Separation:
    zones: tuple[Distance, ...]
    robots: tuple[Distance, ...]
    is_blind: bool


class SeparationMonitor:
    """`step` takes each frame set. `after` gives the separation at any later time."""

    def __init__(self, cell: Cell) -> None:
        self._cell, self._settings = cell, cell.settings.separation
        self._bodies = bodies_of(cell.robots)
        self._presences = Presences(cell)
        self._origin: Origin | None = None
        self._poses: RobotPoses = {}
        self._at_capture: Separation | None = None
        self._forecasts: list[Forecast] = []
        self._foreseen_m: list[float] | None = None

    @property
    def hidden_people(self) -> int:
        return sum(one.is_person for one in self._presences.hidden)

    def step(self, origin: Origin, occupancy: Occupancy) -> None:
        self._origin, self._poses = origin, occupancy.robots
        self._at_capture = self._foreseen_m = None
        if origin.sensors:
            self._presences.step(origin, occupancy)

    def foresee(self, forecasts: Iterable[Forecast]) -> None:
        """These replace the ones before."""
        self._forecasts, self._foreseen_m = list(forecasts), None

    def release_hidden(self) -> None:
        """For when someone has made sure that nobody is hidden in the cell."""
        self._presences.hidden, self._at_capture = [], None

    def after(self, age_s: float, *, is_blind: bool = False) -> Separation:
        """So long after the newest frame set was captured."""
        origin, cell = self._origin, self._cell
        if (
            is_blind
            or not origin
            or not origin.sensors
            or age_s * NS_PER_S > origin.valid_until_ns - origin.stamp_ns
        ):
            return Separation(tuple(map(Distance, cell.zones)), tuple(map(Distance, cell.robots)), True)
        then = self._at_capture = self._at_capture or self._measure(origin.stamp_ns)

        self._foreseen_m = self._foreseen_m or self._foresee(origin.stamp_ns)
        foreseen_m = iter(self._foreseen_m)

        def aged(one: Distance, own_speed_m_s: float) -> Distance:
            one = replace(
                one, uncertainty_m=one.uncertainty_m + (self._settings.speed_m_s + own_speed_m_s) * age_s
            )
            return replace(one, foreseen_m=min(one.least_m, next(foreseen_m)))

        zones = tuple(aged(one, 0) for one in then.zones)
        return Separation(
            zones, tuple(aged(one, cell.robots[one.name].max_speed_m_s) for one in then.robots), False
        )

    def _foresee(self, now_ns: int) -> list[float]:
        """For each zone and then each robot, how near a predicted joint may come."""
        fresh = [one for one in self._forecasts if abs(now_ns - one.stamp_ns) < one.horizons_s[-1] * NS_PER_S]
        joints = np.reshape([one.joints for one in fresh], (-1, 3))
        radii_m = np.ravel([one.radii_m for one in fresh])
        known = np.isfinite(joints[:, 0] + radii_m)
        joints, reach_m = joints[known], radii_m[known] + self._settings.error_m
        distances_m = [zone.distances(joints) for zone in self._cell.zones.values()]
        for name, body in self._bodies.items():
            is_known = name in self._poses and len(joints)
            distances_m.append(body.distances(self._poses[name], joints)[0] if is_known else reach_m + inf)
        return [float(np.min(own - reach_m, initial=inf)) for own in distances_m]

    def _measure(self, now_ns: int) -> Separation:
        everyone = [*self._presences.seen, *self._presences.hidden]
        zones = (
            _nearest(name, [self._to_zone(name, one, now_ns) for one in everyone])
            for name in self._cell.zones
        )
        robots = (
            _nearest(name, [self._to_robot(name, one, now_ns) for one in everyone])
            if name in self._poses
            else Distance(name)
            for name in self._cell.robots
        )
        return Separation(tuple(zones), tuple(robots), False)

    def _to_zone(self, name: str, one: Presence, now_ns: int) -> Distance:
        return self._from(one, name, self._cell.zones[name].distance(one.footprint), now_ns)

    def _to_robot(self, name: str, one: Presence, now_ns: int) -> Distance:
        body = self._bodies[name]
        distances_m, links = body.distances(self._poses[name], one.centres)
        found = self._from(one, name, distances_m.min(), now_ns)
        # What is within the margin was removed with the robot.
        uncertainty_m = found.uncertainty_m + self._cell.robots[name].margin_m
        return replace(found, uncertainty_m=uncertainty_m, link=body.links[links[distances_m.argmin()]])

    def _from(self, one: Presence, name: str, distance_m: float, now_ns: int) -> Distance:
        hidden_s = (now_ns - one.seen_ns) / NS_PER_S
        uncertainty_m = self._settings.error_m + one.unseen_m + self._settings.speed_m_s * hidden_s
        source = Source.HIDDEN if hidden_s else Source.SEEN
        return Distance(name, source, float(distance_m), uncertainty_m, track_id=one.track_id)


def _nearest(name: str, distances: list[Distance]) -> Distance:
    return min(distances, key=lambda one: one.least_m, default=Distance(name, Source.NOTHING, inf, 0.0))
