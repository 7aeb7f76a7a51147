"""A six-axis arm on a pedestal. One table gives its mesh, its TF and its URDF."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial.transform import Rotation

from action_annot.model.arrays import Floats
from action_annot.model.snapshot import OBJECT
from action_annot.model.transforms import rigid
from action_annot.simulation.actors import Actor, Figure
from action_annot.simulation.mesh import Colour, Mesh, box, cylinder, merge
from action_annot.simulation.props import RUBBER, STEEL

BASE_LINK = "base_link"
ORANGE = (0.93, 0.45, 0.08)
GREY = (0.3, 0.32, 0.35)
Y, Z = (0, 1, 0), (0, 0, 1)


@dataclass(frozen=True)
class Shape:
    """A box of three sizes, or a cylinder of a radius and a length, centred `z` up its link's axis.

    It is rolled about x by `roll`.
    """

    size: tuple[float, ...]
    z: float
    colour: Colour
    roll: float = 0.0

    @property
    def is_box(self) -> bool:
        return len(self.size) == 3

    def mesh(self) -> Mesh:
        origin = (0, 0, 0)
        if self.is_box:
            solid = box(origin, self.size, self.colour)
        else:
            solid = cylinder(origin, self.size[0], self.size[1], self.colour)
        return solid.moved(rigid([0, 0, self.z], Rotation.from_euler("x", self.roll)))


@dataclass(frozen=True)
class Link:
    """A link that turns about `axis` at its `joint`, which lies `z` up the axis of the link before."""

    name: str
    joint: str
    z: float
    axis: tuple[int, int, int]
    shapes: tuple[Shape, ...]

    @cached_property
    def mesh(self) -> Mesh:
        return merge(shape.mesh() for shape in self.shapes)


def _hub(radius_m: float, length_m: float) -> Shape:
    return Shape((radius_m, length_m), 0, GREY, np.pi / 2)


TOOL_M = 0.15
PEDESTAL = (Shape((0.5, 0.5, 0.04), 0.02, GREY), Shape((0.32, 0.32, 0.66), 0.37, GREY))
LINKS = (
    Link("link_1", "joint_1", 0.7, Z, (Shape((0.12, 0.2), 0.1, ORANGE),)),
    Link("link_2", "joint_2", 0.2, Y, (_hub(0.1, 0.28), Shape((0.12, 0.14, 0.5), 0.25, ORANGE))),
    Link("link_3", "joint_3", 0.5, Y, (_hub(0.085, 0.2), Shape((0.06, 0.25), 0.125, ORANGE))),
    Link("link_4", "joint_4", 0.25, Z, (Shape((0.05, 0.2), 0.1, ORANGE),)),
    Link("link_5", "joint_5", 0.2, Y, (_hub(0.055, 0.13), Shape((0.04, 0.07), 0.035, ORANGE))),
    Link(
        "link_6",
        "joint_6",
        0.07,
        Z,
        (Shape((0.06, 0.13, 0.07), 0.035, STEEL), Shape((0.03, 0.07, 0.08), TOOL_M - 0.04, RUBBER)),
    ),
)
PARENTS = (BASE_LINK, *(link.name for link in LINKS[:-1]))


class RobotArm:
    """An actor at `base` (4, 4), whose joint `angles` (6,) are a function of the time."""

    def __init__(self, base: Floats, angles: Callable[[float], Floats]) -> None:
        self.base, self._angles = base, angles
        self._pedestal = merge(shape.mesh() for shape in PEDESTAL).moved(base)
        self.touches: list[tuple[Actor, Callable[[float], bool]]] = []

    def __call__(self, time_s: float) -> Figure:
        links = [link.mesh.moved(pose) for link, pose in zip(LINKS, self.poses(time_s), strict=True)]
        users = tuple((user, "touch") for user, during in self.touches if during(time_s))
        return Figure(OBJECT, merge([self._pedestal, *links]), users=users)

    def state(self, time_s: float) -> tuple[dict[str, float], dict[tuple[str, str], Floats]]:
        """Each joint's angle by name, and each link's pose (4, 4) in its parent by (parent, link)."""
        angles = {link.joint: float(angle) for link, angle in zip(LINKS, self._angles(time_s), strict=True)}
        return angles, {
            (parent, link.name): rigid(
                [0, 0, link.z], Rotation.from_rotvec(angles[link.joint] * np.array(link.axis))
            )
            for parent, link in zip(PARENTS, LINKS, strict=True)
        }

    def poses(self, time_s: float) -> list[Floats]:
        """Each link's pose (4, 4) in the world."""
        poses = [self.base]
        for in_parent in self.state(time_s)[1].values():
            poses.append(poses[-1] @ in_parent)
        return poses[1:]
