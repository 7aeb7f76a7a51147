"""The stage that follows each hand at work, at the full resolution of the depth images."""

from dataclasses import dataclass
from math import dist
from typing import Self

import numpy as np

from action_annot.model.arrays import NS_PER_S, Floats
from action_annot.model.camera import Sensor
from action_annot.model.frames import Foreground, FrameSet
from action_annot.model.settings import ToolSettings
from action_annot.model.skeleton import ELBOWS, SHOULDERS, WRISTS, Joint, Skeleton, straight_hands
from action_annot.model.tracks import Poses
from action_annot.model.vectors import unit
from action_annot.perception.closeup import Closeup
from action_annot.perception.hand_blob import HandFinder
from action_annot.perception.motion import transition
from action_annot.perception.scene import Scene

_WALKING_M_S, _PACE_S = 0.4, 0.4
_HANGING_RISE, _ARM_M, _MIN_RANGE_M = -0.85, 0.7, 0.3
_HAND_SIGMA_M, _ACCELERATION_M2_S3, _FIRST_SPEED_SIGMA_M_S = 0.004, 1.0, 0.5
_MAX_UNSEEN_S = 0.2


@dataclass
class _Path:
    """A Kalman filter. `state` (2, 3) is place and velocity; the axes share one `covariance` (2, 2)."""

    state: Floats
    covariance: Floats
    stamp_ns: int
    sensor: Sensor

    @classmethod
    def at(cls, place: Floats, stamp_ns: int, sensor: Sensor) -> Self:
        covariance = np.diag(np.square([_HAND_SIGMA_M, _FIRST_SPEED_SIGMA_M_S]))
        return cls(np.array([place, np.zeros(3)]), covariance, stamp_ns, sensor)

    def through(self, place: Floats, stamp_ns: int, sensor: Sensor) -> Self:
        step, noise = transition((stamp_ns - self.stamp_ns) / NS_PER_S, _ACCELERATION_M2_S3)
        state, covariance = step @ self.state, step @ self.covariance @ step.T + noise
        gain = covariance[:, :1] / (covariance[0, 0] + _HAND_SIGMA_M**2)
        return type(self)(
            state + gain * (place - state[0]), covariance - gain * covariance[0], stamp_ns, sensor
        )


class HandTracker:
    """It looks only at raised hands that are near a sensor, of people who do not walk."""

    def __init__(self, scene: Scene, settings: ToolSettings) -> None:
        self._scene, self._range_m = scene, settings.hand_range_m
        self._finders: dict[tuple[int, int], HandFinder] = {}
        self._paths: dict[tuple[int, int], _Path] = {}
        self._lagging: dict[int, tuple[int, Floats]] = {}

    def step(self, frame_set: FrameSet, foreground: Foreground, poses: Poses) -> dict[int, Floats]:
        """By track id, the left and right hand (2, 3), NaN where not found. People with none are left out."""
        found, present = dict[int, Floats](), {pose.track_id for pose in poses.poses}
        self._finders = {
            (person, side): one for (person, side), one in self._finders.items() if person in present
        }
        self._paths = {
            key: path
            for key, path in self._paths.items()
            if 0 < frame_set.stamp_ns - path.stamp_ns < _MAX_UNSEEN_S * NS_PER_S
        }
        for person, skeleton in self._standing(poses).items():
            for side in (0, 1):
                if path := self._follow(frame_set, foreground, person, skeleton.joints, side):
                    self._paths[person, side] = path
                    found.setdefault(person, np.full((2, 3), np.nan))[side] = path.state[0]
        return found

    def _standing(self, poses: Poses) -> dict[int, Skeleton]:
        """Of those near a sensor. A point that lags the neck falls behind in step with the speed."""
        earlier, self._lagging, standing = self._lagging, {}, {}
        for pose in poses.poses:
            if not pose.skeleton:
                continue
            neck = pose.skeleton.joints[Joint.NECK]
            if any(dist(neck, s.depth.position) < self._range_m + _ARM_M for s in self._scene.rig.sensors):
                stamp_ns, lagging = earlier.get(pose.track_id, (poses.stamp_ns, neck))
                elapsed_s = abs(poses.stamp_ns - stamp_ns) / NS_PER_S
                lagging = neck + (lagging - neck) * np.exp(-elapsed_s / _PACE_S)
                self._lagging[pose.track_id] = poses.stamp_ns, lagging
                if dist(neck[:2], lagging[:2]) < _WALKING_M_S * _PACE_S:
                    standing[pose.track_id] = pose.skeleton
        return standing

    def _follow(
        self, frame_set: FrameSet, foreground: Foreground, person: int, joints: Floats, side: int
    ) -> _Path | None:
        bones = np.diff(joints[[SHOULDERS[side], ELBOWS[side], WRISTS[side]]], axis=0)
        if not unit(bones)[:, 2].mean() > _HANGING_RISE:
            return None
        guess, path = straight_hands(joints)[side], self._paths.get((person, side))
        stamp_ns = frame_set.stamp_ns
        for sensor in self._in_range(guess, foreground, path.sensor if path else None):
            # Live, asking for a frame decodes it.
            if not (frame := frame_set.frames.get(sensor.name)):
                continue
            backdrop = self._scene.background[sensor.name]
            closeup = Closeup(guess, sensor.depth, frame.depth_mm, backdrop, self._scene.planes)
            finder = self._finders.setdefault((person, side), HandFinder(side))
            if (place := finder.find(closeup, joints, stamp_ns)) is not None:
                return (path.through if path else _Path.at)(place, stamp_ns, sensor)
        return None

    def _in_range(self, place: Floats, foreground: Foreground, last: Sensor | None) -> list[Sensor]:
        """Nearest first. Each sees another side of the hand, so the last one stays first."""
        near = [
            sensor
            for index, sensor in enumerate(self._scene.rig.sensors)
            if dist(place, sensor.depth.position) < self._range_m
            and sensor.depth.to_optical(place[None])[0, 2] > _MIN_RANGE_M
            and sensor.depth.intrinsics.contains(sensor.depth.project(place[None]))[0]
            # A sensor that was left out, as a knocked one is, gives no foreground.
            and index in foreground.sensors
        ]
        return sorted(near, key=lambda sensor: (sensor is not last, dist(place, sensor.depth.position)))
