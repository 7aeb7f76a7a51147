"""People who take hold of things. A load's motion is written first, and the hands follow its handles."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from action_annot.model.arrays import Floats
from action_annot.model.skeleton import ELBOWS, HIPS, SHOULDERS, WRISTS, Joint
from action_annot.model.snapshot import OBJECT
from action_annot.model.transforms import apply, rigid
from action_annot.model.vectors import unit
from action_annot.simulation.actors import Actor, Figure, Motion, person
from action_annot.simulation.body import Body
from action_annot.simulation.mesh import Mesh
from action_annot.simulation.props import on_floor
from action_annot.simulation.script import STOOP_S, Script
from action_annot.simulation.skinning import UP, Pose
from action_annot.simulation.stance import SIDES, ease, place_arm

Placement = Callable[[float], Floats]
"""From the time to a pose (4, 4) in the world."""
Handle = Callable[[float], Floats]
"""From the time to a point (3,) in the world."""

GRIP_M = 0.12
"""From the wrist to where the fingers close."""
REACH_S = 0.6
SWING_OUT_M = 0.08
"""A hand comes to a handle from the outside, so as not to go through the load."""
HAND_M = 0.04
"""From a surface to the middle of a hand that lies on it."""
TAKE_HOLD_S = 0.2
EASY_REACH = 0.93
"""The share of an arm's length that a load is held at, at most."""


class Span(NamedTuple):
    start_s: float
    end_s: float

    def covers(self, time_s: float) -> bool:
        return self.start_s <= time_s <= self.end_s


def shift(x: float, y: float, z: float, pitch: float = 0, heading: float = 0) -> Floats:
    return rigid([x, y, z], Rotation.from_euler("ZY", [heading, pitch]))


def grip_points(joints: Floats) -> Floats:
    """Where the left and the right hand close (2, 3)."""
    return joints[WRISTS] + GRIP_M * unit(joints[WRISTS] - joints[ELBOWS])


def pelvis_frame(joints: Floats) -> Floats:
    """An upright frame (4, 4) at the pelvis, with x ahead. Hips and shoulders twist against each other."""
    x, y, _ = unit(joints[[HIPS[0], SHOULDERS[0]]] - joints[[HIPS[1], SHOULDERS[1]]]).sum(axis=0)
    return rigid(joints[Joint.PELVIS], Rotation.from_euler("z", np.arctan2(-x, y)))


@dataclass(frozen=True)
class Grip:
    side: int
    handle: Handle
    span: Span


class Holder:
    """An actor who follows a motion, but for the hands while they hold something."""

    def __init__(self, body: Body, motion: Motion, rng: np.random.Generator) -> None:
        self.body, self._motion = body, motion
        self.grips: list[Grip] = []
        self._figure = person(self.body, self.pose, rng)

    def __call__(self, time_s: float) -> Figure | None:
        return self._figure(time_s)

    def pose(self, time_s: float) -> Pose | None:
        if not (pose := self._motion(time_s)):
            return None
        joints, left = pose.joints.copy(), pelvis_frame(pose.joints)[:3, 1]
        for grip in self.grips:
            if share := ease(1 - max(grip.span.start_s - time_s, time_s - grip.span.end_s) / REACH_S):
                free = grip_points(joints)[grip.side]
                reach = free + share * (grip.handle(time_s) - free) - joints[SHOULDERS[grip.side]]
                reach += SWING_OUT_M * np.sin(np.pi * share) * SIDES[grip.side] * left
                place_arm(self.body, joints, grip.side, left, reach, GRIP_M)
        return replace(pose, joints=joints)

    def hold(self, handles: Mapping[int, Handle], span: Span) -> None:
        """Each side's hand is on its handle throughout the span, and on its way for REACH_S around it."""
        self.grips += [Grip(side, handle, span) for side, handle in handles.items()]


