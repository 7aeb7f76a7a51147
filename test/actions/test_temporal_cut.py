import json
from dataclasses import replace

import numpy as np
import pytest
from gestures import gesture, in_turn, seen_otherwise, together, with_only
from segmentation import OTHER_TRIALS, TUNING_TRIALS, cut_f1, offline, online
from spotting import snapshots

from action_annot.actions.proposals import MotionProposer
from action_annot.model.errors import ClipError
from action_annot.model.labels import UNKNOWN, Label, Stretch
from action_annot.model.settings import MotionSettings
from action_annot.sensors.clip_file import write_clip


def routine(fps=30.0, names=("flap", "kick", "flap")):
    return in_turn(*(gesture(name, repeats=4, fps=fps) for name in names))


@pytest.mark.parametrize("method", [offline, online])
def test_cuts_match_the_labels_of_cmu_86(shared_data, method):
    assert cut_f1(method, TUNING_TRIALS + OTHER_TRIALS) >= 0.95


@pytest.mark.parametrize("fps", [3, 12, 120])
def test_cuts_depend_on_neither_rate_nor_view_nor_size(fps):
    assert offline(seen_otherwise(routine(fps))) == pytest.approx([8, 16], abs=0.5)


def test_one_long_motion_has_no_cut():
    assert offline(seen_otherwise(gesture("flap", repeats=90))) == []


def test_hiding_the_legs_or_the_whole_person_makes_no_cut():
    clip = gesture("flap", repeats=15)
    clip.joints[200:400, :, 11:] = clip.joints[600:720] = np.nan
    assert offline(clip) == []


def test_an_arm_alone_is_cut():
    clip = with_only(routine(names=("rest", "reach")), "right_shoulder", "right_elbow", "right_wrist")
    assert offline(clip) == pytest.approx([8], abs=0.5)


def test_the_cuts_of_two_people_are_joined():
    clip = together(routine(names=("flap", "kick", "kick")), routine(names=("kick", "flap", "reach")))
    assert offline(clip) == pytest.approx([8, 16], abs=0.5)


@pytest.mark.parametrize(
    ("clip", "cause"),
    [
        (gesture("flap", duration_s=0.1), "flap is too short"),
        (gesture("flap", repeats=9, fps=0.3), "flap is too slow"),
        (with_only(gesture("flap"), "head"), "flap shows no motion"),
    ],
)
def test_a_clip_that_cannot_show_a_motion_is_refused(clip, cause):
    with pytest.raises(ClipError, match=cause):
        offline(clip)


def test_the_command_prints_cuts_or_named_parts(command, tmp_path):
    path, cell = tmp_path / "clip.npz", tmp_path / "cell.yaml"
    write_clip(path, routine())
    assert json.loads(command("segment", path, "--json").out) == {"cuts_s": offline(routine())}
    lines = command("segment", path).out.splitlines()[1:]
    assert [line.split()[-1] for line in lines] == ["motion_1", "motion_2", "motion_1"]
    cell.write_text("settings: {motions: {cut_penalty: 10}}")
    assert json.loads(command("segment", path, "--json", "--cell", cell).out) == {"cuts_s": []}


def test_only_movement_is_proposed_live_and_offline():
    rest = gesture("rest", duration_s=8)
    clip = seen_otherwise(in_turn(rest, gesture("flap", repeats=2), rest))
    proposer = MotionProposer(MotionSettings())
    [found] = proposer.propose(clip, [Stretch(0, "action", UNKNOWN, 0, 20)])
    assert (found.start_s, found.end_s) == pytest.approx((8, 12), abs=0.5)
    times = [snapshot.stamp_ns / 1e9 for snapshot in snapshots(clip) if proposer.step(snapshot)]
    assert 8 < times[0] < 11 < times[-1] < 14


def test_proposals_fill_the_unknown_stretches_and_share_names_across_people():
    proposer = MotionProposer(MotionSettings())
    first = proposer.propose(
        routine(), [Stretch(0, "action", UNKNOWN, *span) for span in ((2, 16), (20, 20.5))]
    )
    second = proposer.propose(seen_otherwise(routine()), [Stretch(0, "action", UNKNOWN, 8, 24)])
    assert [one.name for one in first + second] == ["motion_1", "motion_2", "motion_2", "motion_1"]
    assert np.ravel([(one.start_s, one.end_s) for one in first]) == pytest.approx([2, 8, 8, 16], abs=0.5)
    assert {one.kind for one in first} == {"motion"}


def test_live_proposals_name_repeats_alike_through_dropped_frames():
    proposer, random = MotionProposer(MotionSettings()), np.random.default_rng(0)
    kept = [snapshot for snapshot in snapshots(routine()) if random.random() < 0.5]
    names = {snapshot.stamp_ns / 1e9: proposer.step(snapshot).get(0, [None])[0] for snapshot in kept}
    late = [{label.name for time_s, label in names.items() if end - 3 < time_s < end} for end in (8, 16, 24)]
    assert late == [{"motion_1"}, {"motion_2"}, {"motion_1"}]


def test_nothing_is_proposed_live_where_the_action_is_known():
    proposer, labels = MotionProposer(MotionSettings()), (Label("action", "wave"),)
    for snapshot in snapshots(gesture("flap", repeats=3)):
        assert not proposer.step(replace(snapshot, entities=(replace(snapshot.entities[0], labels=labels),)))
