"""Where each sensor stands, from the cell file and TF."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from action_annot.model.arrays import Floats
from action_annot.model.camera import Camera, Sensor
from action_annot.model.cell import Cell, SensorEntry
from action_annot.model.errors import CellFileError
from action_annot.model.transforms import LINK_FROM_OPTICAL
from action_annot.sensors.pose_tree import PoseTree
from action_annot.sensors.source import Source

FLOOR_FRAME = "floor"
"""The world frame's name where neither TF nor a cell file gives one."""

WORLD_FRAMES = ("world", "map")
_MIN_MOUNTING_HEIGHT_M = 0.3


@dataclass(frozen=True)
class Placement:
    """Sensors in one frame. Unless `grounded`, that frame is a sensor's own and the floor is yet to find."""

    sensors: tuple[Sensor, ...]
    grounded: bool
    notes: tuple[str, ...] = ()
    frame: str = FLOOR_FRAME


def place(sources: Sequence[Source], tree: PoseTree, cell: Cell) -> Placement:
    entries = {source.name: cell.sensors.get(source.name, SensorEntry()) for source in sources}
    tree = _trusted(tree, cell)
    world = _world_frame(sources, tree, cell)
    stated = {name: entry.pose.matrix() for name, entry in entries.items() if entry.pose}
    poses = _from_tf(sources, tree, world)
    if cell.world_frame and not poses and not stated:
        raise CellFileError(f"TF connects no sensor to the cell file's world_frame, {cell.world_frame}.")

    grounded = _is_grounded(poses, cell)
    frame = world if grounded or cell.world_frame else WORLD_FRAMES[0] if stated else FLOOR_FRAME
    if stated:
        poses, grounded = (poses if grounded else {}) | stated, True
    elif not grounded:
        poses = _about_first_sensor(sources, poses)

    sensors, notes = [], []
    for source in sources:
        if source.name in poses:
            sensor, note = _assemble(source, poses[source.name], tree, entries[source.name])
            sensors.append(sensor)
            notes += note
        elif poses:
            notes.append(
                f"{source.name} is left out: TF has no pose of its own for it. Give one in a cell file."
            )
    return Placement(tuple(sensors), grounded, tuple(notes), frame)


def is_placed(sources: Sequence[Source], tree: PoseTree, cell: Cell) -> bool:
    """Whether both cameras of every sensor have their place in the world."""
    tree, entries = _trusted(tree, cell), [cell.sensors.get(source.name, SensorEntry()) for source in sources]
    unstated = [source for source, entry in zip(sources, entries, strict=True) if not entry.pose]
    poses = _from_tf(unstated, tree, _world_frame(sources, tree, cell))
    are_linked = all(
        entry.depth_pose or tree.pose(source.depth.frame_id, _view_frame(source)) is not None
        for source, entry in zip(sources, entries, strict=True)
    )
    return are_linked and len(poses) == len(unstated) and (not poses or _is_grounded(poses, cell))


def _trusted(tree: PoseTree, cell: Cell) -> PoseTree:
    """Broken TF is refused, unless the cell file gives poses: those are the remedy."""
    return tree.without_faults() if any(entry.pose for entry in cell.sensors.values()) else tree


def _from_tf(sources: Sequence[Source], tree: PoseTree, world: str) -> dict[str, Floats]:
    """Sensors that share a frame's name, as drivers do by default, cannot all stand there: only the first."""
    poses: dict[str, Floats] = {}
    for source in sources:
        if (pose := tree.pose(_view_frame(source), world)) is not None:
            pose = pose @ (source.colour or source.depth).mount
            twins = (s.name for s in sources if s.name in poses and _view_frame(s) == _view_frame(source))
            if not any(np.allclose(poses[twin], pose) for twin in twins):
                poses[source.name] = pose
    return poses


def _is_grounded(poses: dict[str, Floats], cell: Cell) -> bool:
    """A driver's own tree is rooted in the camera, and says nothing of where that stands."""
    mounted = all(np.linalg.norm(pose[:3, 3]) > _MIN_MOUNTING_HEIGHT_M for pose in poses.values())
    return bool(poses and (cell.world_frame or mounted))


def _view_frame(source: Source) -> str:
    return (source.colour or source.depth).frame_id


def _world_frame(sources: Sequence[Source], tree: PoseTree, cell: Cell) -> str:
    if cell.world_frame:
        return cell.world_frame.lstrip("/")
    chains = [tree.ancestors(_view_frame(source)) for source in sources]
    named = (name for name in WORLD_FRAMES if any(name in chain for chain in chains))
    return next(named, None) or Counter(chain[-1] for chain in chains).most_common(1)[0][0]


def _about_first_sensor(sources: Sequence[Source], poses: dict[str, Floats]) -> dict[str, Floats]:
    """The poses as seen from a level first sensor; none if several sensors have no link to one another."""
    if len(sources) > 1 and len(poses) < 2:
        return {}
    to_first = LINK_FROM_OPTICAL @ np.linalg.inv(next(iter(poses.values())))
    return {name: to_first @ pose for name, pose in poses.items()}


def _is_registered(source: Source) -> bool:
    """A driver may start to align its depth after the cell file was written."""
    colour, lens = source.colour, source.depth.intrinsics
    if not colour or not colour.frame_id or colour.frame_id != source.depth.frame_id:
        return False
    own = colour.intrinsics.resized(lens.width, lens.height)
    return bool(np.allclose((own.fx, own.fy, own.cx, own.cy), (lens.fx, lens.fy, lens.cx, lens.cy), atol=1))


def _assemble(source: Source, pose: Floats, tree: PoseTree, entry: SensorEntry) -> tuple[Sensor, list[str]]:
    notes = []
    if entry.depth_pose and not _is_registered(source):
        depth_pose = entry.depth_pose.matrix()
    elif (offset := tree.pose(source.depth.frame_id, _view_frame(source))) is not None:
        depth_pose = pose @ np.linalg.inv((source.colour or source.depth).mount) @ offset @ source.depth.mount
    else:
        depth_pose = pose
        notes.append(
            f"{source.name}: TF does not link its depth and colour cameras, so they are taken to coincide. "
            "Give depth_pose in a cell file."
        )
    colour = Camera(source.colour.intrinsics, pose) if source.colour else None
    return Sensor(source.name, Camera(source.depth.intrinsics, depth_pose), colour), notes
