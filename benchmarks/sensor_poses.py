"""The errors of `calibrate` on 30 s of simulated walking, with no guess. Give a first seed, or none."""

import sys
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from common import COMMAND, heading, row, run
from rigs import Fault, record
from scipy.spatial.transform import Rotation

from action_annot.model.cell_file import load_cell
from action_annot.simulation.options import SimulationOptions
from action_annot.simulation.run import simulate, simulated_sensors

FREE_RUNNING = {"cam2": Fault(phase_s=0.13), "cam3": Fault(phase_s=0.31, clock_s=0.45)}
# `calibrate` looks at 2.5 moments a second, so a higher rate would only take longer to simulate.
USUAL = {"duration_s": 30, "rate_hz": 2.5, "tf": False, "layout": "varied"}
CASES = [
    ("4 sensors in the corners", {"layout": "standard"}, {}),
    ("4 sensors", {}, {}),
    ("2 facing each other", {"sensors": 2}, {}),
    ("2 facing each other, twice the noise", {"sensors": 2, "noise": 2}, {}),
    ("3 that run freely, one clock 0.45 s off", {"sensors": 3}, FREE_RUNNING),
    ("4 without colour", {"colour": False}, {}),
    ("2 without colour", {"colour": False, "sensors": 2}, {}),
]


def errors(found: Mapping[str, np.ndarray], true: Mapping[str, np.ndarray]) -> np.ndarray:
    """Metres and degrees (sensors, 2). The world is only turned and slid on the floor, to suit the first."""
    first = next(iter(found))
    turn = true[first][:3, :3] @ found[first][:3, :3].T
    level = Rotation.from_euler("z", np.arctan2(turn[1, 0] - turn[0, 1], turn[0, 0] + turn[1, 1]))
    slide = (true[first][:3, 3] - level.apply(found[first][:3, 3])) * (1, 1, 0)
    return np.array(
        [
            (
                np.linalg.norm(level.apply(pose[:3, 3]) + slide - true[name][:3, 3]),
                np.degrees((level * Rotation.from_matrix(pose[:3, :3] @ true[name][:3, :3].T)).magnitude()),
            )
            for name, pose in found.items()
        ]
    )


def main(first_seed: int) -> None:
    heading("Rig", "Seed", "Worst position", "Worst angle")
    for seed, (title, given, faults) in enumerate(CASES, first_seed):
        options = SimulationOptions("walker", seed, **USUAL | given)
        with TemporaryDirectory() as folder:
            bag, cell = Path(folder, "bag"), Path(folder, "cell.yaml")
            record(bag, options, faults) if faults else simulate(bag, options)
            run(COMMAND, "calibrate", bag, "-o", cell)
            found = {name: entry.pose.matrix() for name, entry in load_cell(cell).sensors.items()}
        metres, degrees = errors(found, {s.name: s.view.pose for s in simulated_sensors(options)}).max(axis=0)
        row([title, seed, f"{1000 * metres:.0f} mm", f"{degrees:.2f}°"])


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
