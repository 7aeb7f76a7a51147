from dataclasses import replace

import numpy as np
import pytest
from scenery import BLUE, RED, RIG, STANDING, stamp

from action_annot.actions.repertoire import Repertoire
from action_annot.annotation.store import Annotation
from action_annot.annotation.take import Take
from action_annot.model.cell import Cell
from action_annot.model.skeleton import Skeleton
from action_annot.model.tracks import Pose, Poses, Track, Tracks
from action_annot.perception.scene import Scene


def thing(track_id, x, y=0.0, evidence=1.0, clothes=None, size=(0.5, 0.5, 1.7)):
    track = Track(track_id, np.array([x, y, size[2] / 2]), np.array(size), np.zeros(3), {}, evidence)
    return track, Pose(track_id, None, evidence, 1, clothes)


@pytest.fixture
def repair(tmp_path):
    """`scene` gives the things at a time. Ten seconds at 10 Hz."""

    def run(scene):
        take = Take(tmp_path / "a", Repertoire(Cell()), None, None)
        for step in range(100):
            things, stamp_ns = scene(step / 10), stamp(step / 10)
            tracks = Tracks(stamp_ns, tuple(track for track, _ in things), np.zeros(0, int))
            take.add(tracks, Poses(stamp_ns, tuple(pose for _, pose in things)), {})
        take.finish(Scene(RIG, {}, ()))
        with Annotation(take.folder) as annotation:
            spans = [
                (t.label, (t.start_ns - stamp(0)) / 1e9, (t.end_ns - stamp(0)) / 1e9)
                for t in annotation.tracks()
            ]
            return spans, list(annotation.snapshots()), annotation.repairs()

    return run


def test_a_short_gap_is_closed_and_marked_as_filled(repair):
    spans, snapshots, log = repair(lambda t: [] if 4 < t < 4.7 else [thing(1 + (t > 4), 0.3 * t)])
    assert spans == [("person", 0, 9.9)]
    assert [i for i, snapshot in enumerate(snapshots) if snapshot.entities[0].filled] == list(range(41, 47))
    assert snapshots[43].entities[0].center[0] == pytest.approx(0.3 * 4.3)
    assert [(one.action, one.reason) for one in log if one.doubt] == [
        ("joined", "raw track 2 continues raw track 1 after 0.7 s"),
        ("kept", "the place of a person is a guess"),
    ]


def test_a_long_gap_is_joined_but_left_empty(repair):
    spans, snapshots, _ = repair(lambda t: [] if 4 < t < 7 else [thing(1 + (t > 4), 0, clothes=RED)])
    assert (spans, snapshots[55].entities) == ([("person", 0, 9.9)], ())


def test_clothes_undo_a_swap_behind_a_screen(repair):
    def scene(t):
        left, right = (RED, BLUE) if t < 5 else (BLUE, RED)
        return [] if 4 < t < 6 else [thing(1, 0, 0.3, clothes=left), thing(2, 0, -0.3, clothes=right)]

    _, snapshots, _ = repair(scene)
    sides = [{one.id: one.center[1] for one in snapshots[index].entities} for index in (0, -1)]
    assert sides == [{1: 0.3, 2: -0.3}, {1: -0.3, 2: 0.3}]


def test_an_id_that_passed_to_a_ladder_is_cut_and_given_back(repair):
    def scene(t):
        return (
            [thing(1, 0, clothes=RED)]
            if t < 5
            else [thing(1, 0.2, evidence=-0.5), thing(2, -0.1, clothes=RED)]
        )

    spans, snapshots, log = repair(scene)
    assert sorted(spans) == [("object", 4, 9.9), ("person", 0, 9.9)]
    assert [snapshots[index].entities[1].filled for index in (49, 50)] == [True, False]
    assert {one.id: one.label for one in snapshots[-1].entities} == {1: "person", 3: "object"}
    assert [one.reason for one in log[:2]] == [
        "an object appears in plain view",
        "parted from raw track 1, because its class changes",
    ]


def test_a_few_failed_looks_do_not_cut_a_person(repair):
    assert repair(lambda t: [thing(1, 0, evidence=-0.5 if 4 < t < 5.5 else 1)])[0] == [("person", 0, 9.9)]


