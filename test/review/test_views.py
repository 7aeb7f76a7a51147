import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from manual import ROOT
from paper_cell import RATE_HZ, at, walk, write_annotation, write_swapped
from PySide6.QtGui import QKeySequence

from action_annot.annotation.editor import Editor
from action_annot.annotation.store import DATABASE, Annotation
from action_annot.model.cell_file import load_cell
from action_annot.review import playback
from action_annot.review.settings_form import SettingsForm


@pytest.fixture
def walker(annotated, short_walk, tmp_path):
    return shutil.copytree(annotated(short_walk), tmp_path / "annotations" / "walker")


def pixels_of(widget):
    image = widget.grab().toImage()
    return np.array(image.constBits()).reshape(image.height(), -1, 4)[..., :3].astype(int)


def test_time_and_selection_are_shared_by_all_views(review, swapped):
    user = review(swapped)
    tree, workspace = user.window.tree, user.window.workspace
    user.click(tree.viewport(), tree.visualItemRect(tree.items["track", 3]).center().toTuple())
    assert (user.session.track_ids, user.window.reel.shot.stamp_ns) == ([3], at(1))
    user.click(workspace, user.box_in(workspace, 1).center().toTuple())
    assert tree.selectedItems() == [tree.items["track", 1]]
    box = tree.visualItemRect(tree.items["track", 2])
    user.click(tree.viewport(), (box.left() + 8, box.center().y()))
    assert [one.id for one in user.window.reel.entities] == [1, 3]
    assert {lane.track.track_id for lane in user.window.timeline.lanes} == {1, 3}


def test_the_layers_are_switched(review, swapped):
    with Editor(swapped) as editor:
        editor.delete_track(1)
    user, shown = review(swapped), {}
    for key in "123":
        user.press(key)
        shown[key] = list(user.session.tracks)
    assert shown == {"1": [1, 2, 3], "2": [1, 2], "3": [2, 3]}


def test_playback_follows_the_clock_whatever_it_has_to_skip(review, swapped, monkeypatch):
    user, now = review(swapped), [0]
    monkeypatch.setattr(playback, "monotonic", lambda: now[0])
    user.press("Space", "+")
    now[0] = 1.5
    user.wait(lambda: user.session.index)
    assert user.session.index == 3 * RATE_HZ
    now[0] = 99
    user.wait(lambda: not user.window.playback.is_playing)
    assert user.session.stamp_ns == at(7.9)


def test_no_two_commands_share_a_key(review, swapped):
    keys = [key.toString() for action in review(swapped).window._commands for key in action.shortcuts()]
    assert all(keys)
    assert len(keys) == len(set(keys))
    assert QKeySequence("Ctrl++").toString() in keys


def test_the_queue_runs_across_a_folder_and_shows_what_is_reviewed(review, swapped):
    other = write_annotation(
        swapped.with_name("other"), {1: ("person", walk(0))}, doubts=[(6, 1, "lost", 0.5)]
    )
    user, visited = review(swapped.parent), []
    user.press("D")
    for _ in range(3):
        visited.append((user.session.annotation.folder, user.session.stamp_ns))
        user.press("Return")
    assert visited == [(swapped, at(4)), (other, at(6)), (swapped, at(1))]
    user.press("Ctrl+Shift+A", "D")
    assert user.message == "Nothing doubtful is left."
    user.window.close()
    rows = review(swapped.parent).window.recordings
    assert [rows.topLevelItem(index).text(1) for index in range(2)] == ["1 to accept", "✓ reviewed"]


@pytest.mark.parametrize(("suffix", "begins"), [("png", b"\x89PNG"), ("svg", b"<?xml"), ("pdf", b"%PDF")])
def test_the_timeline_is_saved(review, swapped, tmp_path, suffix, begins):
    user = review(swapped)
    user.press("Ctrl++", "Ctrl+P")
    user.answer(f"chart.{suffix}")
    assert (tmp_path / f"chart.{suffix}").read_bytes().startswith(begins)


def test_edits_that_were_not_carried_over_are_listed(review, swapped):
    with Editor(swapped) as editor:
        editor.set_class(3, "crate")
    write_annotation(swapped, {1: ("person", walk(0))}, overwrite=True)
    assert "Not carried over: Make object 3 'crate'" in review(swapped).window.log.toPlainText()


