import json

import numpy as np
import pytest
from paper_cell import at
from PySide6.QtCore import Qt

from action_annot.annotation.store import Annotation
from action_annot.model.cell_file import load_cell


def stored(folder, kind="action"):
    with Annotation(folder) as annotation:
        intervals = annotation.intervals(kind)
    return [(i.track_id, i.label, (i.start_ns - at(0)) / 1e9, (i.end_ns - at(0)) / 1e9) for i in intervals]


def entity(folder, seconds, track_id):
    with Annotation(folder) as annotation:
        return next(one for one in annotation.snapshot(at(seconds)).entities if one.id == track_id)


def test_a_swap_is_corrected_an_interval_relabelled_and_both_are_in_the_export(review, swapped, tmp_path):
    user = review(swapped)
    user.press("D")
    assert "they may have swapped" in user.message
    user.click(user.window.images, user.box_in(user.window.images, 1).center().toTuple(), Qt.ControlModifier)
    user.press("X")
    user.click_timeline(2, 1, "action")
    user.press("R")
    user.answer("greet <b>&")
    user.press("Del")
    assert stored(swapped) == [(2, "clap", 5, 7)]
    user.press("Ctrl+Z")
    assert user.message.startswith("Undone: Delete 'greet <b>&'")
    user.window.close()

    user = review(swapped)
    user.press("Ctrl+E", "Return")
    lines = [json.loads(line) for line in (tmp_path / "swapped.jsonl").read_text().splitlines()]
    first = [one for line in lines for one in line["objects"] if one["id"] == 1]
    assert {one["center"][1] for one in first} == {-0.6}
    assert [(one["name"], one["source"]) for one in first[20]["labels"]] == [("greet <b>&", "person")]
    user.press("Ctrl+Y")
    assert stored(swapped) == [(2, "clap", 5, 7)]


def test_tracks_are_edited_by_keys_alone(review, swapped):
    user = review(swapped)
    user.press(*["Shift+Right"] * 4, "Down", "X", "Return")
    assert entity(swapped, 7, 1).center[1] == -0.6
    user.press("Up", "S")
    assert list(user.session.tracks) == [1, 2, 3, 4]
    user.press("M", "Return", "R")
    user.answer("crate")
    user.press("A")
    assert [(t.track_id, t.label, t.reviewed) for t in user.session.tracks.values()][2:] == [
        (4, "crate", True)
    ]
    user.press("Ctrl+Right", "Ctrl+Shift+PgUp")
    assert entity(swapped, 4, 4).box == pytest.approx([0.25, 1.3, 0.2, 0.4, 0.4, 0.45])
    user.press("Del")
    assert list(user.session.tracks) == [1, 2]


def test_intervals_are_edited_by_keys_alone(review, swapped):
    user = review(swapped)
    user.press("Down", "Down", "N")
    user.answer("kick")
    user.press("Shift+Right", "Shift+Right", "]", "Left", "[")
    assert stored(swapped)[-1] == (2, "kick", 1.9, 2)
    user.press("Up", ".", "A")
    assert user.message == "Accept 'wave' of person 1 at 1.0 s"


def test_intervals_are_outlined_and_dragged_with_the_mouse(review, swapped):
    user = review(swapped)
    lanes = user.window.timeline.viewport()
    user.drag(lanes, user.on_timeline(1, 2, "action"), user.on_timeline(2, 2, "action"))
    user.answer("kick")
    user.drag(lanes, user.on_timeline(1.5, 2, "action"), user.on_timeline(2.5, 2, "action"))
    assert stored(swapped)[-1] == (2, "kick", 2, 3)
    x, y = user.on_timeline(3, 2, "action")
    user.drag(lanes, (x + 5, y), (user.on_timeline(5)[0] + 5, y))
    assert stored(swapped)[-1] == (2, "kick", 2, 5)


def test_boxes_are_dragged_in_the_workspace_and_in_an_image(review, swapped):
    user, before = review(swapped), entity(swapped, 2, 2)
    workspace, images = user.window.workspace, user.window.images
    user.click_timeline(2, 2)
    there = before.center + np.array([0.5, 0, 0])
    user.drag(workspace, *workspace.camera.project(np.array([before.center, there])))
    assert entity(swapped, 2, 2).center == pytest.approx(there, abs=0.05)
    box, old = user.box_in(images, 2), entity(swapped, 2, 2).boxes["cam1"]
    user.drag(images, (box.right(), box.center().y()), (box.right() + 40, box.center().y()))
    new = entity(swapped, 2, 2).boxes["cam1"]
    assert (new[:2], new[3], new[2] > old[2] + 5) == (old[:2], old[3], True)


def test_a_zone_is_drawn_into_the_cell_file_which_keeps_its_comments(review, swapped, tmp_path):
    (cell := tmp_path / "cell.yaml").write_text("# Line 4\nversion: 1\n")
    user, corners = review(swapped, cell), np.array([(0.0, 0, 0), (-1, 0, 0), (-1, -1, 0)])
    user.press("Z")
    for pixel in user.window.workspace.camera.project(corners):
        user.click(user.window.workspace, pixel)
    user.press("Return")
    user.answer("dock")
    assert load_cell(cell).zones["dock"].polygon == pytest.approx(corners[:, :2], abs=0.03)
    assert (list(user.session.cell.zones), cell.read_text()[:8]) == (["dock"], "# Line 4")
    user.press("Shift+Del", "Return")
    assert load_cell(cell).zones == {}
    user.press("Ctrl+Z")
    assert list(load_cell(cell).zones) == ["dock"]


def test_a_refusal_is_said_and_a_form_stays_open_for_it(review, swapped):
    user = review(swapped)
    user.press("S")
    assert user.message.startswith("Select a track first")
    user.click_timeline(2, 1, "posture")
    user.press("R")
    user.answer("flying")
    assert user.form
    user.press("Esc", "1", "Down", "Del")
    assert user.message.startswith("Only the repaired objects can be edited")
    assert not user.session.annotation.log.done


def test_a_second_window_only_reads(review, swapped):
    first, second = review(swapped), review(swapped)
    assert "read-only" in second.window.windowTitle()
    second.press("Down", "Del")
    assert "being edited elsewhere" in second.message
    first.press("Down", "Down", "Del")
    with Annotation(swapped) as annotation:
        assert [track.track_id for track in annotation.tracks()] == [1, 3]
