"""A stick figure that is moved through key poses, a whole take at a time, to make training data.

It has no skin and needs no sensor, so hours of motion take seconds.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from action_annot.model.arrays import Floats
from action_annot.model.skeleton import ANKLES, ELBOWS, HIPS, KNEES, SHOULDERS, WRISTS, Joint
from action_annot.model.vectors import unit
from action_annot.simulation.skinning import UP
from action_annot.simulation.stance import middle_joint

FPS = 30
STANDING_M, ANKLE_M = 0.895, 0.08

_THIGH_M, _SHIN_M, _UPPER_ARM_M, _FOREARM_M = 0.41, 0.41, 0.28, 0.25
_QUICKEST_S = 0.2
_RESTLESSNESS = {"pelvis": 0.008, "hand": 0.025, "other": 0.025, "flare": 0.1, "foot": 0, "stance": 0}


class Puppet:
    """It starts facing along x. Its handles are:

    - `pelvis`, and the ankles `foot` (right) and `stance` (left): positions (3,) in metres.
    - `hand` (right) and `other` (left): forward, outward and up from the shoulder, in arm lengths.
    - `lean` and `nod` forward, `roll` to the right, `twist` to the left: radians. `flare` lifts the elbows.
    """

    def __init__(self, rng: np.random.Generator, **pose: Any) -> None:
        self.rng, self.time_s = rng, 0.0
        self._leisure = min(rng.uniform(0.35, 1.3), 1)
        self.parts: list[tuple[str, float, float]] = []
        self.pose = {name: np.array(value, float) for name, value in pose.items()}
        self._keys = [(0.0, self.pose)]

    def any(self, low: Any, high: Any) -> Any:
        return self.rng.uniform(low, high)

    def maybe(self, chance: float) -> bool:
        return self.rng.random() < chance

    def to(self, seconds: float, **handles: Any) -> None:
        """Moves these handles, and holds the others. A brisk puppet takes less than the time given."""
        seconds = min(seconds, _QUICKEST_S + self._leisure * (seconds - _QUICKEST_S))
        goal = self.pose | {name: np.array(value, float) for name, value in handles.items()}
        if lifted := [name for name in ("hand", "other") if abs(goal[name][2] - self.pose[name][2]) > 0.9]:
            # A hand rises in an arc, not through the shoulder.
            halfway = {name: (value + self.pose[name]) / 2 for name, value in goal.items()}
            bulge = self.any([0.25, 0, 0], [0.6, 0.3, 0])
            halfway |= {name: np.maximum(halfway[name], bulge - UP) for name in lifted}
            self._keys.append((self.time_s + seconds / 2, halfway))
        self.time_s, self.pose = self.time_s + seconds, goal
        self._keys.append((self.time_s, goal))

    @contextmanager
    def doing(self, label: str) -> Iterator[None]:
        start_s = self.time_s
        yield
        self.parts.append((label, start_s, self.time_s))

    def skeletons(self, legs: Floats | None = None) -> Floats:
        """(frames, 15, 3). With `legs`, skeletons at the same rate, it walks as they do while they last."""
        frames = int(self.time_s * FPS) + 1 if legs is None else min(len(legs), int(self.time_s * FPS) + 1)
        at = self._handles(frames)
        heading = np.zeros(frames)
        if legs is not None:
            legs = legs[:frames]
            x, y, _ = gaussian_filter1d(legs[:, Joint.LEFT_HIP] - legs[:, Joint.RIGHT_HIP], 5, axis=0).T
            heading, dips_m = np.arctan2(-x, y), np.maximum(STANDING_M - at["pelvis"][:, 2:], 0)
            at["pelvis"] = legs[:, Joint.PELVIS] - dips_m * UP
            at["stance"], at["foot"] = legs[:, ANKLES].swapaxes(0, 1)
            lead_m = ((at["stance"] - at["foot"])[:, :2] * np.c_[np.cos(heading), np.sin(heading)]).sum(1)
            swing = self.any(0, 0.6) * lead_m
            for name, sign in ("hand", 1), ("other", -1):
                at[name][:, 0] += sign * swing * np.clip(-10 * at[name][:, 2] - 7.8, 0, 1)
        facing, chest, head = (
            Rotation.from_euler("ZYX", np.c_[heading + twist, lean, roll]).as_matrix()
            for twist, lean, roll in (
                (0.3 * at["twist"], 0 * heading, 0 * heading),
                (at["twist"], at["lean"], at["roll"]),
                (0.3 * at["twist"], at["lean"] + at["nod"], at["roll"]),
            )
        )
        joints = np.empty((frames, len(Joint), 3))
        joints[:, Joint.PELVIS] = at["pelvis"]
        joints[:, Joint.NECK] = at["pelvis"] + self.any(0.38, 0.52) * chest[..., 2]
        joints[:, Joint.HEAD] = joints[:, Joint.NECK] + head @ self.any([-0.01, 0, 0.16], [0.07, 0, 0.3])
        shoulder_m, hip_m, left = self.any(0.13, 0.2), self.any(0.07, 0.11), facing[..., 1]
        for side, (sign, hand, foot) in enumerate(((1, "other", "stance"), (-1, "hand", "foot"))):
            # Outward is measured from where an average shoulder is, so that hands meet on any build.
            reach = (_UPPER_ARM_M + _FOREARM_M) * at[hand] * [1, sign, 1] + [0, sign * (0.17 - shoulder_m), 0]
            reach = np.einsum("nij,nj->ni", facing, reach)
            shoulder = joints[:, Joint.NECK] + sign * shoulder_m * chest[..., 1]
            bend = np.cross(left, unit(reach)) + sign * at["flare"][:, None] * left - 0.4 * UP
            arm = [SHOULDERS[side], ELBOWS[side], WRISTS[side]]
            joints[:, arm] = _limb(shoulder, reach, bend, _UPPER_ARM_M, _FOREARM_M)
            hip = at["pelvis"] + sign * hip_m * left
            bend = np.cross(unit(at[foot] - hip), left) + sign * self.any(0, 0.4) * left
            joints[:, [HIPS[side], KNEES[side], ANKLES[side]]] = _limb(
                hip, at[foot] - hip, bend, _THIGH_M, _SHIN_M
            )
        return joints

    def _handles(self, frames: int) -> dict[str, Floats]:
        """Each handle over time. Nobody keeps quite still, or moves all of their limbs in step."""
        keys = np.array([np.hstack(list(pose.values())) for _, pose in self._keys])
        curves = PchipInterpolator([time_s for time_s, _ in self._keys], keys)(np.arange(frames) / FPS)
        sway = 6 * gaussian_filter1d(self.rng.normal(size=curves.shape), 10, axis=0) * self.any(0.3, 1.3)
        handles, first = {}, 0
        for name, value in self.pose.items():
            columns = slice(first, first + value.size) if value.ndim else first
            lagged = np.clip(np.arange(frames) + self.rng.integers(-1, 2), 0, frames - 1)
            handles[name] = curves[lagged, columns] + _RESTLESSNESS.get(name, 0.025) * sway[:, columns]
            first += value.size
        return handles


def _limb(roots: Floats, reaches: Floats, bends: Floats, upper_m: float, lower_m: float) -> Floats:
    """Root, middle and end (frames, 3, 3), with the end as near to its reach as it gets."""
    spans = np.clip(np.linalg.norm(reaches, axis=1, keepdims=True), 0.12, 0.998 * (upper_m + lower_m))
    along = unit(reaches)
    middles = roots + middle_joint(along, spans, bends, upper_m, lower_m)
    return np.stack([roots, middles, roots + spans * along], axis=1)
