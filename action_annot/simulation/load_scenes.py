"""Scenes in which people carry, push and climb things."""

from functools import partial

import numpy as np
from numpy.random import Generator

from action_annot.model.arrays import Floats
from action_annot.model.skeleton import Joint
from action_annot.model.transforms import LINK_FROM_OPTICAL, apply, look_at
from action_annot.simulation import props
from action_annot.simulation.actors import Actor
from action_annot.simulation.body import pick_bodies
from action_annot.simulation.gait import natural_step_m
from action_annot.simulation.handling import (
    HAND_M,
    REACH_S,
    Load,
    Span,
    Worker,
    both_hands,
    carry,
    resting,
    shift,
    wait_for_all,
)
from action_annot.simulation.key_poses import FIRST_STEP_AHEAD_M
from action_annot.simulation.paths import FloorPath, direction
from action_annot.simulation.plan import Plan
from action_annot.simulation.stance import SIDES

AHEAD_OF_FEET_M = 0.12
"""Where a handle is easiest to reach for someone who stoops beside it."""


def suitcase(rng: Generator, duration_s: float) -> list[Actor]:
    plan, (body,), speed = Plan(rng), pick_bodies(rng, 1), rng.uniform(0.9, 1.1)
    script = plan.start(body, plan.near((-1.4, -0.5))[0], -0.7)
    worker = Worker(script.walk(plan.near((0.1, -1.15)), plan.heading(0), speed), rng)
    size = rng.uniform(0.55, 0.7), rng.uniform(0.18, 0.24), rng.uniform(0.4, 0.48)
    side, out_m = plan.right_hand, 0.26 + size[1] / 2
    handle = np.array([0, 0, size[2] + props.HANDLE_RISE_M])
    case = carry(
        props.case(size, props.paint(rng), [0]),
        {worker: {side: handle}},
        partial(worker.floor, shift(AHEAD_OF_FEET_M, SIDES[side] * out_m, 0)),
        worker.with_pelvis(shift(*worker.hanging(side, out_m) - handle)),
        partial(script.walk, plan.near((1.15, -0.2), (0.9, 0.85), (-0.2, 1.15)), plan.heading(np.pi), speed),
    )
    script.walk(plan.near((-1.1, 0.6), (-0.9, -0.6)), speed_m_s=speed)
    return [worker, case]


def ladder(rng: Generator, duration_s: float) -> list[Actor]:
    plan, (body,), speed = Plan(rng), pick_bodies(rng, 1), rng.uniform(0.75, 0.9)
    script = plan.start(body, plan.near((-1.55, -0.4))[0], -0.6)
    worker = Worker(script.walk(plan.near((-0.3, -0.9)), plan.heading(0), speed), rng)

    def rails(z: float) -> dict[int, Floats]:
        return both_hands(props.RAIL_SLOPE * z - HAND_M, props.RAIL_Y_M + HAND_M, z)

    steps = carry(
        props.portable_ladder(),
        {worker: rails(0.95)},
        partial(worker.floor, shift(FIRST_STEP_AHEAD_M, 0, 0)),
        # Tipped back until its rails are upright, and high enough for the feet to swing under it.
        worker.over_floor(shift(0.47, 0, 0.25, pitch=-np.arctan(props.RAIL_SLOPE))),
        partial(script.walk, plan.near((0.6, -0.1), (0.0, 0.75)), plan.heading(2.9), speed),
    )

    def on_rail(side: int, time_s: float) -> Floats:
        z = min(script(time_s).joints[Joint.NECK, 2] - 0.25, 1.8)
        return apply(steps.pose(time_s), rails(z)[side])

    start_s = script.duration_s
    end_s = script.climb(props.LADDER_STEPS, 0.6, swing_back_m=0.27).duration_s
    # From the floor the rails are out of reach.
    worker.hold({side: partial(on_rail, side) for side in (0, 1)}, Span(start_s + 1.6, end_s - 1.4))
    steps.used_by(worker, "climb", lambda time_s: script(time_s).posture == "climbing")
    return [worker, steps]


def cart(rng: Generator, duration_s: float) -> list[Actor]:
    plan, (body,), speed = Plan(rng), pick_bodies(rng, 1), rng.uniform(0.65, 0.8)
    script = plan.start(body, plan.near((-1.55, 0.3))[0], -1.3)
    worker = Worker(script.walk(plan.near((-0.6, -0.85)), plan.heading(0)), rng)
    ahead = shift(0.36, 0, 0)
    trolley = Load(props.cart(rng), resting(worker.floor(ahead)))
    start_s = script.wait(REACH_S).duration_s
    end_s = script.walk(
        plan.near((0.55, -0.25), (0.55, 0.5), (-0.1, 0.85)), plan.heading(np.pi), speed
    ).duration_s
    trolley.move(worker.over_floor(ahead), Span(start_s, start_s))
    trolley.move(resting(worker.floor(ahead)), Span(end_s, end_s))
    worker.hold(trolley.handles(both_hands(0, 0.18, props.CART_HANDLE_Z_M + HAND_M)), Span(start_s, end_s))
    trolley.used_by(worker, "push", Span(start_s, end_s).covers)
    script.wait(REACH_S).turn(plan.left * 1.9).walk(plan.near((0.3, -0.3), (0.9, -1.2)))
    return [worker, trolley]


