"""Scenes in which people come and go, touch, hide and crowd."""

import numpy as np
from numpy.random import Generator

from action_annot.model.arrays import Floats
from action_annot.model.skeleton import Joint
from action_annot.simulation import props, room
from action_annot.simulation.actors import Actor, person
from action_annot.simulation.appearance import dress
from action_annot.simulation.body import pick_bodies
from action_annot.simulation.gait import natural_step_m
from action_annot.simulation.handling import Load, resting
from action_annot.simulation.key_poses import Spot
from action_annot.simulation.paths import FloorPath, weave
from action_annot.simulation.plan import Plan
from action_annot.simulation.script import HEAD_START_S, Script
from action_annot.simulation.skinning import skin

CROWD_S = 15
CROWD_GAP_M = 0.85
CLOTH_GIVE_M = 0.015
"""How far two people who brush past press into each other."""


def through(rng: Generator, duration_s: float) -> list[Actor]:
    """The room is closed, so its door lets people through as a strip curtain does."""
    (body,) = pick_bodies(rng, 1)
    outside, door, inside = (np.array([room.DOOR_X_M, room.HALF_WIDTH_M + y]) for y in (0.8, 0, -0.7))
    loop = np.array([(-1.3, 0.6), (-0.5, -0.8), (0.8, -0.3), (0.2, 0.9)]) + rng.uniform(-0.25, 0.25, (4, 2))
    script = Script(Spot(body, outside, -np.pi / 2))
    waypoints = [door, inside, *loop[:: rng.choice([-1, 1])], inside, door, outside]
    return [person(body, script.walk(waypoints, np.pi / 2, rng.uniform(1.05, 1.25)), rng)]


def brush(rng: Generator, duration_s: float) -> list[Actor]:
    """There and back in two lanes, which lie so near that the arms touch."""
    plan, bodies, outfit = Plan(rng), pick_bodies(rng, 2), rng.integers(2**32)
    speeds, ends_m = rng.uniform(0.85, 1.1, 2), rng.uniform(1.4, 1.65, 2)

    def scripts(apart_m: float) -> list[Script]:
        both = []
        for body, speed, end_m, way in zip(bodies, speeds, ends_m, (1, -1), strict=True):
            start, end = (plan.at(x * way, -way * apart_m / 2) for x in (-end_m, end_m))
            script = Script(Spot(body, start, plan.heading(0 if way > 0 else np.pi)))
            both.append(script.walk([end], speed_m_s=speed).turn(np.pi).walk([start], speed_m_s=speed))
        return both

    apart_m = _passing_distance_m(scripts(0), plan, int(outfit)) - CLOTH_GIVE_M
    return [person(script.spot.body, script, np.random.default_rng(outfit)) for script in scripts(apart_m)]


def kneel(rng: Generator, duration_s: float) -> list[Actor]:
    # Square to the walls, the machine hides the far side from two corners at once.
    plan = Plan(rng, rng.integers(4) * np.pi / 2 + rng.uniform(-0.12, 0.12))
    (body,), speed = pick_bodies(rng, 1), rng.uniform(0.9, 1.1)
    script = plan.start(body, plan.near((-0.9, -1.35))[0], 0)
    way_in = [*plan.near((0.4, -1.4), within_m=0.08), plan.at(0.92, -0.6), plan.at(0.9, 0.35)]
    script.walk(way_in, plan.heading(np.pi / 2), speed).kneel(rng.uniform(3, 4))
    script.walk([plan.at(0.92, 1.0), *plan.near((0.3, 1.5), (-0.9, 1.3), within_m=0.08)], speed_m_s=speed)
    machine = Load(props.machine(rng), resting(props.on_floor((0, 0), plan.heading(0))))
    return [person(body, script, rng), machine]


def crowd(rng: Generator, duration_s: float) -> list[Actor]:
    """Each of five finds a way between those before. All stop soon after CROWD_S."""
    bodies, speeds, tick_s = pick_bodies(rng, 5), rng.uniform(0.65, 0.95, 5), 0.25
    nobody = trails = np.empty((0, round((CROWD_S + HEAD_START_S + 1) / tick_s), 2))
    while len(trails) < len(bodies):
        trail = weave(rng, room.CLEAR_RADIUS_M - 0.38, speeds[len(trails)] * tick_s, trails, CROWD_GAP_M)
        trails = nobody if trail is None else np.concatenate([trails, [trail]])
    actors = []
    for body, speed, path in zip(bodies, speeds, map(FloorPath, trails), strict=True):
        # A whole number of steps keeps the speed exact, and so everyone on time.
        step_m = path.length_m / round(path.length_m / natural_step_m(body, speed))
        actors.append(person(body, Script.along(body, path, speed, step_m), rng))
    return actors


def _passing_distance_m(scripts: list[Script], plan: Plan, outfit: int) -> float:
    """How far the second of two people on the plan's x axis must move along y for them to just touch."""
    axes = np.array([[*plan.at(1, 0), 0], [*plan.at(0, 1), 0], [0, 0, 1]]).T
    clothes = [dress(script.spot.body, np.random.default_rng(outfit)) for script in scripts]
    distance_m = 0.0
    for time_s in np.arange(0, min(script.duration_s for script in scripts), 0.04):
        poses = [script(time_s) for script in scripts]
        if np.linalg.norm((poses[0].joints - poses[1].joints)[Joint.PELVIS, :2]) < 0.45:
            first, second = (
                skin(script.spot.body, dressed, pose).vertices @ axes
                for script, dressed, pose in zip(scripts, clothes, poses, strict=True)
            )
            distance_m = max(distance_m, (_relief(first) + _relief(second * (1, -1, 1))).max())
    return distance_m


def _relief(points: Floats) -> Floats:
    """The greatest y of points (n, 3) in each small square of the room's x and z."""
    square_m = 0.025
    relief = np.full((round(2 * room.HALF_WIDTH_M / square_m), round(room.WALL_HEIGHT_M / square_m)), -np.inf)
    x, z = ((points[:, ::2] + (room.HALF_WIDTH_M, 0)) / square_m).astype(int).T
    np.maximum.at(relief, (x, z), points[:, 1])
    return relief
