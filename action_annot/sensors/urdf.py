"""A robot's geometry and kinematics, from its URDF and its entry in the cell file."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from scipy.spatial.transform import Rotation

from action_annot.model.arrays import Floats
from action_annot.model.cell import RobotEntry
from action_annot.model.errors import CellFileError
from action_annot.model.transforms import rigid


@dataclass(frozen=True, eq=False)
class Solid:
    """A shape at `origin` (4, 4) in its link.

    `size` is a box's edges, a cylinder's radius and length, a sphere's radius, or the scale of a mesh `file`.
    """

    link: str
    origin: Floats
    kind: Literal["box", "cylinder", "sphere", "mesh"]
    size: tuple[float, ...]
    file: Path | None = None


class Urdf:
    """`links` are those with geometry, `joints` the moving ones that place them. `endless` joints wrap."""

    def __init__(self, entry: RobotEntry) -> None:
        from pytransform3d.urdf import UrdfException, parse_urdf  # Slow to import, and few cells need it.

        try:
            _, links, joints = parse_urdf(entry.urdf.read_text(encoding="utf-8"), mesh_path="")
        except OSError as error:
            raise CellFileError(f"Cannot read the URDF {entry.urdf}: {error.strerror}.") from error
        except (UrdfException, ValueError, AttributeError) as error:
            raise CellFileError(
                f"{entry.urdf} is not a usable URDF ({str(error).rstrip('.')}). Expand a xacro file first."
            ) from error
        self.solids = [solid for link in links for solid in _solids(link, entry)]
        names = [str(link.name) for link in links]
        for part in entry.parts:
            if part.link not in names:
                raise CellFileError(f"{entry.urdf} has no link {part.link}. Choose from: {', '.join(names)}.")
            self.solids.append(Solid(part.link, rigid(part.center, Rotation.identity()), "box", part.size))
        if not self.solids:
            raise CellFileError(
                f"{entry.urdf} has no collision or visual geometry. Expand a xacro file first."
            )
        self.links = [name for name in names if any(solid.link == name for solid in self.solids)]
        self._above: dict[str, Any] = {str(joint.child): joint for joint in joints}
        roots = [name for name in names if name not in self._above]
        if len(roots) != 1:
            raise CellFileError(f"{entry.urdf} has {len(roots)} root links. Join its links into one tree.")
        self.root = roots[0]
        self.endless = [joint.joint_name for joint in joints if joint.joint_type == "continuous"]
        self.joints = sorted({name for link in self.links for name in self._moving_above(link)})

    def link_poses(self, base: Floats, positions: Mapping[str, float]) -> Floats:
        """The poses (links, 4, 4) with the root at `base` (4, 4). Positions are radians or metres."""
        poses = {self.root: base}

        def pose_of(link: str) -> Floats:
            if link not in poses:
                joint = self._above[link]
                poses[link] = pose_of(joint.parent) @ joint.child2parent @ _motion(joint, positions)
            return poses[link]

        return np.array([pose_of(link) for link in self.links])

    def _moving_above(self, link: str) -> list[str]:
        if (joint := self._above.get(link)) is None:
            return []
        return self._moving_above(joint.parent) + [joint.joint_name] * (joint.joint_type != "fixed")


def _motion(joint: Any, positions: Mapping[str, float]) -> Floats:
    if joint.joint_type == "fixed":
        return np.eye(4)
    along = positions[joint.joint_name] * joint.joint_axis / np.linalg.norm(joint.joint_axis)
    if joint.joint_type == "prismatic":
        return rigid(along, Rotation.identity())
    return rigid((0, 0, 0), Rotation.from_rotvec(along))


def _solids(link: Any, entry: RobotEntry) -> list[Solid]:
    origins = {frame: origin for frame, _, origin in link.transforms}
    solids = []
    for shape in link.collision_objects or link.visuals:
        place = link.name, origins[shape.frame]
        match type(shape).__name__:
            case "Box":
                solids.append(Solid(*place, "box", tuple(shape.size)))
            case "Cylinder":
                solids.append(Solid(*place, "cylinder", (shape.radius, shape.length)))
            case "Sphere":
                solids.append(Solid(*place, "sphere", (shape.radius,)))
            case _:
                solids.append(Solid(*place, "mesh", tuple(shape.scale), _mesh_file(shape.filename, entry)))
    return solids


def _mesh_file(name: str, entry: RobotEntry) -> Path:
    if not name.startswith("package://"):
        return entry.urdf.parent / name.removeprefix("file://")
    package, _, rest = name.removeprefix("package://").partition("/")
    if package not in entry.packages:
        raise CellFileError(
            f"{entry.urdf} uses {name}. Give the folder of {package} in the robot's `packages`."
        )
    return entry.packages[package] / rest