def test_a_moved_bag_gets_a_prompt_while_the_timeline_opens(review, walker, short_walk, tmp_path):
    with sqlite3.connect(walker / "annotation.sqlite") as database:
        database.execute("UPDATE meta SET value = '\"/gone/walker\"' WHERE key = 'bag'")
    user = review(walker)
    assert (user.form.windowTitle(), bool(user.window.timeline.lanes)) == ("Where is the recording?", True)
    user.answer(str(tmp_path))
    assert not user.window.reel.shot.pictures
    user.answer(str(short_walk))
    assert list(user.window.reel.shot.pictures) == ["cam1", "cam2"]
    with Annotation(walker) as annotation:
        assert annotation.bag == short_walk


def test_a_plane_is_picked_on_the_cloud_and_a_mesh_is_shown(review, walker, tmp_path):
    user = review(walker)
    workspace, corners = user.window.workspace, np.array([(-1.0, -1.5, 0), (0, -1.5, 0), (0, -1, 0)])
    user.press("7", "P")
    for pixel in workspace.camera.project(corners):
        user.click(workspace, pixel)
    user.answer("floor")
    assert load_cell(walker / "cell.yaml").planes["floor"].points == pytest.approx(corners, abs=0.08)
    (tmp_path / "roof.obj").write_text("v -2 -2 2\nv 2 -2 2\nv 0 2 2\nf 1 2 3\n")
    before = pixels_of(workspace)
    user.press("Ctrl+M")
    user.answer("roof.obj")
    assert (np.abs(pixels_of(workspace) - before).max(axis=2) > 20).mean() > 0.05


def test_annotating_again_keeps_the_edits_and_takes_the_settings(review, walker):
    user = review(walker)
    user.press("Down", "N")
    user.answer("inspect")
    user.press("Ctrl+R")
    field = user.form.findChild(SettingsForm).fields["repair", "min_life_s"]
    field.setText("-1")
    user.press("Return")
    assert user.form
    field.setText("0.7")
    user.press("Return")
    annotation = user.session.annotation
    assert (annotation.cell.settings.repair.min_life_s, annotation.losses) == (0.7, [])
    assert [one.label for one in annotation.intervals() if one.source == "person"] == ["inspect"]


def test_clearing_the_background_counts_as_a_change(review, swapped):
    with closing(sqlite3.connect(swapped / DATABASE)) as database, database:
        database.execute("UPDATE meta SET value = ? WHERE key = 'background'", ['"/bags/empty"'])
    user = review(swapped)
    user.press("Ctrl+R", "Backspace", "Return")
    assert "was made with another --background" in user.message


def test_a_bag_is_annotated_and_opened(review, short_walk, tmp_path):
    user = review(short_walk)
    user.press("Return")
    assert user.session.annotation.folder == tmp_path / "annotations" / short_walk.name
    assert [track.label for track in user.session.tracks.values()] == ["person"]


def test_without_an_annotation_the_window_says_what_to_do(review, tmp_path):
    user = review(None)
    user.press("Space", "D", "F1", "Return", "Ctrl+O")
    user.answer(str(write_swapped(tmp_path / "a")))
    assert user.window.windowTitle().startswith("a - ")


def test_a_result_that_is_made_anew_is_shown_and_closes_the_forms(review, swapped):
    user = review(swapped)
    user.press("Down", "R")
    write_annotation(swapped, {7: ("person", walk(0))}, overwrite=True)
    user.wait(lambda: list(user.session.tracks) == [7])
    assert not user.form


def test_a_doubt_that_an_edit_has_mended_does_not_accept_its_neighbour(review, tmp_path):
    tracks = {1: ("object", walk(0)), 2: ("object", walk(1))}
    user = review(write_annotation(tmp_path / "a", tracks, doubts=[(0, i, "unsure", 0.5) for i in tracks]))
    user.press("D", "Del", "Return")
    assert (user.session.track_ids, len(user.window.queue.tasks)) == ([2], 1)


def test_a_damaged_annotation_in_a_folder_is_passed_over(review, swapped):
    (write_swapped(swapped.with_name("a")) / "edits.jsonl").write_text("?\n")
    user = review(swapped.parent)
    user.press("PgDown")
    assert user.session.annotation.folder == swapped
    assert "line 1 is damaged" in user.window.log.toPlainText()


def test_the_commands_of_the_manual_show_something(review, walker, short_walk, command, tmp_path):
    walker.rename(tmp_path / "annotations" / "BAG")
    (tmp_path / "BAG").symlink_to(short_walk)
    *windows, picture = re.findall(
        r"^action-annot (review[^#\n]*)", (ROOT / "docs/review.md").read_text(), re.M
    )
    users = [review(Path(line.split()[1])) for line in windows]
    assert [bool(user.session.is_open or user.form) for user in users] == [True] * 3
    assert command(*picture.split()).out == "window.png\n"
