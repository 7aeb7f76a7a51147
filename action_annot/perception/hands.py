"""The stage that follows the blob of each hand at work, at the full resolution of the depth images."""

from dataclasses import dataclass
from functools import cached_property
from math import dist

import numpy as np

from action_annot.model.arrays import NS_PER_S, Floats
from action_annot.model.frames import FrameSet, Rig
from action_annot.model.skeleton import ELBOWS, WRISTS, Joint, Skeleton
from action_annot.model.tool_settings import ToolSettings
from action_annot.model.tracks import Poses
from action_annot.model.work_plane import WorkPlane
from action_annot.perception.background import Background
from action_annot.perception.hand_blob import SEARCH_M, Others, find_blob
from action_annot.perception.motion import transition
from action_annot.perception.work_planes import find_work_planes

_WALKING_M_S, _PACE_S = 0.4, 0.4
_HANGING = -0.85
_BLOB_SIGMA_M, _ACCELERATION_M2_S3, _FIRST_SPEED_SIGMA_M_S = 0.004, 1.0, 0.5
_MAX_UNSEEN_S = 0.2


@dataclass
class _Hand:
    """A Kalman filter. `state` (2, 3) is place and velocity; the axes share one `covariance` (2, 2)."""

    state: Floats
    covariance: Floats
    stamp_ns: int
    seen_ns: int
    sensor: int

    def predict(self, stamp_ns: int) -> None:
        step, noise = transition((stamp_ns - self.stamp_ns) / NS_PER_S, _ACCELERATION_M2_S3)
        self.state, self.covariance = step @ self.state, step @ self.covariance @ step.T + noise
        self.stamp_ns = stamp_ns

    def update(self, place: Floats, sensor: int) -> None:
        gain = self.covariance[:, :1] / (self.covariance[0, 0] + _BLOB_SIGMA_M**2)
        self.state = self.state + gain * (place - self.state[0])
        self.covariance = self.covariance - gain * self.covariance[0]
        self.seen_ns, self.sensor = self.stamp_ns, sensor


class HandTracker:
    """It looks only at raised hands that are near a sensor, of people who do not walk."""

    def __init__(self, rig: Rig, background: Background, settings: ToolSettings) -> None:
        self._rig, self._sensors, self._background = rig, rig.sensors, background
        self._range_m = settings.hand_range_m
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

    @cached_property
    def planes(self) -> list[WorkPlane]:
        """Those of the background, found when first asked for."""
        return find_work_planes(self._rig, self._background)

    def _standing(self, poses: Poses) -> dict[int, Skeleton]:
        """Of those near a sensor. A point that lags the neck falls behind in step with the speed."""
        earlier, self._lagging, standing = self._lagging, {}, {}
        for pose in poses.poses:
            if not pose.skeleton:
                continue
            neck = pose.skeleton.joints[Joint.NECK]
            if any(dist(neck, sensor.depth.position) < self._range_m + 1 for sensor in self._sensors):
                stamp_ns, lagging = earlier.get(pose.track_id, (poses.stamp_ns, neck))
                lagging = neck + (lagging - neck) * np.exp(
                    -abs(poses.stamp_ns - stamp_ns) / NS_PER_S / _PACE_S
                )
                self._lagging[pose.track_id] = poses.stamp_ns, lagging
                if dist(neck[:2], lagging[:2]) < _WALKING_M_S * _PACE_S:
                    standing[pose.track_id] = pose.skeleton
        return standing

    def _follow(self, frame_set: FrameSet, person: int, skeleton: Skeleton, side: int) -> Floats | None:
        forearm = skeleton.joints[WRISTS[side]] - skeleton.joints[ELBOWS[side]]
        forearm /= max(np.linalg.norm(forearm), 1e-6)
        if not forearm[2] > _HANGING:
            return None
        guesses, hand = skeleton.hands, self._hands.get((person, side))
        if hand:
            hand.predict(frame_set.stamp_ns)
            if dist(hand.state[0], guesses[side]) < SEARCH_M:
                guesses[side] = (guesses[side] + hand.state[0]) / 2
        for index in self._views(frame_set, guesses[side], hand):
            sensor = self._sensors[index]
            depth_mm, backdrop = frame_set.frames[sensor.name].depth_mm, self._background[sensor.name]
            others = Others(guesses[1 - side], skeleton.joints[Joint.HEAD], self.planes)
            if (
                place := find_blob(guesses[side], forearm, others, sensor.depth, depth_mm, backdrop)
            ) is not None:
                if not hand:
                    covariance = np.diag(np.square([SEARCH_M, _FIRST_SPEED_SIGMA_M_S]))
                    hand = _Hand(np.array([place, np.zeros(3)]), covariance, frame_set.stamp_ns, 0, index)
                    self._hands[person, side] = hand
                hand.update(place, index)
                return hand.state[0]
        return None

    def _views(self, frame_set: FrameSet, place: Floats, hand: _Hand | None) -> list[int]:
        """The sensors in range, nearest first. Each sees another side of the hand, so the last one stays."""
        ranges_m = {
            i: dist(place, s.depth.position)
            for i, s in enumerate(self._sensors)
            if s.name in frame_set.frames
        }
        near = [index for index, range_m in ranges_m.items() if SEARCH_M < range_m < self._range_m]
        return sorted(near, key=lambda index: (not hand or index != hand.sensor, ranges_m[index]))
