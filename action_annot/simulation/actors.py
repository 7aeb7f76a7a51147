"""What moves in a scene. An actor is a function from the time in seconds to how it appears, if it does."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from action_annot.model.snapshot import OBJECT, PERSON
from action_annot.simulation.appearance import dress
from action_annot.simulation.body import Body
from action_annot.simulation.mesh import Mesh
from action_annot.simulation.paths import FloorPath
from action_annot.simulation.props import placed
from action_annot.simulation.skinning import Pose, skin


@dataclass(frozen=True, eq=False)
class Figure:
    """An actor at one moment, in the world frame. `users` are those who handle it, each with how."""

    label: str
    mesh: Mesh
    pose: Pose | None = None
    users: tuple[tuple["Actor", str], ...] = ()


Actor = Callable[[float], Figure | None]
Motion = Callable[[float], Pose | None]


def person(body: Body, motion: Motion, rng: np.random.Generator) -> Actor:
    dressed = dress(body, rng)

    def figure(time_s: float) -> Figure | None:
        pose = motion(time_s)
        return Figure(PERSON, skin(body, dressed, pose), pose) if pose else None

    return figure


def vehicle(mesh: Mesh, path: FloorPath, speed_m_s: float) -> Actor:
    return lambda time_s: Figure(OBJECT, placed(mesh, *path.at(speed_m_s * time_s)))
