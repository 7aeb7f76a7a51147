"""Stops, turns and departures from the predicted path, for people who walk."""

from collections import deque
from collections.abc import Iterator, Mapping
from math import atan2, dist, hypot

import numpy as np

from action_annot.actions.clip_forecast import futures_along
from action_annot.actions.forecaster import Forecaster, forecast_joints
from action_annot.model.arrays import NS_PER_S, Floats
from action_annot.model.clip import Clip
from action_annot.model.forecast import Forecast
from action_annot.model.labels import PATH, Label, Stretch
from action_annot.model.skeleton import Joint
from action_annot.model.snapshot import Snapshot

STOP, TURN_LEFT, TURN_RIGHT, DEPARTURE = PATH_LABELS = "stop", "turn_left", "turn_right", "departure"

_OFFLINE_RATE_HZ, _FLICKER_S = 10, 0.25
_MAX_GAP_S, _MEMORY_S = 2.5, 6.0
_SPEED_OVER_S, _WALKING_M_S, _STOPPED_M_S, _UNDER_WAY_M, _STOP_SHOWN_S = 0.5, 0.4, 0.15, 0.6, 1.0
# A chord of about a step evens out the body's sway.
_CHORD_M, _TURN_PER_M, _STRAIGHT_PER_M = 0.5, 1.1, 0.7
_CHECKED_AFTER_S, _MIN_DEPARTURE_M, _BACK_ON_SHARE = 1.0, 0.25, 0.7
_SIDEWAYS_SHARE = 0.5
"""Of the radius, most of which allows for being early or late."""

_Place = tuple[float, float]


class _Walker:
    """One person's path. `events` holds what is noticed now, each with the time at which it happened."""

    def __init__(self) -> None:
        self.events: dict[str, float] = {}
        self.time_s = -np.inf
        self._trail: deque[tuple[float, _Place]] = deque()
        self._expected: deque[tuple[float, Floats, float]] = deque()
        self._set_out: _Place | None = None
        self._is_walking, self._stopped_s = False, -np.inf

    def step(self, time_s: float, path: Floats, radius_m: float) -> None:
        """`path` (n, 2) is the forecast from this time on, and `radius_m` its bound after a second."""
        place: _Place = tuple(path[0].tolist())
        if time_s - self.time_s > _MAX_GAP_S:
            self._trail, self._expected, self._set_out, self._is_walking = deque(), deque(), place, False
        self.time_s, before, self.events = time_s, self.events, {}
        self._trail.appendleft((time_s, place))
        while time_s - self._trail[-1][0] > _MEMORY_S:
            self._trail.pop()
        self._watch_speed(place)
        if time_s - self._stopped_s < _STOP_SHOWN_S and not self._is_walking:
            self.events[STOP] = time_s - _SPEED_OVER_S / 2
        if self._is_walking:
            self._watch_curvature(before)
            self._watch_course(place, DEPARTURE in before)
            self._expected.append((time_s, path, radius_m))
        else:
            self._expected.clear()

    def _watch_speed(self, place: _Place) -> None:
        earlier = next((old for old in self._trail if self.time_s - old[0] > 0.99 * _SPEED_OVER_S), None)
        if not earlier or not self._set_out:
            return
        speed_m_s = dist(place, earlier[1]) / (self.time_s - earlier[0])
        # Who turns straight back ends where they began, without having stopped.
        strayed_m = max(dist(place, old) for time_s, old in self._trail if time_s >= earlier[0])
        if strayed_m < _STOPPED_M_S * (self.time_s - earlier[0]):
            self._stopped_s = self.time_s if self._is_walking else self._stopped_s
            self._is_walking, self._set_out = False, place
        elif speed_m_s > _WALKING_M_S and dist(place, self._set_out) > _UNDER_WAY_M:
            self._is_walking = True

    def _watch_curvature(self, before: Mapping[str, float]) -> None:
        corners = [self._trail[0]]
        for time_s, place in self._trail:
            if time_s >= self._stopped_s and len(corners) < 3 and dist(place, corners[-1][1]) >= _CHORD_M:
                corners.append((time_s, place))
        if len(corners) < 3:
            return
        (_, (x2, y2)), (middle_s, (x1, y1)), (_, (x0, y0)) = corners
        ax, ay, bx, by = x1 - x0, y1 - y0, x2 - x1, y2 - y1
        curvature = 2 * atan2(ax * by - ay * bx, ax * bx + ay * by) / (hypot(ax, ay) + hypot(bx, by))
        name = TURN_LEFT if curvature > 0 else TURN_RIGHT
        if abs(curvature) > (_STRAIGHT_PER_M if name in before else _TURN_PER_M):
            self.events[name] = middle_s

    def _watch_course(self, place: _Place, was_off: bool) -> None:
        """Being early or late on the path is no departure."""
        due_s = self.time_s - 0.99 * _CHECKED_AFTER_S
        while len(self._expected) > 1 and self._expected[1][0] <= due_s:
            self._expected.popleft()
        if self._expected and self._expected[0][0] <= due_s:
            _, path, radius_m = self._expected[0]
            legs, reach = path[1:] - path[:-1], place - path[:-1]
            shares = np.clip((reach * legs).sum(axis=1) / ((legs * legs).sum(axis=1) + 1e-9), 0, 1)
            off_m = np.hypot(*(reach - shares[:, None] * legs).T).min()
            allowed_m = np.fmax(_SIDEWAYS_SHARE * radius_m, _MIN_DEPARTURE_M)
            if off_m > allowed_m * (_BACK_ON_SHARE if was_off else 1):
                self.events[DEPARTURE] = self.time_s


