import sqlite3
from contextlib import closing

import numpy as np
import pytest
from paper_cell import at, walk, write_annotation, write_swapped

from action_annot.annotation.doubts import open_doubts
from action_annot.annotation.edit_log import EDITS
from action_annot.annotation.editor import Editor
from action_annot.annotation.store import DATABASE, Annotation
from action_annot.model.cell_file import load_cell
from action_annot.model.errors import EditError, StoreError


@pytest.fixture
def editor(tmp_path):
    with Editor(write_swapped(tmp_path / "a")) as editor:
        yield editor


def lanes(annotation):
    """The y of each track, without repeats."""
    found = {}
    for snapshot in annotation.snapshots():
        for entity in snapshot.entities:
            found.setdefault(entity.id, {})[round(entity.center[1], 1)] = None
    return {track_id: list(ys) for track_id, ys in found.items()}


def labels(annotation, kind="action"):
    return [
        (one.track_id, one.label, (one.start_ns - at(0)) / 1e9, (one.end_ns - at(0)) / 1e9)
        for one in annotation.intervals(kind)
    ]


def state(annotation):
    return [one.to_json() for one in annotation.snapshots()], annotation.tracks(), annotation.intervals()


def seen(annotation, seconds, track_id):
    snapshot = next(annotation.snapshots("final", at(seconds), at(seconds)))
    return next(entity for entity in snapshot.entities if entity.id == track_id)


def test_a_swap_takes_states_and_intervals_along(editor):
    editor.swap(1, 2, at(4))
    assert lanes(editor) == {1: [-0.6], 2: [0.6], 3: [1.3]}
    assert labels(editor) == [(1, "wave", 1, 3), (2, "clap", 5, 7)]
    assert labels(editor, "handling") == [(1, "carry", 3, 3.9), (2, "carry", 4, 6)]
    assert np.allclose(editor.history("final", 1).centers[:, 1], -0.6)
    assert [track.source for track in editor.tracks()] == ["person", "person", "model"]


def test_what_is_split_can_be_merged_again(editor):
    assert editor.split(3, at(5)) == 4
    assert [one.object_id for one in editor.intervals("handling")] == [3, 4]
    editor.merge(3, 4)
    assert [(track.start_ns, track.end_ns) for track in editor.tracks()[2:]] == [(at(1), at(6.9))]
    assert {one.object_id for one in editor.intervals("handling")} == {3}


def test_a_merge_keeps_one_state_for_each_frame_set_and_fills_gaps(tmp_path):
    tracks = {1: ("person", walk(0, 0, 3) | walk(0, 5)), 2: ("person", walk(0.3, 2, 6))}
    with Editor(write_annotation(tmp_path / "a", tracks)) as editor:
        editor.merge(1, 2)
        assert [len(one.entities) for one in editor.snapshots()] == [1] * 80
        assert len(editor.history("final", 1).stamps_ns) == 80
        assert [one[2:] for one in labels(editor, "posture")] == [(0, 2.9), (3, 4.9), (5, 7.9)]


def test_a_deleted_item_is_carried_by_nobody(editor):
    editor.delete_track(3)
    assert (list(lanes(editor)), editor.intervals("handling")) == ([1, 2], [])
    assert len(editor.automatic.tracks()) == len(editor.tracks("raw")) == 3


def test_a_person_who_becomes_an_item_loses_skeleton_and_labels(editor):
    editor.set_class(1, " Leiter, größer ")
    entity = seen(editor, 2, 1)
    assert (entity.label, entity.skeleton, entity.posture, entity.labels) == (
        "Leiter, größer",
        None,
        None,
        (),
    )


def test_a_new_interval_displaces_what_it_contradicts(editor):
    editor.add_interval(1, "kick", at(1.5), at(2))
    editor.add_interval(1, "sitting", at(2), at(3), kind="posture")
    assert labels(editor)[:3] == [(1, "wave", 1, 1.4), (1, "kick", 1.5, 2), (1, "wave", 2.1, 3)]
    entity = seen(editor, 2, 1).to_json()
    assert (entity["posture"], entity["posture_source"]) == ("sitting", "person")
    assert [(one["name"], one["source"]) for one in entity["labels"]] == [("kick", "person")]


