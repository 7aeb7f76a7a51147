"""Scores the 2D boxes of people against labelled ones."""

import csv
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from action_annot.evaluation.errors import EvaluationError
from action_annot.evaluation.matching import Timeline, assign, share, tolerance_ns
from action_annot.model.snapshot import PERSON, Snapshot, overlap

MIN_IOU = 0.3
_CORNERS = ("x0", "y0", "x1", "y1")

Box = tuple[float, ...]


@dataclass(frozen=True)
class BoxScores:
    """`recall` is the share of the clear labelled boxes that were found. `precision` is the share of the
    found boxes that match any labelled box, clear or not. Each is None where there was nothing to count."""

    frames: int
    recall: float | None
    precision: float | None
    clear_boxes: int
    found_boxes: int


@dataclass(frozen=True)
class _Label:
    stamp_ns: int
    sensor: str
    box: Box
    clear: bool


def score_boxes(result: Iterable[Snapshot], csv_path: Path) -> BoxScores:
    """Matches one to one in each image, within the result's time range. An image without labels is empty."""
    timeline = Timeline(result)
    within_ns = tolerance_ns(timeline.stamps)
    found: dict[tuple[int, str], list[Box]] = defaultdict(list)
    for snapshot in timeline.snapshots:
        for entity in snapshot.entities:
            if entity.label == PERSON:
                for sensor, box in entity.boxes.items():
                    found[snapshot.stamp_ns, sensor].append(box)

    labelled: dict[tuple[int, str], list[_Label]] = defaultdict(list)
    for label in _read_labels(csv_path):
        if timeline.covers(label.stamp_ns, within_ns):
            nearest = timeline.nearest(label.stamp_ns, within_ns)
            labelled[(nearest or label).stamp_ns, label.sensor].append(label)

    clear_boxes = recalled = correct = 0
    for image, labels in labelled.items():
        clear = [label.box for label in labels if label.clear]
        clear_boxes += len(clear)
        recalled += _matches(clear, found[image])
        correct += _matches([label.box for label in labels], found[image])
    found_boxes = sum(map(len, found.values()))
    recall, precision = share(recalled, clear_boxes), share(correct, found_boxes)
    return BoxScores(len(timeline.stamps), recall, precision, clear_boxes, found_boxes)


def _matches(labelled: Sequence[Box], found: Sequence[Box]) -> int:
    iou = np.reshape(
        [overlap(one, other) for one in labelled for other in found], (len(labelled), len(found))
    )
    return len(assign(-iou, iou >= MIN_IOU))


def _read_labels(path: Path) -> list[_Label]:
    try:
        with path.open(newline="", encoding="utf-8-sig") as file:
            rows = csv.DictReader(file)
            return [
                _Label(
                    int(row["stamp_ns"]),
                    row["sensor"],
                    tuple(float(row[corner]) for corner in _CORNERS),
                    bool(int(row["clear"])),
                )
                for row in rows
            ]
    except OSError as error:
        raise EvaluationError(f"Cannot read {path}: {error.strerror}.") from error
    except (KeyError, TypeError, ValueError, csv.Error) as error:
        raise EvaluationError(
            f"Line {rows.line_num} of {path} is not a labelled box. "
            f"The columns stamp_ns, sensor, {', '.join(_CORNERS)} and clear (0 or 1) are needed."
        ) from error
