"""The figures that the product must reach, with no options."""

import numpy as np
import pytest

from action_annot.annotation.store import Annotation
from action_annot.evaluation.boxes import score_boxes
from action_annot.evaluation.inputs import read_truth
from action_annot.evaluation.tracks import score
from action_annot.model.interval import POSTURES
from action_annot.model.skeleton import BONES


def snapshots(folder, layer="final"):
    with Annotation(folder) as annotation:
        return list(annotation.snapshots(layer))


@pytest.fixture
def scores(annotated):
    return lambda bag, layer="final": score(snapshots(annotated(bag), layer), read_truth(bag))


@pytest.mark.parametrize("name", ["classroom_file", "classroom_walker", "lab_two_cameras", "sofa_pointing"])
def test_real_people_are_found(shared_data, annotated, name):
    bag = shared_data / "recordings" / name
    found = score_boxes(snapshots(annotated(bag)), bag.with_suffix(".people.csv"))
    assert found.recall >= 0.95
    assert found.precision >= 0.95
    with Annotation(annotated(bag)) as annotation:
        assert "is left out" not in str(annotation.meta["summary"]["notes"])


@pytest.mark.parametrize(
    ("name", "postures"),
    [
        ("classroom_file", ["walking"] * 6),
        ("classroom_walker", ["sitting", "walking"]),
        ("sofa_pointing", ["sitting", "standing"]),
    ],
)
def test_each_real_person_has_one_track_and_their_posture(shared_data, annotated, name, postures):
    with Annotation(annotated(shared_data / "recordings" / name)) as annotation:
        assert sorted(interval.label for interval in annotation.intervals("posture")) == postures


def test_a_walker_is_one_track_with_accurate_joints(simulated, scores):
    found = scores(simulated("walker"))
    assert (found.person_tracks, found.false_objects) == (1, 0)
    assert found.joint_error_mm <= 35
    assert found.joints_present >= 0.98


def test_bones_keep_their_length(simulated, annotated):
    joints = np.array([s.entities[0].skeleton.joints for s in snapshots(annotated(simulated("walker")))])
    assert max(np.nanstd(np.linalg.norm(joints[:, a] - joints[:, b], axis=1)) for a, b in BONES) < 0.015


@pytest.mark.parametrize(
    ("options", "error_mm"), [({"sensors": 1}, 55), ({"unregistered": True}, 40), ({"colour": False}, 45)]
)
def test_skeletons_come_from_one_view_from_distorted_lenses_and_from_depth(
    simulated, scores, options, error_mm
):
    found = scores(simulated("walker", duration_s=5, **options))
    assert found.person_tracks == 1
    assert found.joint_error_mm <= error_mm
    assert found.joints_present >= 0.95


@pytest.mark.parametrize("colour", [True, False])
def test_vehicles_are_objects(simulated, scores, colour):
    found = scores(simulated("objects", duration_s=6, colour=colour))
    assert (found.person_tracks, found.false_objects) == (1, 0)
    assert found.found_with_right_class >= 0.98


@pytest.mark.parametrize("colour", [True, False])
def test_people_who_never_move_are_not_background(simulated, scores, colour):
    found = scores(simulated("still", duration_s=1, colour=colour))
    assert (found.idf1, found.false_objects, found.posture_accuracy) == (1, 0, 1)


def test_all_eight_postures_are_found_as_intervals_with_their_place(simulated, scores, annotated):
    bag = simulated("postures", rate_hz=8)
    assert scores(bag).posture_accuracy >= 0.97
    assert scores(bag, "raw").posture_accuracy >= 0.93
    with Annotation(annotated(bag)) as annotation:
        intervals = annotation.intervals("posture")
    assert {interval.label for interval in intervals} == set(POSTURES)
    truth = {snapshot.stamp_ns: snapshot.entities[0].center for snapshot in read_truth(bag)}
    for interval in intervals:
        assert interval.start_place == pytest.approx(truth[interval.start_ns], abs=0.3)
        assert interval.end_place == pytest.approx(truth[interval.end_ns], abs=0.3)


def test_one_sensor_without_tf_finds_the_floor(simulated, annotated):
    folder = annotated(simulated("walker", duration_s=3, sensors=1, tf=False))
    with Annotation(folder) as annotation:
        assert annotation.rig.sensors[0].view.position == pytest.approx((0, 0, 2.6), abs=0.12)
        assert [interval.label for interval in annotation.intervals("posture")] == ["walking"]
