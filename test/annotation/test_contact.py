"""Identities through contact, on a seed and a layout that nothing was tuned on."""

import json

import pytest

from action_annot.annotation.options import Options
from action_annot.annotation.run import annotate
from action_annot.annotation.store import Annotation
from action_annot.evaluation.inputs import read_truth
from action_annot.evaluation.tracks import score

SLACK_NS = 2 * 10**9


@pytest.mark.parametrize("scene", ["ladder", "cart", "handover"])
def test_people_and_what_they_handle_keep_their_ids(simulated, network, tmp_path, scene):
    bag, empty = simulated(scene, layout="varied"), simulated("empty", layout="varied")
    annotate(bag, tmp_path / scene, Options(background=empty), network)
    with Annotation(tmp_path / scene) as annotation:
        found = score(annotation.snapshots(), read_truth(bag))
        handled = sorted(
            (one for one in annotation.intervals() if one.kind == "handling"), key=lambda one: one.start_ns
        )
    assert found.idf1 >= 0.98
    assert found.person_object_switches == 0
    assert found.objects_found_with_right_class >= 0.98
    assert found.joint_error_mm <= 45

    true = json.loads((bag / "interactions.json").read_text())["interactions"]
    assert [one.label for one in handled] == [one["label"] for one in true]
    for one, other in zip(handled, true, strict=True):
        assert max(abs(one.start_ns - other["start_ns"]), abs(one.end_ns - other["end_ns"])) < SLACK_NS
