"""Where the cell's robots were at a stamp, from joint states or TF. Bags and live topics feed it alike."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import partial
from math import inf, pi, remainder
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from action_annot.model.arrays import Floats
from action_annot.model.cell import RobotEntry
from action_annot.model.frames import RobotPoses
from action_annot.model.transforms import rigid
from action_annot.sensors.series import Series
from action_annot.sensors.urdf import Urdf
from action_annot.wire.geometry import stamp_ns

TF, TF_STATIC = "/tf", "/tf_static"


class _NoPoseError(Exception):
    """Says what is lacking."""


class RobotHistory:
    """`topics` are those to `add`. `problems` says, by robot, why the last `at` left it out."""

    def __init__(self, entries: Mapping[str, RobotEntry], *, is_live: bool) -> None:
        self._robots = {name: (entry, Urdf(entry)) for name, entry in entries.items()}
        self._is_live = is_live
        self._joints: dict[tuple[str, str], Series] = defaultdict(partial(Series, is_live=is_live))
        self._frames: dict[str, tuple[str, bool, Series]] = {}
        self._turning = {name for _, urdf in self._robots.values() for name in urdf.endless}
        self.topics = sorted(
            {t for e in entries.values() for t in ([e.joint_states] if e.joint_states else [TF, TF_STATIC])}
        )
        self.problems: dict[str, str] = {}

    def add(self, topic: str, message: Any, arrival_ns: int) -> None:
        """`arrival_ns` stands in for a stamp of 0."""
        if topic in (TF, TF_STATIC):
            self._add_transforms(message.transforms, topic == TF_STATIC, arrival_ns)
            return
        stamp = stamp_ns(message) or arrival_ns
        for name, position in zip(message.name, message.position, strict=False):
            series = self._joints[topic, name]
            if name in self._turning and series.last and np.isfinite(position):
                position = series.last[0] + remainder(position - series.last[0], 2 * pi)
            series.add(stamp, (position,))

    def at(self, stamp: int, world: str) -> RobotPoses:
        poses, self.problems = {}, {}
        for name, (entry, urdf) in self._robots.items():
            try:
                poses[name] = self._link_poses(entry, urdf, stamp, world)
            except _NoPoseError as lack:
                self.problems[name] = (
                    f"The pose of {name} is not known, so its points are not removed: {lack}."
                )
        return poses

    def _add_transforms(self, transforms: Iterable[Any], is_static: bool, arrival_ns: int) -> None:
        for stamped in transforms:
            child, parent = stamped.child_frame_id.lstrip("/"), stamped.header.frame_id.lstrip("/")
            shift, turn = stamped.transform.translation, stamped.transform.rotation
            quaternion = [turn.x, turn.y, turn.z, turn.w]
            if not any(quaternion):
                continue
            if is_static or self._frames.get(child, ())[:2] != (parent, False):
                self._frames[child] = parent, is_static, Series(is_live=self._is_live)
            series = self._frames[child][2]
            # A quaternion and its negative are one rotation, but their mean is none.
            if series.last and np.dot(series.last[3:], quaternion) < 0:
                quaternion = [-part for part in quaternion]
            series.add(stamp_ns(stamped) or arrival_ns, (shift.x, shift.y, shift.z, *quaternion))

    def _link_poses(self, entry: RobotEntry, urdf: Urdf, stamp: int, world: str) -> Floats:
        if not entry.joint_states:
            frames = [entry.tf_prefix + link for link in urdf.links]
            return np.array([self._from_tf(frame, world, stamp, entry.max_age_s) for frame in frames])
        if not entry.base and urdf.root != world:
            raise _NoPoseError(f"its root link is {urdf.root}, not {world}. Give its `base` in the cell file")
        positions = {}
        for joint in urdf.joints:
            if (value := self._joints[entry.joint_states, joint].at(stamp, entry.max_age_s)) is None:
                raise _NoPoseError(f"{entry.joint_states} has no {joint} within {entry.max_age_s:g} s")
            positions[joint] = float(value[0])
        return urdf.link_poses(entry.base.matrix() if entry.base else np.eye(4), positions)

    def _from_tf(self, frame: str, world: str, stamp: int, max_age_s: float) -> Floats:
        (root, own), (world_root, worlds) = (self._in_root(f, stamp, max_age_s) for f in (frame, world))
        if root != world_root:
            raise _NoPoseError(f"TF does not connect {frame} to {world}")
        return np.linalg.solve(worlds, own)

    def _in_root(self, frame: str, stamp: int, max_age_s: float) -> tuple[str, Floats]:
        pose: Floats = np.eye(4)
        for _ in range(len(self._frames) + 1):
            if frame not in self._frames:
                return frame, pose
            parent, is_static, series = self._frames[frame]
            if (value := series.at(stamp, inf if is_static else max_age_s)) is None:
                raise _NoPoseError(f"TF has no {frame} within {max_age_s:g} s")
            frame, pose = parent, rigid(value[:3], Rotation.from_quat(value[3:])) @ pose
        raise _NoPoseError(f"TF has a loop through {frame}")
