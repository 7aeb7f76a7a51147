"""Walking. Footprints are laid along the path first, so a foot on the ground cannot slide."""

from dataclasses import replace

import numpy as np

from action_annot.model.arrays import Floats
from action_annot.simulation.body import Body
from action_annot.simulation.key_poses import Spot
from action_annot.simulation.paths import FloorPath, direction
from action_annot.simulation.stance import Stance, ease

# Times are in steps. At a whole number the pelvis passes over one foot while the other is in mid-swing.
HALF_SWING = 0.4
HEEL_RISE = 0.4
_AROUND = np.linspace(-0.5, 0.5, 21)


def natural_step_m(body: Body, speed_m_s: float) -> float:
    return 0.67 * body.leg_m * np.sqrt(speed_m_s)


class Walk:
    """From standing at the start of a path to standing at its end. Equal `step_m` keep people in step."""

    def __init__(self, body: Body, path: FloorPath, speed_m_s: float, step_m: float | None = None) -> None:
        self._body, self._path = body, path
        step_m = step_m or natural_step_m(body, speed_m_s)
        self._steps = max(1, round(path.length_m / step_m))
        self._step_m = path.length_m / self._steps
        self._step_s = step_m / speed_m_s
        self.duration_s = float((self._steps + 1) * self._step_s)

    def __call__(self, time_s: float) -> Stance:
        body, phase = self._body, time_s / self._step_s - 0.5
        # The mean over one step starts and stops the body gently.
        passed = np.clip(phase + _AROUND, 0, self._steps)
        pace = float(passed[-1] - passed[0])
        stride = pace * self._step_m / body.leg_m
        place, heading = self._path.at((passed.mean() + 0.13 * pace) * self._step_m)
        standing = Spot(body, place, heading).standing()

        ankles = np.array([self._ankle(side, phase, stride) for side in (0, 1)])
        over_left = pace * np.cos(np.pi * phase)
        left_leads = -stride * np.sin(np.pi * phase)
        bob_m = body.leg_m * stride**2 * (0.004 + 0.085 * np.sin(np.pi * phase) ** 2)
        sway = 0.022 * over_left * direction(heading + np.pi / 2)
        pelvis = standing.pelvis + np.array([*sway, -bob_m])

        swings = np.array([-0.5, 0.5]) * left_leads
        x, y, z = standing.hands.T
        angle = np.arctan2(x, -z) + swings
        reach = np.hypot(x, z) * (1 - 0.25 * np.maximum(swings, 0) ** 2 - 0.01 * pace)
        hands = np.column_stack([reach * np.sin(angle), y, -reach * np.cos(angle)])
        return replace(
            standing, pelvis=pelvis, ankles=ankles, hands=hands, lean=0.06 * pace, twist=0.12 * left_leads
        )

    def _ankle(self, side: int, phase: float, stride: float) -> Floats:
        """The left foot takes the even footprints, the right the odd ones."""
        last = side + 2 * int(np.floor((phase - side + 1 - HALF_SWING) / 2))
        lift_off = last + 1 - HALF_SWING
        start, end = self._footprint(side, last), self._footprint(side, last + 2)
        heel = ease((phase - lift_off) / (2 * HEEL_RISE) + 0.75) * 0.19 * stride * self._body.leg_m
        swung = np.clip((phase - lift_off) / (2 * HALF_SWING), 0, 1)
        ankle = start + ease(swung) * (end - start)
        ankle[2] += heel * (1 - ease(swung)) + 0.035 * np.sin(np.pi * swung)
        return ankle

    def _footprint(self, side: int, step: int) -> Floats:
        place, heading = self._path.at(step * self._step_m)
        ankle = Spot(self._body, place, heading).standing().ankles[side]
        if 0 < step < self._steps:  # Walking feet fall nearer to the midline than standing ones.
            ankle[:2] += 0.3 * (place - ankle[:2])
        return ankle
