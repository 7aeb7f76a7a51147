"""What can be wrong with a cell file that is valid."""

from collections.abc import Iterator

import numpy as np
import shapely

from action_annot.actions.repertoire import Repertoire
from action_annot.diagnosis.findings import Finding, Grade, attempt
from action_annot.model.arrays import Floats
from action_annot.model.cell import Cell
from action_annot.model.section import Keys
from action_annot.perception.item_models import load_item_models
from action_annot.perception.robot_body import bodies_of

AREA = "cell file"
_MIN_HEIGHT_M = 0.1
_STEEP_UP = np.sin(np.radians(30))
_SAME_PLACE_M = 0.01
_BESIDE_WORKSPACE_M = 1.0


def check_cell(cell: Cell) -> Iterator[Finding]:
    def load_all() -> None:
        Repertoire(cell)
        bodies_of(cell.robots)
        load_item_models(cell)

    yield attempt(AREA, load_all, f"{cell.lines.path} is valid, and its robots and models load.")
    for keys, cause in (*_odd_poses(cell), *_odd_zones(cell), *_missing_meshes(cell)):
        yield Finding(Grade.WARNING, AREA, cell.lines.blame(keys, cause))


def _odd_poses(cell: Cell) -> Iterator[tuple[Keys, str]]:
    poses: dict[str, Floats] = {}
    for name, entry in cell.sensors.items():
        if not (entry.enabled and entry.pose):
            continue
        keys, pose = ("sensors", name, "pose"), entry.pose.matrix()
        if pose[2, 3] < _MIN_HEIGHT_M:
            yield (
                keys,
                "it is on or under the floor. The floor must be at z = 0: run `action-annot calibrate`",
            )
        elif pose[2, 2] > _STEEP_UP:
            yield (
                keys,
                "it looks upwards. Give the optical frame (z forward), and the quaternion as x, y, z, w",
            )
        for other in poses:
            if np.allclose(poses[other], pose, atol=_SAME_PLACE_M):
                yield keys, f"it is the same as that of {other}. Run `action-annot calibrate`"
        poses[name] = pose


def _odd_zones(cell: Cell) -> Iterator[tuple[Keys, str]]:
    workspace = cell.workspace and shapely.box(*cell.workspace.min[:2], *cell.workspace.max[:2])
    sensors = [entry for entry in cell.sensors.values() if entry.enabled]
    places = np.reshape([entry.pose.position for entry in sensors if entry.pose], (-1, 3))
    are_all_placed = 0 < len(places) == len(sensors)
    for kind, zones in (("zones", cell.zones), ("exits", cell.exits)):
        for name, zone in zones.items():
            keys = kind, name
            if workspace and zone.distance(workspace) > _BESIDE_WORKSPACE_M:
                yield keys, "it lies outside the workspace, where nobody is seen. Move one of the two"
            elif are_all_placed and zone.distances(places).min() > cell.settings.background.max_range_m:
                yield keys, "it lies beyond every sensor's range. Give it in metres, in the world frame"


def _missing_meshes(cell: Cell) -> Iterator[tuple[Keys, str]]:
    for name, mesh in cell.meshes.items():
        if not mesh.file.is_file():
            cause = f"{mesh.file} does not exist. Paths count from the cell file's folder"
            yield ("meshes", name, "file"), cause