def test_short_lived_and_tiny_objects_are_dropped_with_their_reason(repair):
    def scene(t):
        lasting = [thing(1, 0, evidence=-1), thing(2, 2, evidence=-1, size=(0.2, 0.2, 0.2))]
        return lasting + [thing(3, -2, evidence=-1)] * (3 < t < 3.6)

    spans, _, log = repair(scene)
    assert spans == [("object", 0, 9.9)]
    assert [one.reason for one in log] == [
        "a tiny object that nobody handles",
        "an object seen for only 0.4 s",
    ]


def test_clothes_undo_a_swap_in_passing(repair):
    def scene(t):
        x, (one, other) = 0.5 * abs(t - 5) + 0.1, (RED, BLUE) if t < 5 else (BLUE, RED)
        return [thing(1, x, clothes=one), thing(2, -x, clothes=other)]

    spans, snapshots, _ = repair(scene)
    assert spans == [("person", 0, 9.9)] * 2
    assert [snapshots[index].entities[0].center[0] > 0 for index in (0, -1)] == [True, False]


def test_two_in_the_same_clothes_who_touch_are_left_as_they_were(repair):
    spans, snapshots, log = repair(
        lambda t: [thing(i, side * (0.2 * abs(t - 5) + 0.2), clothes=RED) for i, side in ((1, 1), (2, -1))]
    )
    assert spans == [("person", 0, 9.9)] * 2
    assert snapshots[-1].entities[0].center[0] > 0
    assert [(one.stamp_ns, one.reason) for one in log] == [
        (stamp(5), "close to person 1: they may have swapped")
    ]


def test_a_track_that_passed_to_a_stranger_is_cut(repair):
    spans, _, _ = repair(lambda t: [thing(1, 0, clothes=RED) if t < 5 else thing(1, 0.4, clothes=BLUE)])
    assert spans == [("person", 0, 4.9), ("person", 5, 9.9)]


def test_the_cut_is_at_the_jump_even_if_the_stranger_is_not_looked_at_then(repair):
    def scene(t):
        return [thing(1, 0, clothes=RED) if t < 5 else thing(1, 2.9 - t / 2, clothes=BLUE if t > 5 else None)]

    assert repair(scene)[0] == [("person", 0, 4.9), ("person", 5, 9.9)]


def body(track_id, x, y=0.0, **options):
    track, pose = thing(track_id, x, y, clothes=RED, **options)
    return track, replace(pose, skeleton=Skeleton(STANDING + np.array([x, y, 0]), np.ones(15)))


def test_an_object_hidden_in_someones_hands_goes_along_with_them(repair):
    def scene(t):
        x = 0.5 * abs(t - 5)
        case, pose = thing(2 + (t > 5), x, 0.4, evidence=-1, size=(0.4, 0.2, 0.4))
        return [body(1, x)] + [(replace(case, center=np.array([x, 0.4, 0.7])), pose)] * (abs(t - 5) > 1)

    spans, snapshots, log = repair(scene)
    assert spans == [("person", 0, 9.9), ("object", 0, 9.9)]
    assert snapshots[50].entities[1].filled
    assert snapshots[50].entities[1].center == pytest.approx((0, 0.4, 0.7), abs=0.02)
    assert "hidden in the hands of person 1" in [one.reason for one in log]


def test_a_box_that_held_a_person_and_a_cart_is_parted_from_the_start(repair):
    def scene(t):
        person, pose = body(1, 0)
        if t < 0.5:
            return [(replace(person, center=np.array([0.6, 0, 0.85]), size=np.array([1.7, 0.5, 1.7])), pose)]
        return [(person, pose), thing(2, 1, evidence=-1, size=(0.8, 0.5, 0.5))]

    person, cart = repair(scene)[1][0].entities
    assert (person.center[0], cart.center[0], cart.filled) == (pytest.approx(0, abs=0.1), 1, True)


@pytest.mark.parametrize(("top_m", "width_px", "is_kept"), [(1, 9, False), (1, 14, True), (1.7, 9, True)])
def test_a_first_glimpse_of_a_limb_is_no_box_of_a_person(repair, top_m, width_px, is_kept):
    track, pose = thing(1, 0, evidence=-0.1, size=(0.3, 0.3, top_m))
    glimpse = replace(track, boxes={"cam1": (70, 40, 70 + width_px, 80)}), pose
    (person,) = repair(lambda t: [glimpse if t < 0.3 else body(1, 0)])[1][0].entities
    assert (person.label, bool(person.boxes)) == ("person", is_kept)