def test_intervals_are_dragged_relabelled_accepted_and_deleted(editor):
    editor.change_interval(editor.intervals("action")[0], start_ns=at(2), end_ns=at(4), label="point")
    editor.accept_interval(editor.intervals("action")[1])
    editor.delete_interval(editor.intervals("handling")[0])
    assert labels(editor) + labels(editor, "handling") == [(1, "point", 2, 4), (1, "clap", 5, 7)]
    assert [(one.source, one.reviewed) for one in editor.intervals("action")] == [
        ("person", True),
        ("model", True),
    ]


def test_a_box_is_interpolated_between_key_frames_and_fades_beyond(editor):
    before = [seen(editor, seconds, 3) for seconds in (2, 3, 4, 4.5)]
    editor.set_box(3, at(2), before[0].box + np.array([0, -0.2, 0, 0, 0, 0]))
    editor.set_box(3, at(4), before[2].box + np.array([0, -0.4, 0, 0, 0, 0]))
    after = [seen(editor, seconds, 3) for seconds in (2, 3, 4, 4.5)]
    assert [one.center[1] for one in after] == pytest.approx([1.1, 1, 0.9, 1.3])
    assert after[0].boxes["cam1"][0] > before[0].boxes["cam1"][0]
    assert [one.source for one in after] == ["person"] * 3 + ["model"]
    editor.set_box(3, at(2), (10, 20, 30, 40), "cam1")
    assert seen(editor, 2, 3).boxes == {"cam1": (10, 20, 30, 40)}


def test_every_edit_is_on_the_disk_and_can_be_undone_and_redone(editor):
    stored, states = (editor.folder / DATABASE).read_bytes(), [state(editor)]
    for edit in (
        lambda: editor.swap(1, 2, at(4)),
        lambda: editor.split(2, at(6)),
        lambda: editor.set_box(4, at(7), (1, 1, 1, 1, 1, 1)),
        lambda: editor.add_interval(4, "fall", at(6), at(9)),
        lambda: editor.merge(2, 4),
        lambda: editor.accept_tracks([1, 2]),
        lambda: editor.delete_track(3),
    ):
        edit()
        with Annotation(editor.folder) as reopened:
            assert (state(reopened), reopened.losses) == (state(editor), [])
        assert state(editor) != states[-1]
        states.append(state(editor))
    for earlier in states[-2::-1]:
        editor.undo()
        assert state(editor) == earlier
    editor.redo()
    with Annotation(editor.folder) as reopened:
        assert state(reopened) == states[1]
    assert (editor.folder / DATABASE).read_bytes() == stored


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda e: e.split(3, at(1)), "after the first frame"),
        (lambda e: e.merge(1, 1), "two different"),
        (lambda e: e.delete_track(9), "no track 9"),
        (lambda e: e.set_class(1, " "), "at least one character"),
        (lambda e: e.add_interval(3, "wave", at(2), at(3)), "Only people"),
        (lambda e: e.add_interval(1, "wave", at(3), at(2)), "later end"),
        (lambda e: e.add_interval(1, "flying", at(2), at(3), kind="posture"), "none of standing"),
        (lambda e: e.set_box(1, at(2), (0, 0, 0, 1, 1, np.nan)), "size above 0"),
        (lambda e: e.add_interval(1, "carry", at(2), at(3), "handling", 2), "cannot be the item"),
        (lambda e: e.undo(), "nothing to undo"),
    ],
)
def test_an_impossible_edit_is_refused_and_changes_nothing(editor, edit, message):
    before = state(editor)
    with pytest.raises(EditError, match=message):
        edit(editor)
    assert (state(editor), (editor.folder / EDITS).read_bytes()) == (before, b"")


def test_edits_hold_for_a_new_run_with_other_ids_and_without_the_mistake(editor):
    editor.swap(1, 2, at(4))
    editor.change_interval(editor.intervals("action")[1], label="point")
    editor.set_class(3, "crate")
    tracks = {7: ("person", walk(0.63)), 8: ("object", walk(1.27, 1.2, 7)), 9: ("person", walk(-0.55))}
    write_annotation(editor.folder, tracks, [(7, "action", "clap", 4.8, 7.1)], overwrite=True)
    editor.accept_tracks([1])  # An editor that is still open on the old result loses nothing either.
    with Annotation(editor.folder) as anew:
        assert (lanes(anew), anew.losses) == ({7: [0.6], 9: [-0.6], 8: [1.3]}, [])
        assert labels(anew) == [(7, "point", 5, 7), (9, "wave", 1, 3)]
        assert [(one.label, one.reviewed) for one in anew.tracks()] == [
            ("person", False),
            ("crate", False),
            ("person", True),
        ]


