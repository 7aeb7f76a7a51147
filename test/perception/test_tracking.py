import numpy as np
import pytest
from scenery import RIG, column, foreground

from action_annot.model.settings import TrackingSettings
from action_annot.model.tracks import Pose, Poses
from action_annot.perception.tracking import Tracker


def follow(scene, duration_s, rate_hz=15):
    """`scene` gives the clouds at a time. Gives the tracks of each frame set."""
    tracker = Tracker(RIG, TrackingSettings())
    times = np.arange(0, duration_s, 1 / rate_hz)
    return [tracker.step(foreground(time, *scene(time))).tracks for time in times]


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
