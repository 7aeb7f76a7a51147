"""Whether a knocked sensor is named and left out, and one person stays one. Give a first seed, or none."""

import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from common import heading, row
from rigs import Fault, record

from action_annot.annotation.run import Options, annotate
from action_annot.annotation.store import Annotation
from action_annot.perception.blazepose import BlazePose
from action_annot.simulation.options import SimulationOptions
from action_annot.simulation.room import HALF_WIDTH_M
from action_annot.simulation.run import simulated_sensors

DURATION_S, KNOCK_S = 4, 2


def free_shift(options: SimulationOptions) -> np.ndarray:
    """0.3 m in a level direction that does not put the first sensor into a wall."""
    angles = np.random.default_rng(options.seed).uniform(0, 2 * np.pi, 100)
    shifts_m = 0.3 * np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
    places = simulated_sensors(options)[0].view.position + shifts_m
    return shifts_m[np.abs(places[:, :2]).max(axis=1) < HALF_WIDTH_M - 0.05][0]


def main(first_seed: int) -> None:
    network = BlazePose()
    heading("Sensors", "Knock of cam1", "When", "Left out", "From", "People", "Objects")
    cases = [
        (count, kind, at_s)
        for count in (4, 2)
        for kind in ("shift", "shift", "turn")
        for at_s in (0, KNOCK_S)
    ]
    for seed, (count, kind, at_s) in enumerate(cases, first_seed):
        options = SimulationOptions("walker", seed, DURATION_S, 10, count, layout="varied")
        shift_m = free_shift(options)
        fault = Fault(shift_m, from_s=at_s) if kind == "shift" else Fault(turn_deg=(0, 0, 5), from_s=at_s)
        with TemporaryDirectory() as folder:
            record(bag := Path(folder, "bag"), options, {"cam1": fault})
            notes = " ".join(annotate(bag, Path(folder, "out"), Options(), network).notes)
            with Annotation(Path(folder, "out")) as annotation:
                labels = [track.label for track in annotation.tracks()]
        names, since = re.findall(r"(cam\d) is left out", notes), re.findall(r"from ([\d.]+ s)", notes)
        what = "({:.2f}, {:.2f}) m".format(*shift_m) if kind == "shift" else "5° of pan"
        people = labels.count("person")
        row(
            [
                count,
                what,
                f"at {at_s} s" if at_s else "before",
                ", ".join(names) or "none",
                ", ".join(since),
                people,
                len(labels) - people,
            ]
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
