"""The stage that stands in for perception where another body tracker gives the skeletons."""

import numpy as np

from action_annot.model.arrays import NS_PER_S, Floats
from action_annot.model.skeleton import Joint, Skeleton
from action_annot.model.tracks import Pose, Poses, Track, Tracks
from action_annot.perception.evidence import SURE
from action_annot.perception.motion import Motion

_FLESH_M = 0.1
_REMEMBER_S = 1.0


class GivenBodies:
    def __init__(self) -> None:
        self._motions: dict[int, tuple[int, Motion]] = {}

    def step(self, stamp_ns: int, ids: list[int], skeletons: Floats) -> tuple[Tracks, Poses]:
        """`skeletons` (ids, 15, 3) are in the world. One without a known joint is left out."""
        tracks, poses = [], []
        for track_id, joints in zip(ids, skeletons, strict=True):
            if (known := np.isfinite(joints[:, 0])).any():
                low, high = joints[known].min(axis=0) - _FLESH_M, joints[known].max(axis=0) + _FLESH_M
                place = joints[Joint.PELVIS] if known[Joint.PELVIS] else (low + high) / 2
                velocity = self._velocity(track_id, stamp_ns, place)
                tracks.append(Track(track_id, (low + high) / 2, high - low, velocity, {}, SURE))
                poses.append(Pose(track_id, Skeleton(joints, known.astype(float)), SURE, 0))
        oldest_ns = stamp_ns - _REMEMBER_S * NS_PER_S
        self._motions = {key: entry for key, entry in self._motions.items() if entry[0] >= oldest_ns}
        return Tracks(stamp_ns, tuple(tracks), np.zeros(0, int)), Poses(stamp_ns, tuple(poses))

    def _velocity(self, track_id: int, stamp_ns: int, place: Floats) -> Floats:
        seen_ns, motion = self._motions.get(track_id) or (stamp_ns, Motion(place))
        motion.predict((stamp_ns - seen_ns) / NS_PER_S)
        motion.update(place)
        self._motions[track_id] = stamp_ns, motion
        return motion.velocity.copy()
