import numpy as np
import pytest
from scenery import RIG, stamp

from action_annot.annotation.store import Annotation
from action_annot.annotation.take import Take
from action_annot.model.cell import Cell
from action_annot.model.tracks import Pose, Poses, Track, Tracks
from action_annot.perception.scene import Scene

RED, BLUE = np.array([50.0, 60, 40] * 2), np.array([40.0, 10, -55] * 2)


def thing(track_id, x, y=0.0, evidence=1.0, clothes=None, size=(0.5, 0.5, 1.7)):
    track = Track(track_id, np.array([x, y, size[2] / 2]), np.array(size), np.zeros(3), {}, evidence)
    return track, Pose(track_id, None, evidence, 1, clothes)


@pytest.fixture
def repair(tmp_path):
    """`scene` gives the things at a time. Ten seconds at 10 Hz."""

    def run(scene):
        take = Take(tmp_path / "a", Cell(), None, None)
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
        ("joined", "raw track 2 continues raw track 1 after 0.7 s")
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
    assert sorted(spans) == [("object", 5, 9.9), ("person", 0, 9.9)]
    assert {one.id: one.label for one in snapshots[-1].entities} == {1: "person", 3: "object"}
    assert "its class changes" in log[0].reason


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