def test_an_edit_that_does_not_fit_a_new_run_is_listed_and_kept(editor):
    editor.delete_track(3)
    write_annotation(
        editor.folder, {1: ("person", walk(-1)), 2: ("object", walk(1.3, 1, 3) | walk(-3, 3))}, overwrite=True
    )
    with Annotation(editor.folder) as anew:
        assert list(map(str, anew.losses)) == ["Delete object 3: No track follows that path now."]
        assert len(anew.tracks()) == 2
    with Annotation(write_swapped(editor.folder, overwrite=True)) as again:
        assert (list(lanes(again)), again.losses) == ([1, 2], [])


def test_deleting_a_short_ghost_never_deletes_the_long_track_that_it_has_become(tmp_path):
    with Editor(write_annotation(tmp_path / "a", {1: ("person", walk(0, 2, 4))})) as editor:
        editor.delete_track(1)
    with Annotation(write_annotation(editor.folder, {1: ("person", walk(0))}, overwrite=True)) as anew:
        assert len(anew.tracks()) == 1
        assert "also goes elsewhere" in anew.losses[0].reason


def test_doubts_leave_the_queue_when_settled_or_accepted(editor):
    assert [doubt.track_id for doubt in open_doubts(editor)] == [2, 3]
    editor.swap(1, 2, at(4))
    editor.settle(open_doubts(editor)[0])
    assert [doubt.track_id for doubt in open_doubts(editor)] == [3]
    editor.accept_tracks([3])
    assert open_doubts(editor) == []


def test_a_drawn_zone_goes_into_the_cell_file_and_out_again(editor, tmp_path):
    path = tmp_path / "cell.yaml"
    editor.draw(path, "zones", "dock", {"polygon": [(0, 0), (1, 0), (1, 1)]})
    editor.draw(path, "zones", "dock", {"point": (2, 2)})
    editor.undo()
    assert load_cell(path).zones["dock"].polygon == ((0, 0), (1, 0), (1, 1))
    editor.undo()
    assert load_cell(path).zones == {}
    with pytest.raises(EditError, match="lie on one line"):
        editor.draw(path, "planes", "bench", {"points": [(0, 0, 0), (1, 0, 0), (2, 0, 0)]})


def test_undo_leaves_an_entry_that_was_changed_by_hand(editor, tmp_path):
    editor.draw(path := tmp_path / "cell.yaml", "zones", "dock", {"point": (2, 2)})
    path.write_text("zones: {dock: {point: [3, 3]}}")
    assert "stays as it is" in editor.undo()
    assert load_cell(path).zones["dock"].point == (3, 3)


def test_mending_a_brief_flip_does_not_spoil_a_run_without_it(tmp_path):
    right = {1: ("person", walk(-0.6)), 2: ("person", walk(0.6))}
    flipped = {1: ("person", walk(-0.6) | walk(0.6, 4, 4.6)), 2: ("person", walk(0.6) | walk(-0.6, 4, 4.6))}
    with Editor(write_annotation(tmp_path / "a", flipped)) as editor:
        editor.swap(1, 2, at(4))
        editor.swap(1, 2, at(4.6))
        assert lanes(editor) == {1: [-0.6], 2: [0.6]}
    with Annotation(write_annotation(editor.folder, right, overwrite=True)) as anew:
        assert lanes(anew) == {1: [-0.6], 2: [0.6]}


def test_a_key_frame_stays_with_its_track_across_a_swap(editor):
    editor.swap(1, 2, at(4))
    editor.set_box(1, at(3.9), seen(editor, 3.9, 1).box + np.array([0, -0.5, 0, 0, 0, 0]))
    assert [seen(editor, 4, track_id).center[1] for track_id in (1, 2)] == pytest.approx([-1, 0.6])


def test_a_persons_label_across_a_gap_holds_for_what_is_merged_into_it(tmp_path):
    tracks = {1: ("person", walk(0, 0, 3) | walk(0, 5)), 2: ("person", walk(0, 3, 5))}
    with Editor(write_annotation(tmp_path / "a", tracks, [(2, "action", "kick", 3, 4)])) as editor:
        editor.add_interval(1, "inspect", at(1), at(7))
        editor.merge(1, 2)
        assert labels(editor) == [(1, "inspect", 1, 7)]


