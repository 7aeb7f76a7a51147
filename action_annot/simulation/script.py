"""A person's motion, written as one move after another, with the true posture at each moment."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Self

import numpy as np

from action_annot.model.arrays import Floats
from action_annot.simulation.body import Body
from action_annot.simulation.gait import Walk
from action_annot.simulation.key_poses import Spot
from action_annot.simulation.paths import FloorPath, direction
from action_annot.simulation.skinning import Pose
from action_annot.simulation.stance import Stance, ease

STOOP_S = 0.9
HEAD_START_S = 1.0
GETTING_GOING_S = 0.5
"""This much of each end of a walk is a transition."""


class Script:
    """Each move starts where the last one ended. The last stance holds for ever."""

    def __init__(self, spot: Spot, seated: bool = False) -> None:
        self.spot = spot
        self.duration_s = 0.0
        self._stance = spot.sitting() if seated else spot.standing()
        self._posture = "sitting" if seated else "standing"
        self._starts: list[float] = []
        self._moves: list[Callable[[float], Pose]] = []

    @classmethod
    def along(cls, body: Body, path: FloorPath, speed_m_s: float, step_m: float | None = None) -> Self:
        """A script that opens in mid-stride, a step or two along the path."""
        script = cls(Spot(body, *path.at(0)))
        script.follow(path, speed_m_s, step_m, HEAD_START_S)
        return script

    def __call__(self, time_s: float) -> Pose:
        if time_s >= self.duration_s:
            return self._stance.pose(self.spot.body, self._posture)
        index = bisect_right(self._starts, time_s) - 1
        return self._moves[index](time_s - self._starts[index])

    def wait(self, duration_s: float) -> Self:
        return self._go(self._stance, duration_s, self._posture)

    def wait_until(self, time_s: float) -> Self:
        return self.wait(time_s - self.duration_s) if time_s > self.duration_s else self

    def walk(
        self,
        waypoints: Sequence[Sequence[float] | Floats],
        heading: float | None = None,
        speed_m_s: float = 0.9,
    ) -> Self:
        """Walks through the waypoints, and arrives facing `heading` if given."""
        return self.follow(FloorPath([self.spot.place, *waypoints], self.spot.heading, heading), speed_m_s)

    def turn(self, angle: float) -> Self:
        """Turns left on the spot, in small steps."""
        count = int(np.ceil(abs(angle) / 1.1))
        first = 0 if angle > 0 else 1
        for _ in range(count):
            self.spot = replace(self.spot, heading=self.spot.heading + angle / count)
            turned = self.spot.standing()
            ankles = self._stance.ankles.copy()
            ankles[first] = turned.ankles[first]
            self._go(replace(self._stance.towards(turned, 0.5), ankles=ankles), 0.3)._go(turned, 0.3)
        return self

    def bend(self, hold_s: float) -> Self:
        return self._visit("bending", hold_s, [self.spot.bending()])

    def stoop(self, depth: float, hold_s: float) -> Self:
        return self._visit(None, hold_s, [self.spot.stooping(depth)], STOOP_S)

    def crouch(self, hold_s: float) -> Self:
        return self._visit("crouching", hold_s, [self.spot.crouching()])

    def kneel(self, hold_s: float) -> Self:
        return self._visit("kneeling", hold_s, [self.spot.half_kneeling(), self.spot.kneeling()])

    def lie(self, hold_s: float) -> Self:
        """Lies on the back, with the head about 1.2 m behind the spot."""
        way_down = [self.spot.crouching(), self.spot.on_the_floor(), self.spot.lying()]
        return self._visit("lying", hold_s, way_down)

    def sit(self, hold_s: float) -> Self:
        """Sits on a seat behind the spot."""
        return self._visit("sitting", hold_s, [self.spot.over_seat(), self.spot.sitting()], each_s=0.6)

    def climb(self, steps: int, hold_s: float, swing_back_m: float = 0) -> Self:
        """Goes up a ladder ahead of the spot, waits, and backs down. Climbing is both feet off the floor.

        A foot swings back and up on its way, to get round the steps.
        """
        feet = [(0, 0), *((k, k - 1) if k % 2 else (k - 1, k) for k in range(1, steps + 1)), (steps, steps)]
        was_up = False
        for left, right in [*feet, *feet[-2::-1]]:
            is_up = min(left, right) > 0
            self._go(
                self.spot.climbing(left, right), 0.7, "climbing" if was_up and is_up else None, swing_back_m
            )
            if left == right == steps:
                self._go(self._stance, hold_s, "climbing")
            was_up = is_up
        return self._go(self.spot.standing(), 0.5)

    def _visit(self, posture: str | None, hold_s: float, way: list[Stance], each_s: float = 0.9) -> Self:
        """Goes through key stances to a posture, holds it, and returns to standing the same way."""
        for stance in way:
            self._go(stance, each_s)
        self._go(way[-1], hold_s, posture)
        for stance in [*way[-2::-1], self.spot.standing()]:
            self._go(stance, each_s)
        return self

    def _go(
        self, end: Stance, duration_s: float, posture: str | None = None, swing_back_m: float = 0
    ) -> Self:
        start, body = self._stance, self.spot.body
        # A foot that goes somewhere is lifted on the way.
        lifts = np.minimum(0.4 * np.linalg.norm((end.ankles - start.ankles)[:, :2], axis=1), 0.08)
        swings = swing_back_m * np.outer(lifts > 0, [*-direction(end.heading), 0.6])

        def move(time_s: float) -> Pose:
            share = ease(time_s / duration_s)
            stance = start.towards(end, share)
            stance.ankles[:, 2] += lifts * np.sin(np.pi * share)
            stance.ankles[:] += swings * np.sin(np.pi * share)
            stance.ground_z[:] += swings[:, 2] * np.sin(np.pi * share)
            return stance.pose(body, posture)

        return self._add(move, duration_s, end)

    def follow(
        self, path: FloorPath, speed_m_s: float, step_m: float | None = None, skipped_s: float = 0.0
    ) -> Self:
        """Walks a path that starts at the spot."""
        body = self.spot.body
        walk = Walk(body, path, speed_m_s, step_m)

        def move(time_s: float) -> Pose:
            time_s += skipped_s
            under_way = GETTING_GOING_S <= time_s <= walk.duration_s - GETTING_GOING_S
            return walk(time_s).pose(body, "walking" if under_way else None)

        self.spot = Spot(body, *path.at(path.length_m))
        return self._add(move, max(walk.duration_s - skipped_s, 0), self.spot.standing())

    def _add(self, move: Callable[[float], Pose], duration_s: float, end: Stance) -> Self:
        self._starts.append(self.duration_s)
        self._moves.append(move)
        self.duration_s += duration_s
        self._stance = end
        return self
