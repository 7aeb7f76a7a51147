import shutil

import numpy as np
from gestures import gesture, in_turn, seen_otherwise
from paper_cell import at, performing, write_annotation

from action_annot.annotation.store import Annotation
from action_annot.model.cell_writing import change_cell
from action_annot.simulation.practice import practise
from action_annot.simulation.tool_tasks import TASKS


def test_one_named_interval_brings_its_look_alikes_from_other_annotations(review, tmp_path):
    rest, reach, kick = gesture("rest", 1), gesture("reach"), gesture("kick")
    first = {1: ("person", performing(in_turn(rest, reach, rest, kick, rest, rest)))}
    second = {4: ("person", performing(seen_otherwise(in_turn(rest, kick, rest, rest, reach, rest))))}
    write_annotation(tmp_path / "all" / "a", first, [(1, "motion", "motion_1", 1, 3)])
    write_annotation(tmp_path / "all" / "b", second)
    user = review(tmp_path / "all")
    user.click_timeline(2, 1, "motion")
    user.press("T")
    user.answer("fetch")
    assert user.message.startswith("Look-alikes of 'fetch': 1.")
    user.press("D", "Return")
    with Annotation(tmp_path / "all" / "a") as a, Annotation(tmp_path / "all" / "b") as b:
        (named,), (found,) = a.intervals("taught"), b.intervals("taught")
    assert (named.source, found.label, found.source, found.reviewed) == ("person", "fetch", "model", True)
    assert at(4.5) < found.start_ns < at(5.7) < at(6.3) < found.end_ns < at(7.5)


def test_one_named_item_brings_its_look_alikes_and_no_other(review, annotated, simulated, tmp_path):
    for name in "ab":
        shutil.copytree(annotated(simulated("objects", duration_s=6, colour=True)), tmp_path / "all" / name)
    user = review(tmp_path / "all")
    items = [one.track_id for one in user.session.tracks.values() if one.label == "object"]
    user.click_timeline(3, items[0], "handling")
    user.press("T")
    user.answer("AGV")
    assert user.message.startswith("Look-alikes of 'AGV': 1.")
    user.press("D", "Return")
    with Annotation(tmp_path / "all" / "b") as other:
        assert {one.track_id: one.label for one in other.tracks() if one.track_id in items} == {
            items[0]: "AGV",
            items[1]: "object",
        }


def test_a_tool_interval_has_a_fingerprint_that_can_be_saved(review, tmp_path):
    clip, plane = practise(TASKS["hammer"], np.random.default_rng(100))
    folder = write_annotation(
        tmp_path / "a", {1: ("person", performing(clip))}, [(1, "tool", "hammer", 1, 5)]
    )
    change_cell(tmp_path / "cell.yaml", {("planes", "bench"): {"points": np.array(plane.points).tolist()}})
    user = review(folder, tmp_path / "cell.yaml")
    user.click_timeline(2, 1, "tool")
    user.press("F6", "Ctrl+P")
    user.answer("hand.svg")
    assert "from the plane" in (tmp_path / "hand.svg").read_text()
    assert "right hand" in user.window.fingerprint.figure.axes[1].get_title("left")
