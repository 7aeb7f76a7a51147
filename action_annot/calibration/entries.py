"""A calibration as entries of a cell file."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from action_annot.model.arrays import Floats
from action_annot.model.camera import Sensor
from action_annot.model.cell_file import load_cell
from action_annot.model.errors import OutputError


def check_output(output: Path, template: Path | None, *, overwrite: bool) -> None:
    """Before the work, so that a mistake costs no time."""
    given = template and load_cell(template)
    if output.is_dir():
        raise OutputError(f"{output} is a folder. Give the name of the cell file to write.")
    if output.exists() and not overwrite:
        raise OutputError(
            f"{output} exists already. Give --overwrite to replace the poses in it and keep the rest, or "
            "another -o."
        )
    if template and output.exists() and not output.samefile(template):
        raise OutputError(f"{output} would be lost to a copy of {template}. Delete it, or give another -o.")
    if template and given != load_cell(template, folder=output.resolve().parent):
        raise OutputError(
            f"{template} has paths that count from its own folder, and would break in {output}. Write the "
            "result beside it."
        )


def pose_entries(sensors: Iterable[Sensor]) -> dict[tuple[str, ...], Any]:
    """For `change_cell`. The depth camera's pose is written too, so that the file serves without TF."""
    entries: dict[tuple[str, ...], Any] = {}
    for sensor in sensors:
        is_apart = not np.allclose(sensor.depth.pose, sensor.view.pose, atol=1e-6)
        entries["sensors", sensor.name, "pose"] = _entry(sensor.view.pose)
        entries["sensors", sensor.name, "depth_pose"] = _entry(sensor.depth.pose) if is_apart else None
    return entries


def _entry(pose: Floats) -> dict[str, list[float]]:
    quaternion = Rotation.from_matrix(pose[:3, :3]).as_quat(canonical=True)
    return {"position": (pose[:3, 3].round(4) + 0).tolist(), "quaternion": (quaternion.round(6) + 0).tolist()}
