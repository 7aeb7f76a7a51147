"""Key stances for each posture, sized to a body and set on a spot of the floor."""

from dataclasses import dataclass, replace

import numpy as np

from action_annot.model.arrays import Floats
from action_annot.model.skeleton import Joint
from action_annot.simulation.body import Body
from action_annot.simulation.paths import direction
from action_annot.simulation.props import SEAT_HEIGHT_M, STEP_DEPTH_M, STEP_HEIGHT_M
from action_annot.simulation.stance import SIDES, Stance

Triple = tuple[float, float, float]

HANGING = (0.10, 0.13, -0.96)
FOOT_SPACING_M = 0.2
SEAT_BEHIND_FEET_M = 0.42
FIRST_STEP_AHEAD_M = 0.3
HIP_ABOVE_SEAT_M = 0.09


@dataclass(frozen=True, eq=False)
class Spot:
    """Where a body stands: `place` (2,) is midway between its ankles."""

    body: Body
    place: Floats
    heading: float

    def standing(self) -> Stance:
        return self._stance(0.0, self.body.ankle_height_m + 0.994 * self.body.leg_m, HANGING)

    def bending(self) -> Stance:
        leg = self.body.leg_m
        height = self.body.ankle_height_m + 0.95 * leg
        return self._stance(-0.17 * leg, height, (0.15, 0.0, -0.93), lean=1.25, nod=-0.15)

    def stooping(self, depth: float) -> Stance:
        """Reaching down with back and knees, from standing at 0 to the shoulders half a metre lower at 1."""
        leg = self.body.leg_m
        height = self.body.ankle_height_m + 0.66 * leg
        deepest = self._stance(-0.24 * leg, height, (0.1, 0.15, -0.85), lean=1.0, nod=-0.3)
        return self.standing().towards(deepest, depth)

    def crouching(self) -> Stance:
        leg = self.body.leg_m
        height = self.body.ankle_height_m + 0.36 * leg
        return self._stance(-0.2 * leg, height, (0.55, -0.05, -0.55), lean=0.55, nod=-0.25)

    def half_kneeling(self) -> Stance:
        """On the right knee, with the left foot where it stood."""
        kneeling = self.kneeling()
        ankles = np.array([self.standing().ankles[0], kneeling.ankles[1]])
        return replace(kneeling, ankles=ankles, lean=0.25)

    def kneeling(self) -> Stance:
        thigh = self.body.length(Joint.LEFT_HIP, Joint.LEFT_KNEE)
        shin = self.body.leg_m - thigh
        knees_x = -0.3
        stance = self._stance(knees_x - 0.04, 0.065 + thigh, (0.35, 0.05, -0.8), lean=0.08, nod=0.1)
        return replace(stance, ankles=self._ankles(knees_x - 0.96 * shin, 0.19))

    def on_the_floor(self) -> Stance:
        """Seated on the floor and propped on the hands, between crouching and lying."""
        return self._stance(-0.55 * self.body.leg_m, 0.12, (-0.35, 0.25, -0.68), lean=-0.35, nod=0.3)

    def lying(self) -> Stance:
        leg = self.body.leg_m
        stance = self._stance(-0.55 * leg, 0.12, (0.93, 0.25, -0.12), lean=-np.pi / 2)
        return replace(stance, ankles=self._ankles(0.44 * leg, 0.08))

    def over_seat(self) -> Stance:
        """Halfway down to a seat that stands behind the spot."""
        height = SEAT_HEIGHT_M + 0.3 * self.body.leg_m
        return self._stance(-0.6 * SEAT_BEHIND_FEET_M, height, (0.3, 0.05, -0.8), lean=0.65, nod=-0.3)

    def sitting(self) -> Stance:
        height = SEAT_HEIGHT_M + HIP_ABOVE_SEAT_M
        return self._stance(-SEAT_BEHIND_FEET_M, height, (0.48, -0.05, -0.68), lean=0.04)

    def climbing(self, left_step: int, right_step: int) -> Stance:
        """Each foot on a step of a ladder that stands ahead of the spot; step 0 is the floor."""
        steps = np.array([left_step, right_step])
        ahead = np.where(steps > 0, FIRST_STEP_AHEAD_M + (steps - 1) * STEP_DEPTH_M, 0)
        ground = steps * STEP_HEIGHT_M
        height = ground.min() + self.body.ankle_height_m + 0.96 * self.body.leg_m
        stance = self._stance(ahead.mean() - 0.1, height, (0.7, 0.15, -0.25), lean=0.2)
        hands = stance.hands - np.outer(steps - steps.mean(), [0, 0, 0.35])
        ankles = self._ankles(ahead, ground + self.body.ankle_height_m)
        return replace(stance, ankles=ankles, hands=hands, ground_z=ground)

    def _stance(
        self, ahead_m: float, height_m: float, hand: Triple, lean: float = 0, nod: float = 0
    ) -> Stance:
        pelvis = np.array([*(self.place + ahead_m * direction(self.heading)), height_m])
        hands = np.array([hand, hand]) * [[1, 1, 1], [1, -1, 1]]
        ankles = self._ankles(0, self.body.ankle_height_m)
        return Stance(pelvis, self.heading, ankles, hands, np.zeros(2), lean, nod)

    def _ankles(self, ahead_m: float | Floats, height_m: float | Floats) -> Floats:
        both = np.ones(2)
        aside = np.outer(SIDES * FOOT_SPACING_M / 2, direction(self.heading + np.pi / 2))
        places = self.place + np.outer(ahead_m * both, direction(self.heading)) + aside
        return np.column_stack([places, height_m * both])
