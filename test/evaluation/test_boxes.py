import csv
from collections import defaultdict

import numpy as np
import pytest

from action_annot.evaluation.boxes import score_boxes
from action_annot.evaluation.errors import EvaluationError
from action_annot.model.snapshot import Entity, Snapshot

LEFT, RIGHT = (0, 0, 100, 100), (200, 0, 300, 100)


def seen(box, sensor="cam1", label="person"):
    return Entity(1, label, np.zeros(3), np.ones(3), {sensor: box})


def scores(folder, result, *labels):
    """`result` maps stamps to entities; a label is a stamp, a box and whether it is clear."""
    rows = [f"{stamp},cam1,{','.join(map(str, box))},3.0,{clear}" for stamp, box, clear in labels]
    (folder / "people.csv").write_text("\n".join(["stamp_ns,sensor,x0,y0,x1,y1,range_m,clear", *rows]))
    found = score_boxes([Snapshot(*frame) for frame in result.items()], folder / "people.csv")
    return found.recall, found.precision


def test_unclear_boxes_count_for_precision_but_not_for_recall(tmp_path):
    assert scores(tmp_path, {0: [seen(RIGHT)]}, (0, LEFT, 1), (0, RIGHT, 0)) == (0, 1)
    assert scores(tmp_path, {0: [seen(LEFT)]}, (0, LEFT, 1), (0, RIGHT, 0)) == (1, 1)


def test_boxes_match_one_to_one(tmp_path):
    assert scores(tmp_path, {0: [seen(LEFT), seen(LEFT)]}, (0, LEFT, 1)) == (1, 0.5)
    assert scores(tmp_path, {0: [seen(LEFT)]}, (0, LEFT, 1), (0, LEFT, 1)) == (0.5, 1)


@pytest.mark.parametrize(("width", "expected"), [(31, 1), (29, 0)])
def test_a_match_needs_an_iou_of_three_tenths(tmp_path, width, expected):
    assert scores(tmp_path, {0: [seen((0, 0, width, 100))]}, (0, LEFT, 1)) == (expected, expected)


def test_objects_and_other_sensors_do_not_match(tmp_path):
    assert scores(tmp_path, {0: [seen(LEFT, label="object"), seen(LEFT, "cam2")]}, (0, LEFT, 1)) == (0, 0)


def test_a_person_in_a_frame_without_labels_is_false(tmp_path):
    assert scores(tmp_path, {0: [seen(LEFT)], 100: [seen(LEFT)]}, (10, LEFT, 1)) == (1, 0.5)


def test_labels_in_a_gap_are_missed_and_those_beyond_the_result_are_ignored(tmp_path):
    result = {0: [seen(LEFT)], 100: [], 200: [], 600: []}
    assert scores(tmp_path, result, (0, LEFT, 1), (400, LEFT, 1), (900, LEFT, 1)) == (0.5, 1)


def test_a_foreign_csv_is_refused(tmp_path):
    (tmp_path / "cuts.csv").write_text("end_s\n1.5\n")
    with pytest.raises(EvaluationError, match=r"Line 2 of .* is not a labelled box"):
        score_boxes([Snapshot(0, ())], tmp_path / "cuts.csv")


def test_real_labels_score_perfectly_against_themselves(shared_data):
    path = shared_data / "recordings/lab_two_cameras.people.csv"
    result = defaultdict(list)
    for row in csv.DictReader(path.read_text().splitlines()):
        box = tuple(int(row[corner]) for corner in ("x0", "y0", "x1", "y1"))
        result[int(row["stamp_ns"])].append(seen(box, row["sensor"]))
    found = score_boxes([Snapshot(*frame) for frame in result.items()], path)
    assert (found.recall, found.precision) == (1, 1)
