"""The built-in scenes. Each casts its actors from a random generator, for a recording of a given length."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from action_annot.model.arrays import Floats
from action_annot.simulation import load_scenes, people_scenes, props, robot_scenes, room, workbench
from action_annot.simulation.actors import Actor, person, vehicle
from action_annot.simulation.body import Body, pick_bodies
from action_annot.simulation.key_poses import FIRST_STEP_AHEAD_M, SEAT_BEHIND_FEET_M, Spot
from action_annot.simulation.mesh import Mesh
from action_annot.simulation.paths import FloorPath, circle, direction, wander
from action_annot.simulation.script import Script

Rng = np.random.Generator

SPARE_PATH_M = 4.0
"""Paths run on past the end of the recording, so that nobody stops in it."""

BEFORE_CHAIR = room.CHAIR_PLACE + SEAT_BEHIND_FEET_M * direction(room.CHAIR_HEADING)
BEFORE_LADDER = room.LADDER_PLACE - FIRST_STEP_AHEAD_M * direction(room.LADDER_HEADING)


@dataclass(frozen=True)
class Scene:
    """`furniture` is added to the room's, and the pose (4, 4) `near_sensor` replaces the first sensor's."""

    cast: Callable[[Rng, float], list[Actor]]
    duration_s: float
    furniture: tuple[Mesh, ...] = ()
    near_sensor: Floats | None = None


def walker(rng: Rng, duration_s: float) -> list[Actor]:
    (body,) = pick_bodies(rng, 1)
    speed = rng.uniform(0.9, 1.1)
    path = wander(rng.spawn(1)[0], room.WORKING_RADIUS_M, speed * duration_s + SPARE_PATH_M)
    return [person(body, Script.along(body, path, speed), rng)]


def postures(rng: Rng, duration_s: float) -> list[Actor]:
    (body,) = pick_bodies(rng, 1)
    middle = rng.uniform(-0.2, 0.2, 2)
    script = Script.along(body, FloorPath([(-1.4, -1.0), (-0.2, -1.2), (0.5, -0.6), middle]), 0.9)
    script.wait(2).bend(2).wait(0.5).crouch(2).wait(0.5).kneel(2).wait(0.5).lie(2.5).wait(0.5)
    script.walk([(-0.45, 1.2), BEFORE_CHAIR], heading=0).turn(room.CHAIR_HEADING).sit(2.5).wait(0.5)
    script.walk([(0.5, 0.5), BEFORE_LADDER], room.LADDER_HEADING).climb(props.LADDER_STEPS, 1)
    return [person(body, script, rng)]


def still(rng: Rng, duration_s: float) -> list[Actor]:
    stander, sitter = pick_bodies(rng, 2)
    standing = Script(Spot(stander, rng.uniform(-0.8, 0.8, 2), rng.uniform(0, 2 * np.pi)))
    sitting = Script(Spot(sitter, BEFORE_CHAIR, room.CHAIR_HEADING), seated=True)
    return [person(stander, standing, rng), person(sitter, sitting, rng)]


def pair(rng: Rng, duration_s: float) -> list[Actor]:
    inner, outer = pick_bodies(rng, 2)
    angle = rng.uniform(0, 2 * np.pi)
    return [
        _circling(inner, rng, duration_s, 1.0, angle, rng.uniform(0.8, 0.9), clockwise=False),
        _circling(outer, rng, duration_s, 1.6, angle - 2.0, rng.uniform(1.0, 1.1), clockwise=True),
    ]


def objects(rng: Rng, duration_s: float) -> list[Actor]:
    (body,) = pick_bodies(rng, 1)
    angle, speed = rng.uniform(0, 2 * np.pi), 0.6
    agv_path, cabinet_path = (circle(1.7, angle + ahead, speed * duration_s) for ahead in (0, np.pi))
    return [
        _circling(body, rng, duration_s, 0.7, angle, 0.75, clockwise=True),
        vehicle(props.loaded_agv(), agv_path, speed),
        vehicle(props.rolling_cabinet(), cabinet_path, speed),
    ]


def demo(rng: Rng, duration_s: float) -> list[Actor]:
    worker, passer = pick_bodies(rng, 2)
    work = Script.along(worker, FloorPath([(0.9, 0.9), (0.45, -0.1), (-0.2, -0.1)]), 0.9)
    work.wait(0.6).bend(1.0).wait(0.2).crouch(1.4)
    return [
        person(worker, work, rng),
        _circling(passer, rng, duration_s, 1.65, 1.9, 0.8, clockwise=False),
        vehicle(props.loaded_agv(), circle(1.65, -1.2, 0.8 * duration_s), 0.8),
    ]


def _circling(
    body: Body, rng: Rng, duration_s: float, radius_m: float, angle: float, speed_m_s: float, clockwise: bool
) -> Actor:
    path = circle(radius_m, angle, speed_m_s * duration_s + SPARE_PATH_M, clockwise)
    return person(body, Script.along(body, path, speed_m_s), rng)


_WORKSTATION = (workbench.furniture(),), workbench.NEAR_SENSOR

SCENES = {
    "walker": Scene(walker, 10),
    "postures": Scene(postures, 52),
    "still": Scene(still, 5),
    "pair": Scene(pair, 10),
    "objects": Scene(objects, 10),
    "empty": Scene(lambda rng, duration_s: [], 2),
    "demo": Scene(demo, 8),
    "through": Scene(people_scenes.through, 13),
    "suitcase": Scene(load_scenes.suitcase, 16),
    "ladder": Scene(load_scenes.ladder, 20),
    "cart": Scene(load_scenes.cart, 15),
    "brush": Scene(people_scenes.brush, 11),
    "handover": Scene(load_scenes.handover, 11),
    "joint_carry": Scene(load_scenes.joint_carry, 17),
    "kneel": Scene(people_scenes.kneel, 17),
    "robots": Scene(robot_scenes.robots, 18),
    "robots_alone": Scene(robot_scenes.robots_alone, 10),
    "crowd": Scene(people_scenes.crowd, people_scenes.CROWD_S),
    "workbench": Scene(workbench.workbench, workbench.DURATION_S, *_WORKSTATION),
    "workbench_empty": Scene(lambda rng, duration_s: [], 2, *_WORKSTATION),
}
