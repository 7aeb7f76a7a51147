"""Lays a scene's floor plan into the cell, differently for each seed."""

import numpy as np

from action_annot.model.arrays import Floats
from action_annot.simulation.body import Body
from action_annot.simulation.key_poses import Spot
from action_annot.simulation.paths import direction
from action_annot.simulation.script import Script

Point = tuple[float, float]


class Plan:
    """A plan that is turned about the middle of the cell, and mirrored half of the time.

    `left` is 1, or -1 in a mirrored plan: it multiplies whatever goes or turns to the plan's left.
    """

    def __init__(self, rng: np.random.Generator, turn: float | None = None) -> None:
        self._rng = rng
        self._turn = rng.uniform(0, 2 * np.pi) if turn is None else turn
        self.left = int(rng.choice([-1, 1]))

    @property
    def right_hand(self) -> int:
        """The side of a body, 0 for its left and 1 for its right, that the plan takes for the right."""
        return int(self.left > 0)

    def at(self, x: float, y: float) -> Floats:
        return x * direction(self._turn) + self.left * y * direction(self._turn + np.pi / 2)

    def near(self, *points: Point, within_m: float = 0.12) -> list[Floats]:
        """The places (2,) of points, each a little off."""
        return [self.at(*(point + self._rng.uniform(-within_m, within_m, 2))) for point in points]

    def heading(self, angle: float) -> float:
        return self._turn + self.left * angle

    def start(self, body: Body, place: Floats, angle: float) -> Script:
        """A script that opens with a moment of standing at a place in the cell."""
        return Script(Spot(body, place, self.heading(angle))).wait(self._rng.uniform(0.2, 0.5))
