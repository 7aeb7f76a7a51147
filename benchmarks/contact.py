"""Identities through contact, in each scenario, on a seed and a layout that nothing was tuned on.

With --stock, the stock recipe runs too, which takes several times as long. Numbers choose how many sensors.
"""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from common import DATA, annotate, heading, row, simulated, stock

from action_annot.annotation.store import Annotation
from action_annot.evaluation.inputs import read_jsonl, read_truth
from action_annot.evaluation.tracks import score
from action_annot.model.snapshot import Snapshot

SCENES = "through suitcase ladder cart brush handover joint_carry kneel robots crowd"
CMU = DATA / "skeletons" / "cmu"
SCENARIOS = {f"`{scene}`": ("--scene", scene) for scene in SCENES.split()} | {
    "Mocap: a box (CMU 113_26)": ("--motion", CMU / "113_26.npz", "--prop", "box"),
    "Mocap: a crate (CMU 81_05)": ("--motion", CMU / "81_05.npz", "--prop", "crate"),
    "Mocap: two meet (CMU 22_13)": ("--motion", CMU / "22_13+23_13.npz"),
}
CELL = "--layout", "varied", "--seed", 102


def cell_of(result: list[Snapshot], truth: list[Snapshot]) -> str:
    scores = score(result, truth)
    objects = scores.objects_found_with_right_class
    found = "-" if objects is None else f"{objects:.1%}"
    return f"{scores.idf1:.3f}, {scores.person_object_switches}, {found}, {scores.joint_error_mm or 0:.0f} mm"


def in_turn(recordings: Iterable[list[Snapshot]]) -> Iterator[Snapshot]:
    """As one recording, in which no id comes twice."""
    for index, snapshots in enumerate(recordings):
        for one in snapshots:
            entities = tuple(replace(entity, id=entity.id + 10_000 * index) for entity in one.entities)
            yield Snapshot(one.stamp_ns + index * 10**12, entities)


def main(folder: Path, with_stock: bool, counts: list[int]) -> None:
    for sensors in counts:
        heading(f"{sensors} sensors", *["Stock"] * with_stock, "Raw, as live", "Repaired")
        empty, table = simulated("--scene", "empty", "--sensors", sensors, *CELL), []
        for title, scenario in SCENARIOS.items():
            bag = simulated(*scenario, "--sensors", sensors, *CELL)
            results = [list(read_jsonl(stock(bag, folder, "--background", empty)[1]))] if with_stock else []
            with Annotation(annotate(bag, folder, "--background", empty)[1]) as annotation:
                results += [list(annotation.snapshots("raw")), list(annotation.snapshots())]
            truth = list(read_truth(bag))
            table.append([truth, *results])
            row([title, *(cell_of(result, truth) for result in results)])
        truth, *results = (list(in_turn(column)) for column in zip(*table, strict=True))
        row(["All", *(cell_of(result, truth) for result in results)])


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(
            Path(scratch), "--stock" in sys.argv, [int(word) for word in sys.argv if word.isdigit()] or [4, 2]
        )
