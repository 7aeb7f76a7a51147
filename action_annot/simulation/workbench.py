"""A bench and a whiteboard before a near sensor, and someone who works through the tool tasks there."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from action_annot.model.arrays import Floats
from action_annot.model.skeleton import ELBOWS, WRISTS, Joint
from action_annot.model.snapshot import OBJECT
from action_annot.model.transforms import look_at
from action_annot.simulation import props
from action_annot.simulation.actors import Actor, Figure
from action_annot.simulation.body import pick_bodies
from action_annot.simulation.handling import REACH_S, Handle, Span, Worker, grip_points, pelvis_frame
from action_annot.simulation.key_poses import Spot
from action_annot.simulation.mesh import Mesh, box, cylinder, merge
from action_annot.simulation.script import Script
from action_annot.simulation.skinning import UP, frame
from action_annot.simulation.tool_tasks import TASKS, ToolTask, wobble

TASK_S = 8.0
DURATION_S = 112.0
BENCH_Z_M, BOARD_Y_M = 0.98, -1.1
NEAR_SENSOR = look_at((-1.65, 0.2, 1.85), (-0.2, -0.4, 1.2))

_RIGHT = 1
_HAND_OFF_PLANE_M = 0.06
_SAMPLE_S = 0.01
# A tool's x runs along the forearm, and its z is up when that is level.
_TOOLS = {
    "pen": cylinder((0.03, 0, 0), 0.006, 0.11, props.BLUE),
    "screwdriver": merge(
        [cylinder((0, 0, 0), 0.015, 0.1, (0.8, 0.2, 0.1)), cylinder((0, 0, -0.09), 0.003, 0.09, props.STEEL)]
    ),
    "hammer": merge(
        [
            box((0.07, 0, 0), (0.26, 0.022, 0.03), props.WOOD),
            box((0.2, 0, 0), (0.03, 0.03, 0.11), props.STEEL),
        ]
    ),
    "knife": box((0.08, 0, -0.02), (0.28, 0.004, 0.035), props.STEEL),
    "fork": box((0.04, 0, 0), (0.18, 0.015, 0.003), props.STEEL),
    "glass": cylinder((0.01, 0, 0), 0.033, 0.11, (0.7, 0.8, 0.85)),
    "eraser": box((0.03, 0, 0), (0.04, 0.06, 0.12), props.RUBBER),
}


@dataclass(frozen=True, eq=False)
class Site:
    """A `place` (3,) on a plane, and `axes` (3, 3) to the right, away or up, and off."""

    place: Floats
    axes: Floats

    @classmethod
    def before(cls, place: Floats, ahead: Floats, upright: bool) -> "Site":
        right = np.cross(ahead, UP)
        return cls(place, np.array([right, UP, -ahead] if upright else [right, ahead, UP]))

    def hand_path(self, task: ToolTask, mouth: Floats, rng: Generator, times_s: Floats) -> Floats:
        """In the world (n, 3). `mouth` (3,) is where the hand is when it feeds its owner."""
        strokes = task.strokes(rng, times_s) + 0.0015 * wobble(rng, times_s, 0.1, 1.5)
        start = self.place + _HAND_OFF_PLANE_M * self.axes[2]
        return start + strokes @ (np.array([*self.axes[:2], mouth - start]) if task.to_mouth else self.axes)


def furniture() -> Mesh:
    top = box((-0.62, 0.1, BENCH_Z_M - 0.02), (0.7, 1.2, 0.04), props.WOOD)
    legs = [box((x, y, 0.47), (0.05, 0.05, 0.94), props.BLUE) for x in (-0.92, -0.32) for y in (-0.45, 0.65)]
    board = box((0, BOARD_Y_M - 0.015, 1.45), (1.3, 0.03, 0.9), (0.96, 0.96, 0.96))
    posts = [box((x, BOARD_Y_M - 0.05, 0.95), (0.04, 0.04, 1.9), props.STEEL) for x in (-0.63, 0.63)]
    return merge([top, board, *legs, *posts])


def workbench(rng: Generator, duration_s: float) -> list[Actor]:
    (body,) = pick_bodies(rng, 1)
    script = Script(Spot(body, np.array([1.3, 0.9]), -2.6)).wait(0.3)
    worker = Worker(script.walk([(0.5, 0.15), (-0.07, rng.uniform(-0.1, 0.1))], np.pi), rng)
    actors: list[Actor] = [worker]
    for on_board in (False, True):
        if on_board:
            script.turn(np.pi / 2).walk([(rng.uniform(0, 0.15), BOARD_Y_M + 0.5)], 1.5 * np.pi, 0.6)
        for name in rng.permutation([name for name, task in TASKS.items() if task.on_board == on_board]):
            start_s = script.wait(REACH_S).duration_s
            span = Span(start_s, start_s + TASK_S)
            worker.hold({_RIGHT: _handle(TASKS[name], script(start_s).joints, rng, start_s)}, span)
            actors.append(_tool(worker, str(name), span))
            script.wait(TASK_S + REACH_S)
    script.turn(2.0).walk([(1.2, 0.6)])
    return actors


def _handle(task: ToolTask, joints: Floats, rng: Generator, start_s: float) -> Handle:
    ahead, left, _, _ = pelvis_frame(joints)[:3].T
    place = joints[Joint.NECK] + rng.uniform(0.36, 0.42) * ahead - rng.uniform(0.08, 0.18) * left
    if task.on_board:
        place[1:] = BOARD_Y_M, place[2] + rng.uniform(-0.05, 0.08)
    else:
        place[2] = BENCH_Z_M
    mouth = joints[Joint.HEAD] + 0.17 * ahead - 0.04 * left - 0.06 * UP
    times_s = np.arange(0, TASK_S + _SAMPLE_S, _SAMPLE_S)
    path = Site.before(place, ahead, task.on_board).hand_path(task, mouth, rng, times_s)
    return lambda time_s: path[np.clip(round((time_s - start_s) / _SAMPLE_S), 0, len(path) - 1)]


def _tool(worker: Worker, name: str, span: Span) -> Actor:
    """It is there only during its task."""

    def figure(time_s: float) -> Figure | None:
        if not (span.covers(time_s) and (pose := worker.pose(time_s))):
            return None
        forearm, placement = (pose.joints[WRISTS] - pose.joints[ELBOWS])[_RIGHT], np.eye(4)
        placement[:3, :3] = frame(forearm, pelvis_frame(pose.joints)[:3, 1])
        placement[:3, 3] = grip_points(pose.joints)[_RIGHT]
        return Figure(OBJECT, _TOOLS[TASKS[name].tool].moved(placement), users=((worker, name),))

    return figure