def handover(rng: Generator, duration_s: float) -> list[Actor]:
    plan, apart_m, held_m = Plan(rng), 1.04, 0.4
    pair = []
    for body, way in zip(pick_bodies(rng, 2), (1, -1), strict=True):
        facing = 0 if way > 0 else np.pi
        script = plan.start(body, plan.near((-0.9 * way, 1.25 * way))[0], facing - 2.0)
        waypoints = [*plan.near((-1.15 * way, 0.45 * way), within_m=0.08), plan.at(-way * apart_m / 2, 0)]
        pair.append(Worker(script.walk(waypoints, plan.heading(facing), rng.uniform(0.75, 0.95)), rng))
    giver, taker = pair
    size = rng.uniform(0.32, 0.38), rng.uniform(0.34, 0.42), rng.uniform(0.22, 0.32)
    parcel = Load(props.parcel(size), giver.with_pelvis(shift(held_m, 0, 0.22)))
    met_s = wait_for_all(pair)
    offered, drawn_in = Span(met_s, met_s + 0.8), Span(met_s + 1.4, met_s + 2.2)
    parcel.move(resting(giver.floor(shift(apart_m / 2, 0, 1.18))), offered)
    parcel.move(taker.with_pelvis(shift(held_m, 0, 0.22, heading=np.pi)), drawn_in)
    for worker, way, span in (
        (giver, 1, Span(0, drawn_in.start_s)),
        (taker, -1, Span(offered.end_s, np.inf)),
    ):
        worker.hold(parcel.handles(both_hands(-0.1 * way, way * (size[1] / 2 + HAND_M), -0.03)), span)
        parcel.used_by(worker, "carry", span.covers)
        worker.script.wait_until(drawn_in.end_s).turn(-plan.left * 1.7)
        worker.script.walk(plan.near((-0.7 * way, -0.8 * way), (0.4 * way, -1.25 * way)))
    return [giver, taker, parcel]


def joint_carry(rng: Generator, duration_s: float) -> list[Actor]:
    """One behind the other on a circle, and in step, so that their hands stay the same distance apart."""
    plan, radius_m, out_m = Plan(rng), 1.25, 0.44
    apart, carried = rng.uniform(0.85, 0.95), rng.uniform(2.6, 3)  # Angles around the circle.
    side, speed, bodies = plan.right_hand, rng.uniform(0.7, 0.85), pick_bodies(rng, 2)

    def around(angle: float, share: float = 1) -> Floats:
        return plan.at(*share * radius_m * direction(angle))

    pair = []
    for body, angle in zip(bodies, (apart, 0), strict=True):
        script = plan.start(body, around(angle - 1.3, 0.65), angle + 0.1)
        pair.append(Worker(script.walk([around(angle)], plan.heading(angle + np.pi / 2)), rng))

    def walk() -> None:
        step_m = min(natural_step_m(body, speed) for body in bodies)
        for worker, angle in zip(pair, (apart, 0), strict=True):
            heading, arc = worker.script.spot.heading, np.linspace(angle, angle + carried, 12)
            path = FloorPath([around(on) for on in arc], heading, heading + plan.left * carried)
            worker.script.follow(path, speed, step_m)

    height_m = rng.uniform(0.34, 0.42)
    handle_z = height_m + props.HANDLE_RISE_M

    def hung_from(front: Floats, back: Floats) -> Floats:
        return look_at((front + back)[:3, 3] / 2, front[:3, 3]) @ LINK_FROM_OPTICAL.T @ shift(0, 0, -handle_z)

    half_m = (radius_m + out_m) * np.sin(apart / 2)
    beside = shift(0.03, SIDES[side] * out_m, handle_z)
    hands = [worker.with_pelvis(shift(*worker.hanging(side, out_m))) for worker in pair]
    crate = carry(
        props.case((2 * half_m + 0.4, 0.22, height_m), props.WOOD, [half_m, -half_m]),
        {
            worker: {side: np.array([x, 0, handle_z])}
            for worker, x in zip(pair, (half_m, -half_m), strict=True)
        },
        lambda: hung_from(*(worker.floor(beside) for worker in pair)),
        lambda time_s: hung_from(*(hand(time_s) for hand in hands)),
        walk,
    )
    pair[0].script.walk([around(carried + apart + 0.8), around(carried + apart + 1.6)])
    pair[1].script.turn(plan.left * 1.1).walk([around(carried + 2.9, 0.5)])
    return [*pair, crate]
