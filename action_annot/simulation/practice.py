"""Tool tasks as skeletons alone, in far more variety than is worth rendering, and motions that look alike."""

import numpy as np
from numpy.random import Generator

from action_annot.model.arrays import Floats
from action_annot.model.clip import Clip
from action_annot.model.labels import UNKNOWN
from action_annot.model.skeleton import JOINT_NAMES, SHOULDERS, Joint
from action_annot.model.work_plane import WorkPlane
from action_annot.simulation.body import pick_bodies
from action_annot.simulation.handling import GRIP_M, grip_points
from action_annot.simulation.key_poses import Spot
from action_annot.simulation.skinning import LEFT, UP
from action_annot.simulation.stance import place_arm
from action_annot.simulation.tool_tasks import ToolTask, cycles, wobble
from action_annot.simulation.workbench import Site

RATE_HZ = 15
WORK_S = 2.0, 11.0
_DURATION_S = 12.0
# The least pace and size, and the greatest, against those of the workbench scene.
_USUAL_RANGE = (0.8, 0.75), (1.25, 1.4)
_RANGES = {
    "wipe": ((0.4, 0.6), (1.3, 3)),
    "hammer": ((0.7, 0.7), (1.2, 1.7)),
    "chop": ((0.6, 0.75), (1.4, 2)),
    "eat": ((0.7, 0.9), (1.8, 1)),
    "drink": ((0.7, 0.9), (1.2, 1)),
}
_ANY_PLANE = "wipe", "tighten", "poke", "hammer", "pry"


def _rest(rng: Generator, times_s: Floats) -> Floats:
    return wobble(rng, times_s, 0.05, 0.5) * rng.uniform(0, 0.008)


def _move_things(rng: Generator, times_s: Floats) -> Floats:
    done = cycles(rng, times_s, 0.3, 0.9, 0.4)
    places = rng.uniform((-0.2, -0.12, 0), (0.2, 0.15, 0.12), (int(done[-1]) + 2, 3))
    way = (1 - np.cos(np.pi * np.minimum(done % 1 * rng.uniform(1.2, 2.5), 1)))[:, None] / 2
    start, end = places[done.astype(int)], places[done.astype(int) + 1]
    return start + way * (end - start) + np.sin(np.pi * way) * (0, 0, rng.uniform(0, 0.08))


def _wave(rng: Generator, times_s: Floats, forearm_m: float = 0.35) -> Floats:
    tilt = np.sin(2 * np.pi * cycles(rng, times_s, 1, 3)) * rng.uniform(0.15, 0.6) + rng.uniform(-0.1, 0.3)
    arc = forearm_m * np.column_stack([np.sin(tilt), np.cos(tilt) - 1, 0 * tilt])
    return arc + rng.uniform((0, 0.05, 0.05), (0.25, 0.25, 0.25))


DISTRACTIONS = (
    ToolTask(UNKNOWN, "", _rest),
    ToolTask(UNKNOWN, "", _rest, on_board=True),
    ToolTask(UNKNOWN, "", _move_things),
    ToolTask(UNKNOWN, "", _move_things, on_board=True),
    *[ToolTask(UNKNOWN, "", _wave, on_board=True)] * 2,
)


def practise(task: ToolTask, rng: Generator) -> tuple[Clip, WorkPlane]:
    """Someone at the origin who faces +x, and works with the right hand during `WORK_S`."""
    (body,), times_s = pick_bodies(rng, 1), np.arange(0, _DURATION_S, 1 / RATE_HZ)
    spot = Spot(body, np.zeros(2), 0)
    standing = spot.standing().towards(spot.bending(), rng.uniform(0, 0.25)).pose(body, None).joints
    upright = task.on_board != (
        task.label in _ANY_PLANE and rng.random() < (0.45 if task.label == "wipe" else 0.25)
    )
    low, high = (
        ((0.33, -0.3, -0.2), (0.6, 0.05, 0.3)) if upright else ((0.24, -0.25, -0.52), (0.52, 0.05, -0.12))
    )
    turn = rng.normal(0, 0.15)
    site = Site.before(
        standing[Joint.NECK] + rng.uniform(low, high), np.array([np.cos(turn), np.sin(turn), 0]), upright
    )
    mouth = standing[Joint.HEAD] + rng.uniform((0.11, -0.1, -0.15), (0.24, 0, -0.02))
    pace, size = np.exp(rng.uniform(*np.log(_RANGES.get(task.label, _USUAL_RANGE))))
    path = site.hand_path(task, mouth, rng, pace * times_s + rng.uniform(0, 1))
    path += (size - 1) * (path - path.mean(axis=0))

    away_s = np.maximum(WORK_S[0] - times_s, times_s - WORK_S[1])
    resting = (1 - np.cos(np.pi * np.clip(away_s / rng.uniform(0.6, 1), 0, 1)))[:, None] / 2
    hanging = grip_points(standing)
    right = path + resting * (hanging[1] - path)
    left = site.place + rng.uniform((-0.1, 0.1, 0.03), (0, 0.35, 0.1)) if rng.random() < 0.5 else hanging[0]
    place_arm(body, standing, 0, LEFT, left - standing[SHOULDERS[0]], GRIP_M)
    # The trunk goes along with large strokes.
    strokes = (1 - resting) * (path - path.mean(axis=0))
    sway = rng.uniform(0, 0.45) * strokes * (not task.to_mouth)
    sway += wobble(rng, times_s, 0.05, 0.5) * rng.uniform(0, 0.006 + 0.3 * sway.std())
    joints = standing + (sway * (1, 1, 0.4))[:, None]
    outward = LEFT * rng.uniform(0.5, 1.5) + UP * rng.uniform(-0.3, 0.3)
    for pose, hand in zip(joints, right, strict=True):
        place_arm(body, pose, 1, outward / np.linalg.norm(outward), hand - pose[SHOULDERS[1]], GRIP_M)
    corners = site.place + np.array([[-1, -1], [1, -1], [1, 1]]) @ site.axes[:2]
    return Clip(joints[:, None], JOINT_NAMES, RATE_HZ), WorkPlane(points=corners.tolist())
