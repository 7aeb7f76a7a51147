import numpy as np
import pytest
from scenery import BLUE, RED, RIG, STANDING, START_NS, column, foreground

from action_annot.model.settings import TrackingSettings
from action_annot.model.tracks import Pose, Poses
from action_annot.perception.evidence import is_borrowed
from action_annot.perception.tracking import Tracker


def follow(scene, duration_s, rate_hz=15):
    """`scene` gives the clouds at a time. Gives the tracks of each frame set."""
    tracker = Tracker(RIG, TrackingSettings())
    times = np.arange(0, duration_s, 1 / rate_hz)
    return [tracker.step(foreground(time, *scene(time))).tracks for time in times]


def watch(scene, duration_s, **settings):
    """`scene` gives each thing's x, y, evidence and clothes. Gives each frame set's ids, in that order."""
    tracker, frames = Tracker(RIG, TrackingSettings(**settings)), []
    for time in np.arange(0, duration_s, 0.1):
        things = scene(time)
        tracks = tracker.step(foreground(time, *(column(x, y) for x, y, *_ in things)))
        ids = [
            next((t.id for t in tracks.tracks if np.allclose(t.center[:2], thing[:2], atol=0.1)), None)
            for thing in things
        ]
        poses = (Pose(i, None, thing[2], 1, thing[3]) for i, thing in zip(ids, things, strict=True) if i)
        tracker.take_poses(Poses(tracks.stamp_ns, tuple(poses)))
        frames.append(ids)
    return frames


def test_clothes_give_back_ids_that_were_swapped_out_of_sight():
    def scene(t):
        side = 0.4 if t < 2 else -0.4
        return [] if 2 <= t < 3 else [(0, side, 1, RED), (0, -side, 1, BLUE)]

    frames = watch(scene, 4)
    assert (frames[0], frames[30], frames[-1]) == ([2, 1], [1, 2], [2, 1])


def test_a_stranger_who_takes_over_a_track_gets_an_id_of_their_own():
    assert watch(lambda t: [(0, 0, 1, RED) if t < 2 else (0, 0.45, 1, BLUE)], 3)[-1] == [2]


@pytest.mark.parametrize("start_ns", [START_NS, 0])
def test_a_change_of_light_changes_no_id(start_ns, monkeypatch):
    monkeypatch.setattr("scenery.START_NS", start_ns)
    assert watch(lambda t: [(0, 0.3 * t, 1, RED if t < 2 else BLUE)], 3)[-1] == [1]


def test_an_object_left_alone_settles_until_someone_comes_and_a_person_never_does():
    frames = watch(lambda t: [(0, -1.5, -1, None), (0, 1.5 - max(t - 4, 0), 1, None)], 6.5, settle_s=2)
    assert (frames[10], frames[39], frames[-1]) == ([1, 2], [None, 2], [1, 2])


def test_who_was_once_seen_as_a_person_never_settles():
    assert watch(lambda t: [(0, 0, 1 if t < 0.3 else -1, None)], 5, settle_s=1)[-1] == [1]


def test_a_track_has_a_box_a_speed_and_a_box_in_the_image():
    (track,) = follow(lambda t: [column(0, t - 1)], 1.01)[-1]
    assert track.center == pytest.approx((0, 0, 0.85), abs=0.03)
    assert track.size == pytest.approx((0.36, 0.36, 1.7), abs=0.05)
    assert track.velocity == pytest.approx((0, 1, 0), abs=0.1)
    pixels = foreground(0, column(0, 0)).pixels
    assert track.boxes["cam1"] == pytest.approx((*pixels.min(axis=0), *pixels.max(axis=0)), abs=1.5)


@pytest.mark.parametrize("rate_hz", [0.7, 4, 30])
def test_one_id_holds_at_any_rate(rate_hz):
    frames = follow(lambda t: [column(0.8 * t - 2, 0)], 5, rate_hz)
    assert [[track.id for track in tracks] for tracks in frames] == [[1]] * len(frames)


def test_two_who_brush_past_each_other_keep_their_ids():
    frames = follow(lambda t: [column(t - 1.5, 0.17), column(1.5 - t, -0.17)], 3)
    assert {tuple((track.id, track.center[1] > 0) for track in tracks) for tracks in frames} == {
        ((1, True), (2, False))
    }


def test_a_body_cut_in_two_by_an_occluder_is_one_track():
    assert len(follow(lambda t: [column(0, 0, top=0.6), column(0, 0, bottom=1.1)], 0.5)[-1]) == 1


@pytest.mark.parametrize(("hidden_s", "track_id"), [(0.6, 1), (1.5, 2)])
def test_an_id_outlasts_a_short_gap_only(hidden_s, track_id):
    frames = follow(lambda t: [] if 1 < t < 1 + hidden_s else [column(t - 2, 0)], 3)
    assert [track.id for track in frames[-1]] == [track_id]


def test_specks_and_an_empty_cell_give_no_track():
    assert follow(lambda t: [column(0, 0, 0.02, 0.2)] if t else [], 0.3) == [()] * 5


def test_evidence_from_the_skeleton_stage_sets_the_class():
    tracker = Tracker(RIG, TrackingSettings())
    first = tracker.step(foreground(0, column(0, 0)))
    tracker.take_poses(Poses(first.stamp_ns, (Pose(1, None, 1.5, 1),)))
    second = tracker.step(foreground(0.1, column(0, 0)))
    assert (first.tracks[0].label, second.tracks[0].label) == ("object", "person")


def test_a_skeleton_with_another_persons_head_is_not_its_own():
    bent = STANDING + np.where(np.arange(15)[:, None] < 2, [0.15, 0, 0], [0.4, 0, 0])
    assert is_borrowed(bent, [STANDING + 3, STANDING])
    assert not is_borrowed(STANDING + np.array([0.3, 0, 0]), [STANDING])
