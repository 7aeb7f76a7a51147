"""Identities through contact, in each scenario, on a seed and a layout that nothing was tuned on.

With --stock, the stock recipe runs too, which takes several times as long.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from common import annotate, heading, row, simulated, stock

from action_annot.annotation.store import Annotation
from action_annot.evaluation.inputs import read_jsonl, read_truth
from action_annot.evaluation.tracks import Scores, score

SCENES = "through suitcase ladder cart brush handover joint_carry kneel robots crowd"
CELL = "--layout", "varied", "--seed", 102


def cell_of(scores: Scores) -> str:
    objects = scores.objects_found_with_right_class
    found = "-" if objects is None else f"{objects:.0%}"
    return f"{scores.idf1:.3f}, {scores.person_object_switches}, {found}, {scores.joint_error_mm or 0:.0f} mm"


def main(folder: Path, with_stock: bool) -> None:
    for sensors in (4, 2):
        heading(f"{sensors} sensors", *["Stock"] * with_stock, "Raw, as live", "Repaired")
        empty = simulated("--scene", "empty", "--sensors", sensors, *CELL)
        for scene in SCENES.split():
            bag = simulated("--scene", scene, "--sensors", sensors, *CELL)
            results = [list(read_jsonl(stock(bag, folder, "--background", empty)[1]))] if with_stock else []
            with Annotation(annotate(bag, folder, "--background", empty)[1]) as annotation:
                results += [list(annotation.snapshots("raw")), list(annotation.snapshots())]
            row([f"`{scene}`", *(cell_of(score(result, read_truth(bag))) for result in results)])


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch), "--stock" in sys.argv)
