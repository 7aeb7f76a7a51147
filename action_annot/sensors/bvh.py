"""Biovision's BVH: a tree of joints, and a row of channels for each frame."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.spatial.transform import Rotation

from action_annot.model.arrays import Floats
from action_annot.model.clip import Clip

MAX_JOINTS = 500

_MAX_PLACES_PER_VALUE, _FREE_PLACES = 10, 10**6
_FRAME_TIMES_S = 1e-4, 100


@dataclass
class _Node:
    name: str
    parent: int
    offset: Floats = field(default_factory=lambda: np.zeros(3))
    channels: Sequence[str] = ()


def parse_bvh(text: str) -> Clip:
    """In the file's own unit and axes. Raises ValueError."""
    parts = re.search(r"\bMOTION\s+Frames:\s*(\d+)\s+Frame\s+Time:\s*(\S+)", text, re.IGNORECASE)
    if not parts:
        raise ValueError("it has no MOTION section with Frames and Frame Time")
    nodes, frames, period_s = _tree(text[: parts.start()]), int(parts[1]), float(parts[2])
    values, width = finite_numbers(text[parts.end() :].split()), sum(len(node.channels) for node in nodes)
    if not 0 < len(values) == frames * width:
        raise ValueError(f"it holds {len(values)} values for {frames} frames of {width} channels")
    if not _FRAME_TIMES_S[0] <= period_s <= _FRAME_TIMES_S[1]:
        raise ValueError("its Frame Time must be above 0, from {:g} to {:g} seconds".format(*_FRAME_TIMES_S))
    check_proportion(frames * len(nodes), len(values))
    columns = iter(values.reshape(frames, width).T)
    places: list[Floats] = []
    turns: list[Floats] = []
    for node in nodes:
        offset, turn = np.tile(node.offset, (frames, 1)), np.eye(3)
        for channel, column in zip(node.channels, columns, strict=False):
            if channel.endswith("position"):
                offset[:, "xyz".index(channel[0])] = column
            else:
                turn = turn @ turns_about(channel[0], np.radians(column))
        if node.parent >= 0:
            offset = places[node.parent] + (turns[node.parent] @ offset[..., None])[..., 0]
            turn = turns[node.parent] @ turn
        places.append(offset)
        turns.append(turn)
    return Clip(np.stack(places, axis=1)[:, None], tuple(node.name for node in nodes), 1 / period_s)


def check_proportion(places: int, values: int) -> None:
    """Joints without channels take no room in a file, so a small one could fill all memory."""
    if places > _FREE_PLACES + _MAX_PLACES_PER_VALUE * values:
        raise ValueError("it is long, and hardly any of its joints have channels")


def finite_numbers(words: Sequence[str]) -> Floats:
    numbers = np.array(words, float)
    if not (np.abs(numbers) < 1e9).all():
        raise ValueError("it holds a number that is not finite, or far too large")
    return numbers


def turns_about(axis: str, radians: Floats) -> Floats:
    """(n, 3, 3) about x, y or z."""
    return Rotation.from_rotvec(np.outer(radians, np.eye(3)["xyz".index(axis)])).as_matrix()


def _tree(header: str) -> list[_Node]:
    """Parents come first."""
    nodes: list[_Node] = []
    open_nodes = [-1]
    for line in re.sub("([{}])", r"\n\1\n", header).splitlines():
        keyword, *words = line.split() or [""]
        keyword = keyword.upper()
        if keyword in ("ROOT", "JOINT", "END"):
            is_end = keyword == "END" and nodes
            nodes.append(
                _Node(f"{nodes[open_nodes[-1]].name}End" if is_end else " ".join(words), open_nodes[-1])
            )
        elif keyword in ("", "HIERARCHY"):
            continue
        elif keyword == "{" and nodes:
            open_nodes.append(len(nodes) - 1)
        elif keyword == "}" and len(open_nodes) > 1:
            open_nodes.pop()
        elif keyword == "OFFSET" and nodes and len(words) == 3:
            nodes[-1].offset = finite_numbers(words)
        elif nodes and re.fullmatch(
            r"channels \d( [xyz](posi|rota)tion){0,6}", " ".join(line.lower().split())
        ):
            nodes[-1].channels = [word.lower() for word in words[1:]]
        else:
            raise ValueError(f"the line {line.strip()[:60]!r} does not belong in its HIERARCHY")
        if len(nodes) > MAX_JOINTS:
            raise ValueError(f"it has over {MAX_JOINTS} joints")
    return nodes
