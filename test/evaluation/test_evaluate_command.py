import json

import pytest

from action_annot.cli.evaluate import evaluate

PERSON = {"id": 1, "class": "person", "center": [0, 0, 1], "size": [1, 1, 2], "boxes": {"cam1": [0, 0, 9, 9]}}


@pytest.fixture
def result(tmp_path):
    """An export, beside a truth whose head is 3 cm higher and a labelled box."""
    for name, z in (("result.jsonl", 1.6), ("truth.jsonl", 1.63)):
        frame = {"stamp_ns": 5, "objects": [PERSON | {"joints": {"head": [0, 0, z]}}]}
        (tmp_path / name).write_text(json.dumps(frame) + "\n")
    (tmp_path / "people.csv").write_text("stamp_ns,sensor,x0,y0,x1,y1,clear\n5,cam1,0,0,9,10,1\n")
    return tmp_path / "result.jsonl"


def test_scores_are_printed_as_a_table(result, capsys):
    evaluate(result, result.parent)
    rows = {" ".join(line.split()) for line in capsys.readouterr().out.splitlines()}
    assert {"Person IDF1 1.000", "Mean joint error 30.0 mm", "head 30.0 mm", "Posture accuracy n/a"} <= rows


def test_a_csv_gives_recall_and_precision_as_json(result, capsys):
    evaluate(result, result.with_name("people.csv"), as_json=True)
    scores = json.loads(capsys.readouterr().out)
    assert (scores["recall"], scores["precision"]) == (1, 1)