class LivePaths:
    """The causal stage. It follows `Predictor`, and takes what that gave for the same snapshot."""

    def __init__(self) -> None:
        self._walkers: dict[int, _Walker] = {}

    def step(self, snapshot: Snapshot, forecasts: Mapping[int, Forecast]) -> dict[int, list[Label]]:
        now_s = snapshot.stamp_ns / NS_PER_S
        self._walkers = {id_: w for id_, w in self._walkers.items() if 0 <= now_s - w.time_s <= _MAX_GAP_S}
        labels = {}
        for id_, forecast in forecasts.items():
            walker = self._walkers[id_] = self._walkers.get(id_) or _Walker()
            if (time_s := forecast.stamp_ns / NS_PER_S) > walker.time_s:
                walker.step(time_s, forecast.path, forecast.radii_m[-1, Joint.PELVIS])
            if walker.events:
                labels[id_] = [Label(PATH, name) for name in walker.events]
        return labels


def path_stretches(clip: Clip, forecaster: Forecaster) -> list[Stretch]:
    """The live labels, each moved back by the time that it takes to notice, and without flicker."""
    stride, stretches = max(round(clip.fps / _OFFLINE_RATE_HZ), 1), []
    for person, joints in enumerate(forecast_joints(clip).swapaxes(0, 1)):
        runs: dict[str, list[list[float]]] = {name: [] for name in PATH_LABELS}
        for name, at_s, goes_on in _events(forecaster, joints, clip.fps, stride):
            own = runs[name]
            if not own or not (goes_on or at_s <= own[-1][1] + _FLICKER_S):
                own.append([at_s, at_s])
            own[-1][1] = min(max(own[-1][1], at_s + stride / clip.fps), clip.duration_s)
        stretches += [
            Stretch(person, PATH, name, start_s, end_s)
            for name, own in runs.items()
            for start_s, end_s in own
            if end_s - start_s >= _FLICKER_S or name == STOP
        ]
    return sorted(stretches, key=lambda stretch: (stretch.person, stretch.start_s))


def _events(
    forecaster: Forecaster, joints: Floats, fps: float, stride: int
) -> Iterator[tuple[str, float, bool]]:
    """Each one's name and time, and whether it was noticed in the frame before too."""
    walker, seen = _Walker(), stride * np.flatnonzero(np.isfinite(joints[::stride, :, 0]).any(axis=1))
    for frames, _, futures in futures_along(forecaster, joints, fps, seen):
        radii_m = futures.radii_m[:, -1, Joint.PELVIS]
        for time_s, path, radius_m in zip((frames / fps).tolist(), futures.paths, radii_m, strict=True):
            before = walker.events
            walker.step(time_s, path, radius_m)
            yield from ((name, at_s, name in before) for name, at_s in walker.events.items())
