"""The causal stage that says where each person will be, and what they will do."""

from collections.abc import Mapping, Sequence

import numpy as np

from action_annot.actions.floor_area import FloorArea
from action_annot.actions.forecast_features import MAX_UNSEEN_S, MEMORY_S, NAMES, Moments, moments_of
from action_annot.actions.forecaster import HORIZONS_S, PATH_TIMES_S, Forecaster
from action_annot.actions.next_action import ActionHistory, NextActions
from action_annot.actions.zone_times import zone_times_s
from action_annot.model.arrays import NS_PER_S, Floats
from action_annot.model.forecast import Forecast
from action_annot.model.labels import ACTIONS
from action_annot.model.settings import PredictionSettings
from action_annot.model.skeleton import Joint
from action_annot.model.snapshot import PERSON, Snapshot
from action_annot.model.zone import Zone

_GIVEN = slice(0, None, 4)
"""Of the network's horizons: each 0.2 s."""
_EARLY_SHARE = 0.9
"""Stamps jitter, so a forecast that is nearly due is made."""


class _Person:
    """The last seconds of a track, in arrays that are seldom copied."""

    def __init__(self, stamp_ns: int) -> None:
        self.seen_ns = self._first_ns = stamp_ns
        self.actions = ActionHistory()
        self.forecast: Forecast | None = None
        self._times_s, self._joints, self._count = np.empty(0), np.empty((0, len(NAMES), 3)), 0

    def add(self, stamp_ns: int, joints: Floats | None) -> None:
        time_s = (stamp_ns - self._first_ns) / NS_PER_S
        if self._count == len(self._times_s):
            first = max(int(np.searchsorted(self._times_s, time_s - MEMORY_S)) - 1, 0)
            self._count -= first
            room = (0, self._count + 16)
            self._times_s = np.pad(self._times_s[first:], room)
            self._joints = np.pad(self._joints[first:], (room, (0, 0), (0, 0)), constant_values=np.nan)
        self._times_s[self._count] = time_s
        if joints is not None and np.isfinite(joints).any():
            self._joints[self._count, : len(Joint)], self.seen_ns = joints, stamp_ns
        self._count += 1

    def moment(self) -> Moments:
        return moments_of(self._times_s, self._joints, np.array([self._count - 1]))


class Predictor:
    """Gives a forecast for each person whose skeleton was seen within the last second.

    `actions` are the labels of the recogniser in use.
    """

    def __init__(
        self, zones: Mapping[str, Zone], settings: PredictionSettings, actions: Sequence[str] = ACTIONS
    ) -> None:
        self._areas = {name: FloorArea(zone) for name, zone in zones.items()}
        self._period_ns = _EARLY_SHARE * NS_PER_S / settings.rate_hz
        self._forecaster, self._next_actions = Forecaster(), NextActions(actions)
        self._people: dict[int, _Person] = {}
        self._stamp_ns = self._made_ns = -np.inf

    def step(self, snapshot: Snapshot) -> dict[int, Forecast]:
        stamp_ns = snapshot.stamp_ns
        if stamp_ns < self._stamp_ns:
            self._people, self._made_ns = {}, -np.inf
        people = self._remember(snapshot, is_new=stamp_ns != self._stamp_ns)
        self._stamp_ns = stamp_ns
        if stamp_ns - self._made_ns >= self._period_ns:
            self._made_ns, due = stamp_ns, list(people.values())
        else:
            due = [person for person in people.values() if not person.forecast]
        if due:
            self._forecast(stamp_ns, due)
        return {id_: person.forecast for id_, person in people.items() if person.forecast}

    def _remember(self, snapshot: Snapshot, is_new: bool) -> dict[int, _Person]:
        """Gives those who can be forecast."""
        stamp_ns, in_sight = snapshot.stamp_ns, {}
        self._people = {
            id_: p for id_, p in self._people.items() if stamp_ns - p.seen_ns <= MEMORY_S * NS_PER_S
        }
        for entity in snapshot.entities:
            if entity.label == PERSON and entity.skeleton and entity.id not in self._people:
                self._people[entity.id] = _Person(stamp_ns)
            if entity.label == PERSON and (person := self._people.get(entity.id)):
                if is_new:
                    person.add(stamp_ns, entity.skeleton.joints if entity.skeleton else None)
                if self._next_actions.observe(person.actions, stamp_ns, entity.labels):
                    person.forecast = None
                if stamp_ns - person.seen_ns <= MAX_UNSEEN_S * NS_PER_S:
                    in_sight[entity.id] = person
        for id_ in self._people.keys() - in_sight.keys():
            self._people[id_].forecast = None
        return in_sight

    def _forecast(self, stamp_ns: int, people: list[_Person]) -> None:
        moments = Moments(
            *map(np.concatenate, zip(*(vars(p.moment()).values() for p in people), strict=True))
        )
        futures = self._forecaster(moments)
        times_s = zone_times_s(self._areas, futures)
        actions = self._next_actions.expect([person.actions for person in people], stamp_ns, moments, futures)
        joints, radii_m = futures.joints[:, _GIVEN, : len(Joint)], futures.radii_m[:, _GIVEN, : len(Joint)]
        for index in np.flatnonzero(np.isfinite(moments.places[:, 0])):
            people[index].forecast = Forecast(
                stamp_ns,
                HORIZONS_S[_GIVEN],
                joints[index],
                radii_m[index],
                PATH_TIMES_S,
                futures.paths[index],
                {name: float(times[index]) for name, times in times_s.items()},
                actions[index],
            )
