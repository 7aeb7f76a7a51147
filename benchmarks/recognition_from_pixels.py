"""Postures and actions from `annotate`, on simulated bags driven by CMU subjects that no training saw.

cmu_test_labels.csv is model-labelled, from pictures of the mocap. It leaves changes of posture unlabelled.
"""

import csv
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from common import DATA, HERE, annotate, heading, row, simulated

from action_annot.annotation.store import Annotation
from action_annot.model.arrays import NS_PER_S
from action_annot.model.labels import ACTION, POSTURE
from action_annot.sensors.clip_file import read_clip, write_clip

SEED = 101
PROPS = {"113_26": ("--prop", "box")}


def trials() -> dict[str, list[tuple[str, str, float, float]]]:
    found = defaultdict(list)
    for trial, kind, label, start, end in csv.reader(
        (HERE / "cmu_test_labels.csv").read_text().splitlines()[1:]
    ):
        found[trial].append((kind, label, float(start), float(end)))
    return found


def verdicts(annotation: Annotation, labels: list[tuple[str, str, float, float]], kind: str) -> list[bool]:
    """One for each labelled frame. It is wrong where no person was found."""
    stamps_ns = np.array(annotation.stamps_ns())
    times_s = min(label[2] for label in labels) + (stamps_ns - stamps_ns[0]) / NS_PER_S
    given, truth = np.full((2, len(stamps_ns)), "", object)
    for one in annotation.intervals():
        if one.kind == kind:
            given[(stamps_ns >= one.start_ns) & (stamps_ns <= one.end_ns)] = one.label
    for its_kind, name, start_s, end_s in labels:
        if its_kind == kind:
            truth[(times_s >= start_s) & (times_s < end_s)] = name
    return (given == truth)[truth != ""].tolist()


def main(folder: Path) -> None:
    heading("Simulated from CMU", "Frames", "Right posture", "Right action")
    postures, actions = [], []
    for trial, labels in trials().items():
        clip = read_clip(DATA / "skeletons" / "cmu" / f"{trial}.npz")
        first, last = (round(clip.fps * pick(x for one in labels for x in one[2:])) for pick in (min, max))
        write_clip(folder / f"{trial}_cut.npz", replace(clip, joints=clip.joints[first : last + 1]))
        bag = simulated("--motion", folder / f"{trial}_cut.npz", *PROPS.get(trial, ()), "--seed", SEED)
        with Annotation(annotate(bag, folder)[1]) as annotation:
            posture, action = (verdicts(annotation, labels, kind) for kind in (POSTURE, ACTION))
        row([trial, len(action), f"{np.mean(posture):.1%}", f"{np.mean(action):.1%}"])
        postures, actions = postures + posture, actions + action
    row(["All", len(actions), f"{np.mean(postures):.1%}", f"{np.mean(actions):.1%}"])


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
