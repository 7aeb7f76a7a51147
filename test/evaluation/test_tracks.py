import numpy as np
import pytest

from action_annot.evaluation.errors import EvaluationError
from action_annot.evaluation.tracks import score
from action_annot.model.skeleton import Joint, Skeleton
from action_annot.model.snapshot import Entity, Snapshot

PERIOD_NS = 100_000_000


def entity(id_=1, x=0.0, label="person", joints=None, posture=None):
    skeleton = None if joints is None else Skeleton(joints, np.ones(15))
    return Entity(id_, label, np.array([x, 0, 0.9]), np.ones(3), {}, skeleton, posture)


def frames(*entities, start_ns=0):
    return [Snapshot(start_ns + index * PERIOD_NS, tuple(frame)) for index, frame in enumerate(entities)]


def test_the_truth_scores_perfectly_against_itself():
    truth = frames(*[[entity(joints=np.zeros((15, 3)), posture="standing"), entity(2, 2, "object")]] * 3)
    scores = score(truth, truth)
    assert (scores.idf1, scores.found_with_right_class, scores.joints_present) == (1, 1, 1)
    assert (scores.id_switches, scores.false_objects, scores.joint_error_mm) == (0, 0, 0)
    assert (scores.frames, scores.true_people, scores.person_tracks, scores.posture_accuracy) == (3, 1, 1, 1)


def test_a_broken_track_keeps_only_its_longer_part():
    scores = score(frames(*[[entity(7)]] * 6, *[[entity(8)]] * 4), frames(*[[entity()]] * 10))
    assert (scores.idf1, scores.id_switches, scores.person_tracks) == (0.6, 1, 2)


def test_swapped_people_are_two_switches():
    apart, swapped = [entity(1, 0), entity(2, 1)], [entity(2, 0), entity(1, 1)]
    scores = score(frames(apart, apart, swapped, swapped), frames(*[apart] * 4))
    assert (scores.idf1, scores.id_switches) == (0.5, 2)


def test_people_who_come_close_keep_their_matches():
    result = frames([entity(1, 0), entity(2, 1)], [entity(1, 0.2), entity(2, 0.1)])
    truth = frames([entity(1, 0), entity(2, 1)], [entity(1, 0), entity(2, 0.3)])
    assert score(result, truth).id_switches == 0


def test_wrong_classes_and_false_objects_are_counted():
    truth = frames([entity(1, 0), entity(2, 2, "object"), entity(3, 4, "object"), entity(4, 6)])
    result = frames([entity(1, 0, "object"), entity(2, 2, "person"), entity(3, 4, "cart"), entity(4, 6.6)])
    scores = score(result, truth)
    assert (scores.found_with_right_class, scores.false_objects, scores.idf1) == (0.25, 1, 0)


def test_a_track_that_goes_to_an_object_and_back_is_two_switches():
    truth = frames(*[[entity(1, 0), entity(2, 1, "object")]] * 4)
    result = frames([entity(7, 0)], [entity(7, 1), entity(8, 0)], [entity(7, 1)], [entity(7, 0)])
    assert score(result, truth).person_object_switches == 2


def test_swaps_within_a_class_and_wrong_classes_are_no_switch_between_person_and_object():
    truth = frames(*[[entity(1, 0), entity(2, 1), entity(3, 2, "object")]] * 2)
    swapped = [entity(2, 0), entity(1, 1), entity(3, 2, "person")]
    scores = score([truth[0], *frames(swapped, start_ns=PERIOD_NS)], truth)
    assert (scores.id_switches, scores.person_object_switches) == (2, 0)


def test_the_share_of_objects_leaves_people_out():
    truth = frames([entity(1, 0), *(entity(x, x, "object") for x in (2, 4, 6, 8))])
    result = frames([entity(1, 0), entity(2, 2, "object"), entity(4, 4, "cart"), entity(6, 6, "person")])
    scores = score(result, truth)
    assert (scores.objects_found_with_right_class, scores.found_with_right_class) == (0.5, 0.6)
    assert score(frames([entity()]), frames([entity()])).objects_found_with_right_class is None


def test_joint_error_is_over_found_joints_and_presence_over_true_ones():
    joints = np.full((15, 3), (0.03, 0.04, 0))
    joints[Joint.HEAD] = np.nan
    scores = score(frames([entity(joints=joints)], []), frames(*[[entity(joints=np.zeros((15, 3)))]] * 2))
    assert scores.joint_error_mm == scores.per_joint_error_mm["neck"] == pytest.approx(50)
    assert "head" not in scores.per_joint_error_mm
    assert scores.joints_present == 14 / 30


def test_transitions_do_not_count_for_posture():
    truth = frames(*([entity(posture=posture)] for posture in ("standing", None, "sitting")))
    assert score(frames(*[[entity(posture="standing")]] * 3), truth).posture_accuracy == 0.5


def test_a_cropped_result_with_skewed_stamps_is_scored_on_its_own_range():
    result = frames(*[[entity()]] * 3, start_ns=4 * PERIOD_NS + 20_000_000)
    scores = score(result, frames(*[[entity()]] * 10))
    assert (scores.frames, scores.idf1) == (3, 1)


def test_skipped_frame_sets_are_missed():
    truth = frames(*[[entity()]] * 5)
    assert score(truth[::2], truth).found_with_right_class == 0.6


def test_an_empty_scene_has_no_shares():
    scores = score(frames([], []), frames([], []))
    assert scores.idf1 is scores.joint_error_mm is scores.found_with_right_class is None


def test_the_truth_of_another_time_is_refused():
    with pytest.raises(EvaluationError, match="share no time"):
        score(frames([], [], start_ns=10**12), frames([], []))
    with pytest.raises(EvaluationError, match="no frame sets"):
        score([], frames([]))
