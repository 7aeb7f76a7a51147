"""Acclaim's ASF, a skeleton, and AMC, its motion."""

import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from action_annot.model.arrays import Floats
from action_annot.model.clip import Clip
from action_annot.sensors.bvh import MAX_JOINTS, check_proportion, finite_numbers, turns_about

# The format holds no rate. This is that of CMU and HDM05.
_FPS = 120.0
# A joint lies at the far end of a bone.
_LIMBS = {"clavicle": "shoulder", "humerus": "elbow", "radius": "wrist", "hand": "hand"}
_LIMBS |= {"hipjoint": "hip", "femur": "knee", "tibia": "ankle", "foot": "foot"}
_JOINTS = {"root": "pelvis", "upperback": "spine", "lowerneck": "neck", "upperneck": "head"} | {
    f"{side[0]}{bone}": f"{side}_{joint}" for side in ("left", "right") for bone, joint in _LIMBS.items()
}

Entries = dict[str, list[str]]
"""The words of each line, by its first."""


@dataclass(frozen=True, eq=False)
class _Bone:
    """`extent` (3,) and `axes` (3, 3) are in the world, at rest."""

    extent: Floats
    axes: Floats
    channels: list[str]


def parse_acclaim(skeleton: str, motion: str) -> Clip:
    """In the files' own unit and axes. Raises ValueError."""
    parts = re.split(r"^[ \t]*:(\w+)", re.sub("#.*", "", skeleton.lower()), flags=re.MULTILINE)
    sections = dict(zip(parts[1::2], parts[2::2], strict=True))
    try:
        is_degrees = _entries(sections.get("units", "")).get("angle") != ["rad"]
        unit = np.pi / 180 if is_degrees else 1.0
        bones, rows = _bones(sections, unit), _rows(motion)
        values = sum(len(row) for own in rows.values() for row in own)
        check_proportion(len(rows["root"]) * len(bones), values)
        ends: dict[str, Floats] = {}
        turns: dict[str, Floats] = {}
        for name, parent in _parents(sections["hierarchy"]).items():
            bone, turn, shift = bones[name], np.eye(3), np.zeros((len(rows["root"]), 3))
            if bone.channels and np.shape(rows[name]) != (len(shift), len(bone.channels)):
                raise ValueError(f"its frames do not all give the {len(bone.channels)} values of {name}")
            for channel, column in zip(bone.channels, np.transpose(rows[name]), strict=False):
                if channel[0] == "t":
                    shift[:, "xyz".index(channel[1])] = column
                else:
                    turn = turns_about(channel[1], unit * column) @ turn
            turns[name] = (turns[parent] if parent else np.eye(3)) @ bone.axes @ turn @ bone.axes.T
            ends[name] = ends.get(parent, 0) + shift + turns[name] @ bone.extent
    except LookupError as error:
        raise ValueError(f"its skeleton lacks something ({error})") from error
    names = [name for name in ends if name in _JOINTS] or list(ends)
    joints = np.stack([ends[name] for name in names], axis=1)
    return Clip(joints[:, None], tuple(_JOINTS.get(name, name) for name in names), _FPS)


def _entries(text: str) -> Entries:
    return {words[0]: words[1:] for words in map(str.split, text.splitlines()) if words}


def _bones(sections: dict[str, str], unit: float) -> dict[str, _Bone]:
    def bone(extent: Floats, angles: list[str], order: str, channels: list[str]) -> _Bone:
        if sorted(order) != ["x", "y", "z"] or not all(re.fullmatch("[rt][xyz]", one) for one in channels):
            raise ValueError("a bone of its skeleton has an unknown axis or degree of freedom")
        axes, radians = np.eye(3), unit * finite_numbers(angles)
        for axis in order:
            axes = turns_about(axis, radians[["xyz".index(axis)]])[0] @ axes
        return _Bone(extent.reshape(3), axes, channels)

    root = _entries(sections["root"])
    bones = {"root": bone(np.zeros(3), root["orientation"], root["axis"][0], root["order"])}
    for own in map(_entries, sections["bonedata"].split("begin")[1 : MAX_JOINTS + 1]):
        extent = finite_numbers(own["direction"]) * finite_numbers(own["length"])[0]
        bones[own["name"][0]] = bone(extent, own["axis"][:3], own["axis"][3], own.get("dof", []))
    return bones


def _parents(hierarchy: str) -> dict[str, str]:
    """By bone, with parents first. The root has none."""
    children, parents = _entries(hierarchy), {"root": ""}
    for parent in (order := ["root"]):
        new = [child for child in dict.fromkeys(children.get(parent, [])) if child not in parents]
        parents |= dict.fromkeys(new, parent)
        order += new
    return parents


def _rows(motion: str) -> dict[str, list[Floats]]:
    rows = defaultdict(list)
    for line in motion.lower().splitlines():
        name, *words = line.split() or ["#"]
        if words and name[0] not in "#:":
            rows[name].append(finite_numbers(words))
    if not rows["root"]:
        raise ValueError("it has no frames")
    if len({len(row) for row in rows["root"]}) > 1:
        raise ValueError("a frame is cut off")
    return rows
