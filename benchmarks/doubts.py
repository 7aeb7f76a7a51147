"""The share of the remaining mistakes that the doubt queue reaches, with two sensors and heavy noise.

Usage: python benchmarks/doubts.py [SEED...]

The queue runs across all scenarios, as on a folder. A look takes in one second around its moment.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from common import annotate, heading, row, simulated
from contact import SCENES

from action_annot.annotation.doubts import LOOK_S, open_doubts
from action_annot.annotation.store import Annotation
from action_annot.evaluation.inputs import read_truth
from action_annot.evaluation.tracks import mistakes

BUDGETS = 0.05, 0.1, 0.2
GROUPS = {
    "Missed, false, wrong class or id": ("missed", "false", "class", "id"),
    "Wrong posture, or skeleton off by 15 cm": ("posture", "skeleton"),
}
HALF_NS = LOOK_S / 2 * 1e9


def report(folders: list[Path]) -> None:
    doubts, wrong, length_s = [], [], 0.0
    for folder in folders:
        with Annotation(folder) as annotation:
            doubts += [(folder, one) for one in open_doubts(annotation)]
            wrong += [(folder, *one) for one in mistakes(annotation.snapshots(), read_truth(annotation.bag))]
            length_s += np.ptp(annotation.stamps_ns()) / 1e9
    doubts.sort(key=lambda pair: -pair[1].weight)
    looks = [int(share * length_s / LOOK_S) for share in BUDGETS]
    print(f"\n{length_s:.0f} s of recording, {len(doubts)} doubts.")
    heading(
        "Mistakes", "Count", *(f"Reached in {share:.0%} of the time" for share in BUDGETS), "10% by chance"
    )
    for title, kinds in (GROUPS | {"All": sum(GROUPS.values(), ())}).items():
        own = [(folder, first, last) for folder, kind, first, last in wrong if kind in kinds]
        reached = [
            sum(
                any(
                    of == folder and first - HALF_NS <= one.stamp_ns <= last + HALF_NS
                    for of, one in doubts[:count]
                )
                for folder, first, last in own
            )
            for count in looks
        ]
        chance = sum(
            1 - (1 - ((last - first) / 1e9 + LOOK_S) / length_s) ** looks[1] for _, first, last in own
        )
        row([title, len(own), *(f"{count / max(len(own), 1):.0%}" for count in (*reached, chance))])


def main(scratch: Path, seeds: list[str]) -> None:
    folders = []
    for seed in seeds:
        cell = "--sensors", 2, "--noise", 3, "--layout", "varied", "--seed", seed
        empty = simulated("--scene", "empty", *cell)
        for scene in SCENES.split():
            folders.append(annotate(simulated("--scene", scene, *cell), scratch, "--background", empty)[1])
    report(folders)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch), sys.argv[1:] or ["102", "103"])