class Worker(Holder):
    """A holder whose motion is a script that is still being written."""

    def __init__(self, script: Script, rng: np.random.Generator) -> None:
        super().__init__(script.spot.body, script, rng)
        self.script = script
        self._reach_m = EASY_REACH * (self.body.arm_m + GRIP_M)

    def stoop_to(self, points: Mapping[int, Floats]) -> tuple[Span, Span]:
        """Stoops until each side's hand reaches its point (3,). Gives when it goes down, and when up."""
        for depth in np.linspace(0, 1, 21):
            shoulders = self.script.spot.stooping(depth).pose(self.body, None).joints[SHOULDERS]
            if all(np.linalg.norm(at - shoulders[side]) < self._reach_m for side, at in points.items()):
                break
        start_s = self.script.duration_s
        end_s = self.script.stoop(depth, TAKE_HOLD_S).duration_s
        return Span(start_s, start_s + STOOP_S), Span(end_s - STOOP_S, end_s)

    def floor(self, offset: Floats) -> Floats:
        """The pose (4, 4) at an offset (4, 4) from where the script has got to."""
        return on_floor(self.script.spot.place, self.script.spot.heading) @ offset

    def with_pelvis(self, offset: Floats) -> Placement:
        return lambda time_s: pelvis_frame(self.script(time_s).joints) @ offset

    def over_floor(self, offset: Floats) -> Placement:
        """Goes along with the person, without rising and falling at each step."""

        def placement(time_s: float) -> Floats:
            frame = pelvis_frame(self.script(time_s).joints)
            frame[2, 3] = 0
            return frame @ offset

        return placement

    def hanging(self, side: int, out_m: float) -> Floats:
        """From the pelvis (3,) to a hand that carries something `out_m` beside the body's midline."""
        _, shoulder_y, shoulder_z = self.body.joints[Joint.LEFT_SHOULDER] - self.body.joints[Joint.PELVIS]
        drop_m = np.sqrt(self._reach_m**2 - (out_m - shoulder_y) ** 2)
        return np.array([0.03, SIDES[side] * out_m, 0]) + (shoulder_z - drop_m) * UP


class Load:
    """An actor that goes from one placement to the next."""

    def __init__(self, mesh: Mesh, placement: Placement) -> None:
        self._mesh, self._first = mesh, placement
        self._moves: list[tuple[Placement, Span]] = []
        self._uses: list[tuple[Actor, str, Callable[[float], bool]]] = []

    def __call__(self, time_s: float) -> Figure:
        users = tuple((user, label) for user, label, during in self._uses if during(time_s))
        return Figure(OBJECT, self._mesh.moved(self.pose(time_s)), users=users)

    def pose(self, time_s: float) -> Floats:
        current = self._first
        for following, span in self._moves:
            if time_s < span.start_s:
                break
            if time_s < span.end_s:
                share = ease((time_s - span.start_s) / (span.end_s - span.start_s))
                return _between(current(span.start_s), following(span.end_s), share)
            current = following
        return current(time_s)

    def move(self, placement: Placement, span: Span) -> None:
        """Goes over to a placement during a span that follows all earlier ones."""
        self._moves.append((placement, span))

    def handles(self, points: Mapping[int, Floats]) -> dict[int, Handle]:
        """The handles at points (3,) of the load's own frame, by the side of the hand."""

        def handle(point: Floats) -> Handle:
            return lambda time_s: apply(self.pose(time_s), point)

        return {side: handle(point) for side, point in points.items()}

    def used_by(self, user: Actor, label: str, during: Callable[[float], bool]) -> None:
        self._uses.append((user, label, during))


def resting(pose: Floats) -> Placement:
    return lambda time_s: pose


def both_hands(x: float, half_width_m: float, z: float) -> dict[int, Floats]:
    return {side: np.array([x, sign * half_width_m, z]) for side, sign in enumerate(SIDES)}


def wait_for_all(workers: Sequence[Worker]) -> float:
    """Has everyone wait for the last, and gives the time."""
    time_s = max(worker.script.duration_s for worker in workers)
    for worker in workers:
        worker.script.wait_until(time_s)
    return time_s


def carry(
    mesh: Mesh,
    grips: Mapping[Worker, Mapping[int, Floats]],
    on_the_floor: Callable[[], Floats],
    carried: Placement,
    walk: Callable[[], object],
) -> Load:
    """A load that workers pick up where they stand, take along while they `walk`, and set down.

    `grips` are points of the load's frame. `on_the_floor` gives its pose beside where the workers stand.
    """

    def stoop() -> tuple[Placement, Span, Span]:
        pose = on_the_floor()
        wait_for_all(list(grips))
        for worker, points in grips.items():
            down, up = worker.stoop_to({side: apply(pose, point) for side, point in points.items()})
        return resting(pose), down, up

    start, reaching, lifting = stoop()
    walk()
    end, lowering, rising = stoop()
    load = Load(mesh, start)
    load.move(carried, lifting)
    load.move(end, lowering)
    for worker, points in grips.items():
        worker.hold(load.handles(points), Span(reaching.end_s, rising.start_s))
        load.used_by(worker, "carry", Span(lifting.start_s, lowering.end_s).covers)
    return load


def _between(start: Floats, end: Floats, share: float) -> Floats:
    first, last = Rotation.from_matrix([start[:3, :3], end[:3, :3]])
    turn = first * Rotation.from_rotvec(share * (first.inv() * last).as_rotvec())
    return rigid(start[:3, 3] + share * (end[:3, 3] - start[:3, 3]), turn)
