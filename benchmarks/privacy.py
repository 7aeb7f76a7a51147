"""How many heads the blur covers, and how much of the image it takes."""

import csv
import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from common import DATA, annotate, heading, row, simulated

from action_annot.annotation.store import Annotation
from action_annot.export.excerpt import Excerpt
from action_annot.export.far_field import RANGE_M as NEAR_M
from action_annot.export.formats import FORMATS
from action_annot.export.selection import Selection
from action_annot.export.shots import Shot, shots_of

HEAD_M = 0.2
MIN_COVER = 0.6
"""Of a head's pixels. Those of one colour with their neighbours do not change when they are blurred."""


def blurred_parts(folder: Path) -> Iterator[tuple[int, Shot, np.ndarray]]:
    """For each image: its stamp, its shot, and which pixels the blur changed."""
    with Annotation(folder) as annotation:
        excerpt = Excerpt(annotation, folder.name, Selection(), FORMATS["coco"])
        for moment, shots in shots_of(excerpt):
            for shot in shots:
                yield moment.snapshot.stamp_ns, shot, (shot.image != shot.frame.colour()).any(axis=2)


def real(bag: Path, folder: Path) -> None:
    """A head is taken to be the middle of the top of a person's box, unless the image's top cuts that."""
    boxes, covered, shares = defaultdict(list), defaultdict(list), []
    with bag.with_suffix(".people.csv").open() as file:
        for one in csv.DictReader(file):
            boxes[int(one["stamp_ns"]), one["sensor"]].append(one)
    for stamp_ns, shot, changed in blurred_parts(folder):
        shares.append(changed.mean())
        for one in boxes[stamp_ns, shot.sensor.name]:
            left, top, right, bottom = (int(one[name]) for name in ("x0", "y0", "x1", "y1"))
            range_m = float(one["range_m"]) or np.inf
            height = min(bottom - top, round(shot.sensor.view.intrinsics.fy * HEAD_M / min(range_m, NEAR_M)))
            if top > 2:
                head = changed[top : top + height, (3 * left + right) // 4 : (left + 3 * right) // 4]
                group = "clear" if one["clear"] == "1" else "near" if range_m <= NEAR_M else "far"
                covered[group].append(head.mean() > MIN_COVER)
    counts = [f"{sum(covered[group])} of {len(covered[group])}" for group in ("clear", "near", "far")]
    row([f"`{bag.name}`", *counts, f"{np.mean(shares):.0%}"])


def synthetic(name: str, bag: Path, folder: Path) -> None:
    """Every true head in a sensor's view that has a box of that person."""
    lines = map(json.loads, (bag / "truth.jsonl").read_text().splitlines())
    truth, covered, shares = {line["stamp_ns"]: line["objects"] for line in lines}, [], []
    for stamp_ns, shot, changed in blurred_parts(folder):
        shares.append(changed.mean())
        view = shot.sensor.view
        for one in truth[stamp_ns]:
            if one["class"] == "person" and shot.sensor.name in one["boxes"]:
                head = np.array([one["joints"]["head"]])
                if view.intrinsics.contains(middle := view.project(head))[0]:
                    reach = view.intrinsics.fy * HEAD_M / 2 / view.to_optical(head)[0, 2]
                    (left, top), (right, bottom) = np.add(middle, [[-reach], [reach + 1]]).clip(0).astype(int)
                    covered.append(changed[top:bottom, left:right].mean() > MIN_COVER)
    row([f"Simulated `{name}`", f"{sum(covered)} of {len(covered)}", "", "", f"{np.mean(shares):.0%}"])


def main(scratch: Path) -> None:
    heading("Recording", "Clear people", f"Others within {NEAR_M} m", "Farther", "Image blurred")
    for bag in sorted(path for path in (DATA / "recordings").iterdir() if path.is_dir()):
        real(bag, annotate(bag, scratch)[1])
    for name in ("crowd", "ladder"):
        bag = simulated("--scene", name, "--sensors", 2, "--layout", "varied", "--seed", 102)
        synthetic(name, bag, annotate(bag, scratch)[1])


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
