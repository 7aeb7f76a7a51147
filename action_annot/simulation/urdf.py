"""Writes the simulated arm as a URDF of boxes and cylinders."""

from collections.abc import Iterable
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

import numpy as np
from scipy.spatial.transform import Rotation

from action_annot.model.arrays import Floats
from action_annot.simulation.robot import BASE_LINK, LINKS, PARENTS, PEDESTAL, Shape


def write_urdf(path: Path, base: Floats) -> None:
    """The root is `world`, with the pedestal fixed at `base` (4, 4), so joint states alone place the arm."""
    robot = Element("robot", name="arm", version="1.0")
    SubElement(robot, "link", name="world")
    _link(robot, BASE_LINK, PEDESTAL)
    mount = _joint(robot, "mount", "fixed", "world", BASE_LINK)
    _origin(mount, base[:3, 3], Rotation.from_matrix(base[:3, :3]).as_euler("xyz"))
    for parent, link in zip(PARENTS, LINKS, strict=True):
        _link(robot, link.name, link.shapes)
        joint = _joint(robot, link.joint, "revolute", parent, link.name)
        _origin(joint, (0, 0, link.z), (0, 0, 0))
        SubElement(joint, "axis", xyz=_numbers(link.axis))
        SubElement(joint, "limit", lower=str(-np.pi), upper=str(np.pi), effort="150", velocity="4")
    indent(robot)
    ElementTree(robot).write(path, encoding="utf-8", xml_declaration=True)


def _link(robot: Element, name: str, shapes: Iterable[Shape]) -> None:
    link = SubElement(robot, "link", name=name)
    for index, shape in enumerate(shapes):
        visual, collision = SubElement(link, "visual"), SubElement(link, "collision")
        for element in (visual, collision):
            _origin(element, (0, 0, shape.z), (shape.roll, 0, 0))
            geometry = SubElement(element, "geometry")
            if shape.is_box:
                SubElement(geometry, "box", size=_numbers(shape.size))
            else:
                SubElement(geometry, "cylinder", radius=str(shape.size[0]), length=str(shape.size[1]))
        material = SubElement(visual, "material", name=f"{name}_{index}")
        SubElement(material, "color", rgba=_numbers((*shape.colour, 1)))


def _joint(robot: Element, name: str, kind: str, parent: str, child: str) -> Element:
    joint = SubElement(robot, "joint", name=name, type=kind)
    SubElement(joint, "parent", link=parent)
    SubElement(joint, "child", link=child)
    return joint


def _origin(element: Element, xyz: Iterable[float], rpy: Iterable[float]) -> None:
    SubElement(element, "origin", xyz=_numbers(xyz), rpy=_numbers(rpy))


def _numbers(values: Iterable[float]) -> str:
    return " ".join(f"{value:.9g}" for value in values)
