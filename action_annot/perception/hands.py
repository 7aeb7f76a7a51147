"""The stage that follows the blob of each hand at work, at the full resolution of the depth images."""

from dataclasses import dataclass
from math import dist, hypot
from typing import Self

import numpy as np

from action_annot.model.arrays import NS_PER_S, Floats
from action_annot.model.camera import Sensor
from action_annot.model.frames import FrameSet
from action_annot.model.settings import ToolSettings
from action_annot.model.skeleton import ELBOWS, SHOULDERS, WRISTS, Joint, Skeleton, straight_hands
from action_annot.model.tracks import Poses
from action_annot.perception.hand_blob import SEARCH_M, Others, find_blob
from action_annot.perception.motion import transition
from action_annot.perception.scene import Scene

_WALKING_M_S, _PACE_S = 0.4, 0.4
_HANGING, _ARM_M = -0.85, 0.7
_BLOB_SIGMA_M, _ACCELERATION_M2_S3, _FIRST_SPEED_SIGMA_M_S = 0.004, 1.0, 0.5
_MAX_UNSEEN_S = 0.2
_OFFSET_S, _SLACK_M, _LEAP_M = 0.2, 0.02, 0.04


@dataclass
class _Hand:
    """A Kalman filter. `state` (2, 3) is place and velocity; the axes share one `covariance` (2, 2).

    A blob shows small strokes well, but where it lies on the hand changes with the view and the tool. So its
    smoothed `offset` (3,) from the skeleton's hand is taken off, but for a slack.
    """

    state: Floats
    covariance: Floats
    offset: Floats
    stamp_ns: int
    seen_ns: int
    sensor: Sensor

    @classmethod
    def at(cls, blob: Floats, rough: Floats, stamp_ns: int, sensor: Sensor) -> Self:
        covariance = np.diag(np.square([SEARCH_M, _FIRST_SPEED_SIGMA_M_S]))
        return cls(np.array([rough, np.zeros(3)]), covariance, blob - rough, stamp_ns, stamp_ns, sensor)

    def predict(self, stamp_ns: int) -> None:
        step, noise = transition((stamp_ns - self.stamp_ns) / NS_PER_S, _ACCELERATION_M2_S3)
        self.state, self.covariance = step @ self.state, step @ self.covariance @ step.T + noise
        self.stamp_ns = stamp_ns

    def update(self, blob: Floats, rough: Floats, sensor: Sensor) -> None:
        """`rough` (3,) is the skeleton's hand."""
        share = -np.expm1((self.seen_ns - self.stamp_ns) / NS_PER_S / _OFFSET_S)
        self.offset = self.offset + share * (blob - rough - self.offset)
        place = blob - self.offset * (1 - _SLACK_M / max(hypot(*self.offset), _SLACK_M))
        # A blob that leaps away from both the skeleton and the prediction has gone to the tool or the body.
        if dist(place, rough) > _LEAP_M and dist(place, self.state[0]) > dist(rough, self.state[0]):
            place = rough
        gain = self.covariance[:, :1] / (self.covariance[0, 0] + _BLOB_SIGMA_M**2)
        self.state = self.state + gain * (place - self.state[0])
        self.covariance = self.covariance - gain * self.covariance[0]
        self.seen_ns, self.sensor = self.stamp_ns, sensor


class HandTracker:
    """It looks only at raised hands that are near a sensor, of people who do not walk."""

    def __init__(self, scene: Scene, settings: ToolSettings) -> None:
        self._scene, self._range_m = scene, settings.hand_range_m
        self._hands: dict[tuple[int, int], _Hand] = {}
        self._lagging: dict[int, tuple[int, Floats]] = {}

    def step(self, frame_set: FrameSet, poses: Poses) -> dict[int, Floats]:
        """By track id, the left and right hand (2, 3), NaN where not found. People with none are left out."""
        stamp_ns, found = frame_set.stamp_ns, dict[int, Floats]()
        self._hands = {
            key: hand
            for key, hand in self._hands.items()
            if 0 < stamp_ns - hand.seen_ns < _MAX_UNSEEN_S * NS_PER_S
        }
        for person, skeleton in self._standing(poses).items():
            for side in (0, 1):
                if (place := self._follow(frame_set, person, skeleton, side)) is not None:
                    found.setdefault(person, np.full((2, 3), np.nan))[side] = place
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

    def _follow(self, frame_set: FrameSet, person: int, skeleton: Skeleton, side: int) -> Floats | None:
        bones = np.diff(skeleton.joints[[SHOULDERS[side], ELBOWS[side], WRISTS[side]]], axis=0)
        upper, forearm = bones / np.maximum(np.linalg.norm(bones, axis=1, keepdims=True), 1e-6)
        if not (upper[2] + forearm[2]) / 2 > _HANGING:
            return None
        guesses, hand = straight_hands(skeleton.joints), self._hands.get((person, side))
        guess = guesses[side]
        if hand:
            hand.predict(frame_set.stamp_ns)
        for sensor in self._in_range(guess, hand.sensor if hand else None):
            # Live, asking for a frame decodes it.
            if not (frame := frame_set.frames.get(sensor.name)):
                continue
            others = Others(guesses[1 - side], skeleton.joints[Joint.HEAD], self._scene.planes)
            backdrop = self._scene.background[sensor.name]
            place = find_blob(guess, forearm, others, sensor.depth, frame.depth_mm, backdrop)
            if place is not None:
                hand = self._hands[person, side] = hand or _Hand.at(place, guess, frame_set.stamp_ns, sensor)
                hand.update(place, guess, sensor)
                return hand.state[0]
        return None

    def _in_range(self, place: Floats, last: Sensor | None) -> list[Sensor]:
        """Nearest first. Each sees another side of the hand, so the last one stays first."""
        near = [s for s in self._scene.rig.sensors if dist(place, s.depth.position) < self._range_m]
        near = [s for s in near if s.depth.intrinsics.contains(s.depth.project(place[None]))[0]]
        return sorted(near, key=lambda sensor: (sensor is not last, dist(place, sensor.depth.position)))