def test_a_persons_label_in_a_gap_outweighs_an_accepted_one_across_it(tmp_path):
    tracks = {1: ("person", walk(0, 0, 3) | walk(0, 5)), 2: ("person", walk(0, 3, 5))}
    with Editor(write_annotation(tmp_path / "a", tracks, [(1, "action", "walk", 1, 7)])) as editor:
        editor.accept_tracks([1])
        editor.add_interval(2, "kick", at(3), at(4))
        editor.merge(1, 2)
        assert labels(editor) == [(1, "walk", 1, 2.9), (1, "kick", 3, 4), (1, "walk", 5, 7)]


def test_a_second_editor_is_refused(editor):
    with pytest.raises(StoreError, match="being edited elsewhere"):
        Editor(editor.folder)


@pytest.mark.parametrize(("cut", "left"), [(1, [2]), (2, [2, 3]), (40, [2, 3])])
def test_a_last_line_that_was_cut_short_costs_no_other(tmp_path, cut, left):
    with Editor(write_swapped(tmp_path / "a")) as editor:
        editor.delete_track(1)
        editor.delete_track(3)
    (editor.folder / EDITS).write_bytes((editor.folder / EDITS).read_bytes()[:-cut])
    with Editor(editor.folder) as reopened:
        assert list(lanes(reopened)) == left
        reopened.delete_track(2)
    with Annotation(editor.folder) as annotation:
        assert list(lanes(annotation)) == left[1:]


@pytest.mark.parametrize(("line", "message"), [("{oops}", "line 1 is damaged"), ('{"version": 9}', "newer")])
def test_a_log_that_cannot_be_read_is_named(tmp_path, line, message):
    (write_swapped(tmp_path / "a") / EDITS).write_text(line + "\n")
    with Annotation(tmp_path / "a") as annotation, pytest.raises(StoreError, match=message):
        annotation.tracks()


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda e: e.swap(1, 3, at(4)), "object 3 is no person"),
        (lambda e: e.swap(3, 1, at(4)), "object 3 is no person"),
        (lambda e: e.merge(3, 1), "object 3 is no person"),
        (lambda e: e.merge(2, 1), "track 2 counts at that time"),
    ],
)
def test_an_edit_that_would_lose_a_persons_label_is_refused(editor, edit, message):
    own = editor.add_interval(1, "inspect", at(5), at(6))
    before = state(editor)
    with pytest.raises(EditError, match=f"lose your 'inspect' of track 1, since {message}"):
        edit(editor)
    assert state(editor) == before
    editor.delete_interval(own)
    edit(editor)


def test_a_swap_that_would_lose_a_persons_label_in_a_new_run_is_listed(editor):
    editor.add_interval(1, "inspect", at(5), at(6))
    editor.swap(1, 2, at(4))
    tracks = {1: ("person", walk(-0.6, 0, 4) | walk(0.6, 4)), 2: ("object", walk(0.6, 0, 4) | walk(-0.6, 4))}
    write_annotation(editor.folder, tracks, overwrite=True)
    # As tall as a person, so that the swap finds it.
    with closing(sqlite3.connect(editor.folder / DATABASE)) as database, database:
        database.execute("UPDATE states SET z = 0.9, size_z = 1.8")
    with Annotation(editor.folder) as anew:
        assert labels(anew) == [(1, "inspect", 5, 6)]
        assert ["lose your 'inspect'" in loss.reason for loss in anew.losses] == [True]


@pytest.mark.parametrize("edit", [lambda e: e.delete_track(3), lambda e: e.set_class(3, "person")])
def test_a_persons_label_outlives_its_item(editor, edit):
    editor.add_interval(2, "push", at(2), at(4), "handling", 3)
    edit(editor)
    assert [(one.label, one.object_id) for one in editor.intervals("handling")] == [("push", None)]


def test_the_history_of_a_track_that_is_not_there_is_refused(editor):
    with pytest.raises(StoreError, match="no track 9"):
        editor.history("raw", 9)
    editor.delete_track(3)
    with pytest.raises(StoreError, match="no track 3"):
        editor.history("final", 3)


def test_a_log_that_cannot_be_opened_is_named(tmp_path):
    (write_swapped(tmp_path / "a") / EDITS).mkdir()
    with Annotation(tmp_path / "a") as annotation, pytest.raises(StoreError, match=f"Cannot read .*{EDITS}"):
        annotation.tracks()
