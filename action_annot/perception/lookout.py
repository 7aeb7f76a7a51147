"""The stage that names a sensor which is not where its pose says, and leaves out its points."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from math import inf, isnan, nan

import numpy as np

from action_annot.model.arrays import NS_PER_S, Image
from action_annot.model.camera import Sensor
from action_annot.model.frames import Foreground, FrameSet
from action_annot.perception.agreement import Witness, discord
from action_annot.perception.background import Backdrop, grid_points, grid_stride
from action_annot.perception.knock import KnockTest
from action_annot.perception.scene import Scene

_CHECK_S = 0.5
# Up to five sensors, that is every pair. Beyond, pairs take turns, so that the cost stays linear.
_PAIRS_PER_SENSOR = 2
_SUDDEN_SHARE, _RETEST_S = 0.05, 2.0
_JUST_BEFORE_S = 0.3
_MIN_AREA_M2, _SAMPLED_POINTS = 0.15, 150
# Discord beyond the usual adds up, until it raises the alarm. Calm takes it away again.
_USUAL_DISCORD, _STEP_BOUNDS, _ALARM, _MAX_EVIDENCE = 0.05, (-0.04, 0.15), 0.3, 0.5
_SAME_GUILT = 0.03
_ON_FLOOR_M, _CLEARLY_MORE = 0.05, 3
_MOVED = (
    "{} is left out: it has moved since its background was learned. Put it back, or run `action-annot "
    "calibrate` and learn the background again."
)
_OUTVOTED = (
    "{} is left out: it does not see things where the other sensors do, so it has moved. Put it back, or run "
    "`action-annot calibrate`."
)
_TOSS_UP = (
    "{} is left out: it does not see things where {} does. Either may have moved, so positions may be off. "
    "Run `action-annot calibrate`."
)


@dataclass
class _Pair:
    evidence: float = 0
    share: float = nan
    is_alarmed: bool = False
    turn_s: float = -inf

    @property
    def is_suspect(self) -> bool:
        return self.evidence > 0 and not self.is_alarmed

    def add(self, share: float, unexcused: float) -> None:
        # Two that have never been compared have no credit, and one frame set can start a false track.
        weight = 2 if isnan(self.share) else 1
        if not isnan(share):
            self.share = share
        if not isnan(unexcused):
            step = weight * float(np.clip(unexcused - _USUAL_DISCORD, *_STEP_BOUNDS))
            self.evidence = min(max(self.evidence + step, 0), _MAX_EVIDENCE)
            self.is_alarmed = self.evidence >= _ALARM or (self.is_alarmed and self.evidence > 0)


class _Mount:
    """Follows whether one sensor still sees its own background."""

    def __init__(self, sensor: Sensor, backdrop: Backdrop, has_moved: bool) -> None:
        self._test, self._stride = KnockTest(sensor.depth, backdrop), grid_stride(sensor.depth.intrinsics)
        self.has_moved, self._tested_s, self._share = has_moved, -inf, 0.0

    def step(self, depth_mm: Image, now_s: float) -> None:
        grid_mm = depth_mm[:: self._stride, :: self._stride]
        if self.has_moved:
            self.has_moved = not self._test.is_back(grid_mm)
            return
        share = self._test.changed_share(grid_mm)
        if now_s - self._tested_s >= _RETEST_S or share - self._share > _SUDDEN_SHARE:
            self.has_moved, self._tested_s = self._test.is_knocked(grid_mm), now_s
        self._share = share


class Lookout:
    """Frame sets must come in order. `left_out` holds a message for each sensor that is, by name."""

    def __init__(self, scene: Scene) -> None:
        self._scene, self._sensors = scene, scene.rig.sensors
        self._mounts = {
            s.name: _Mount(s, scene.background[s.name], s.name in scene.moved) for s in self._sensors
        }
        self._pairs = {names: _Pair() for names in combinations(self._mounts, 2)}
        self._before, self._compared_s, self._witnesses = FrameSet(0, {}), -inf, set[str]()
        self._first_ns: int | None = None
        self._since_s: dict[str, float] = {}
        self._missed = Counter[str]()
        self.left_out: dict[str, str] = {}

    def step(self, frame_set: FrameSet, foreground: Foreground) -> Foreground:
        self._first_ns = self._first_ns or frame_set.stamp_ns
        now_s = (frame_set.stamp_ns - self._first_ns) / NS_PER_S
        for name, mount in self._mounts.items():
            if name in frame_set.frames:
                mount.step(frame_set.frames[name].depth_mm, now_s)
        self._compare(frame_set, foreground, now_s)
        self._before, self.left_out = frame_set, self._blame()
        if not self.left_out:
            return foreground
        for message in self.left_out.values():
            self._since_s.setdefault(message, now_s)
            self._missed[message] += 1
        kept = np.array([sensor.name not in self.left_out for sensor in self._sensors])
        colours = {name: colour for name, colour in foreground.colours.items() if name not in self.left_out}
        return replace(foreground.part(kept[foreground.sensors]), colours=colours)

    def notes(self) -> list[str]:
        """On the whole run."""
        return [
            f"{message} This holds for {count} frame sets, from {self._since_s[message]:.1f} s."
            for message, count in self._missed.items()
        ]

    def _compare(self, frame_set: FrameSet, foreground: Foreground, now_s: float) -> None:
        areas_m2 = np.bincount(foreground.sensors, foreground.areas, len(self._sensors))
        seeing = {
            sensor.name: index
            for index, sensor in enumerate(self._sensors)
            if areas_m2[index] >= _MIN_AREA_M2 and not self._mounts[sensor.name].has_moved
        }
        pairs = {names: pair for names, pair in self._pairs.items() if seeing.keys() >= set(names)}
        due = {names for names, pair in pairs.items() if pair.is_suspect}
        if now_s - self._compared_s >= _CHECK_S or not seeing.keys() <= self._witnesses:
            self._compared_s, self._witnesses = now_s, set(seeing)
            in_turn = sorted(pairs, key=lambda names: pairs[names].turn_s)
            for names in in_turn[: _PAIRS_PER_SENSOR * len(seeing)]:
                pairs[names].turn_s = now_s
                due.add(names)
        witnesses = {name: self._witness(seeing[name], frame_set, foreground) for name in set().union(*due)}
        for one, other in due:
            self._pairs[one, other].add(*discord(witnesses[one], witnesses[other]))

    def _witness(self, index: int, frame_set: FrameSet, foreground: Foreground) -> Witness:
        sensor, points = self._sensors[index], foreground.points[foreground.sensors == index]
        depths_mm = [frame_set.frames[sensor.name].depth_mm]
        is_recent = frame_set.stamp_ns - self._before.stamp_ns < _JUST_BEFORE_S * NS_PER_S
        if is_recent and sensor.name in self._before.frames:
            depths_mm.append(self._before.frames[sensor.name].depth_mm)
        return Witness(sensor.depth, depths_mm, points[:: 1 + len(points) // _SAMPLED_POINTS])

    def _blame(self) -> dict[str, str]:
        """The fewest sensors that leave the rest in agreement."""
        blamed = {name: _MOVED.format(name) for name, mount in self._mounts.items() if mount.has_moved}
        while clashes := [n for n, pair in self._pairs.items() if pair.is_alarmed and not blamed.keys() & n]:
            counts = Counter(name for names in clashes for name in names)
            guilt = {name: count + self._mean_share(name, blamed) for name, count in sorted(counts.items())}
            worst = [name for name in guilt if guilt[name] > max(guilt.values()) - _SAME_GUILT]
            if len(worst) > 1:
                most = max(self._floor_points[name] for name in worst)
                worst = [name for name in worst if _CLEARLY_MORE * self._floor_points[name] < most] or worst
            name = worst[-1]
            rivals = [other for other in worst if (other, name) in clashes or (name, other) in clashes]
            blamed[name] = _TOSS_UP.format(name, rivals[0]) if rivals else _OUTVOTED.format(name)
        return blamed

    def _mean_share(self, name: str, ignored: Collection[str]) -> float:
        """A sensor that has moved differs from all others, and one that has not from that one alone."""
        pairs = (
            pair for names, pair in self._pairs.items() if name in names and set(names).isdisjoint(ignored)
        )
        return float(np.nanmean([pair.share for pair in pairs]))

    @cached_property
    def _floor_points(self) -> dict[str, int]:
        clouds = {
            s.name: grid_points(s.depth, self._scene.background[s.name].depth_mm) for s in self._sensors
        }
        return {name: int(np.sum(np.abs(cloud[..., 2]) < _ON_FLOOR_M)) for name, cloud in clouds.items()}
