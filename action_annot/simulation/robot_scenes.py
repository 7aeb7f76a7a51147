"""Scenes with a robot arm and an AGV."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy.interpolate import CubicHermiteSpline

from action_annot.model.arrays import Floats
from action_annot.model.transforms import apply
from action_annot.simulation import props
from action_annot.simulation.actors import Actor
from action_annot.simulation.body import pick_bodies
from action_annot.simulation.handling import REACH_S, Load, Span, Worker
from action_annot.simulation.plan import Plan
from action_annot.simulation.robot import TOOL_M, RobotArm

# The plan has the arm, the person's lane and the AGV's lane side by side, at these x.
ARM_X_M, LANE_X_M, AGV_X_M = -0.92, 0.45, 1.13
LOWEST_ANGLES = (0.6, 0.1, 0.9, -0.8, 0.3, -1.2)
HIGHEST_ANGLES = (1.6, 0.7, 1.5, 0.8, 1.0, 1.2)
OFFERING_ANGLES = np.array([0, 0.6, 1.0, 0, 0.3, 0])
MOVE_S = 2.0


def robots(rng: Generator, duration_s: float) -> list[Actor]:
    """A person walks between arm and AGV, puts a hand to the tool while the arm waits, and walks on."""
    plan, (body,), speed = Plan(rng), pick_bodies(rng, 1), rng.uniform(0.7, 0.85)
    near, middle, far = (plan.at(LANE_X_M, y) for y in (-1.45, 0, 1.45))
    script = plan.start(body, near, np.pi / 2).walk([middle], speed_m_s=speed).turn(plan.left * np.pi / 2)
    touch = Span(script.wait(REACH_S).duration_s, script.wait(1.5).duration_s)
    script.wait(REACH_S).turn(-plan.left * np.pi / 2).walk([far], speed_m_s=speed)
    script.turn(np.pi).walk([near], speed_m_s=speed)
    worker = Worker(script, rng)
    arm = _arm(plan, rng, duration_s, Span(touch.start_s - REACH_S, touch.end_s + REACH_S))
    fingertips = apply(arm.poses(touch.start_s)[-1], np.array([0, 0, TOOL_M + 0.05]))
    worker.hold({plan.right_hand: lambda time_s: fingertips}, touch)
    arm.touches.append((worker, touch.covers))
    return [worker, arm, _agv(plan, rng)]


def robots_alone(rng: Generator, duration_s: float) -> list[Actor]:
    plan = Plan(rng)
    return [_arm(plan, rng, duration_s, None), _agv(plan, rng)]


def _arm(plan: Plan, rng: Generator, duration_s: float, pause: Span | None) -> RobotArm:
    base = props.on_floor(plan.at(ARM_X_M, 0), plan.heading(0))
    return RobotArm(base, _programme(rng.spawn(1)[0], duration_s, pause))


def _programme(rng: Generator, duration_s: float, pause: Span | None) -> Callable[[float], Floats]:
    """Swings from one side to the other, and holds the tool out during the pause."""
    times = np.arange(0, duration_s + 2 * MOVE_S, MOVE_S)
    keys = rng.uniform(LOWEST_ANGLES, HIGHEST_ANGLES, (len(times), len(LOWEST_ANGLES)))
    keys[::2, 0] *= -1
    if pause:
        before = times < pause.start_s - MOVE_S / 2
        resumed = pause.end_s + MOVE_S * np.arange(1, 1 + np.count_nonzero(~before))
        times = np.concatenate([times[before], pause, resumed])
        keys = np.vstack([keys[before], OFFERING_ANGLES, OFFERING_ANGLES, keys[~before]])
    return CubicHermiteSpline(times, keys, np.zeros_like(keys))


def _agv(plan: Plan, rng: Generator) -> Actor:
    """Shuttles along its lane, setting out beside the person."""
    period_s = rng.uniform(8, 11)

    def placement(time_s: float) -> Floats:
        y = -np.cos(2 * np.pi * time_s / period_s)
        return props.on_floor(plan.at(AGV_X_M, y), plan.heading(np.pi / 2))

    return Load(props.loaded_agv(), placement)
