from dataclasses import replace

import numpy as np
import pytest
from recognition import live_events, shared_accuracy, snapshots, unknown_share

from action_annot.actions.clip_actions import action_stretches, clip_label, recognise
from action_annot.actions.live_actions import LiveActions
from action_annot.actions.network import SHIPPED
from action_annot.actions.recogniser import Recogniser
from action_annot.actions.windows import resample
from action_annot.model.clip import Clip
from action_annot.model.errors import ClipError, WeightsError
from action_annot.model.labels import ACTIONS, HANDLING, UNKNOWN, Label, Stretch
from action_annot.model.settings import RecognitionSettings
from action_annot.model.skeleton import ANKLES, JOINT_NAMES, KNEES
from action_annot.sensors.clip_file import labelled_clips, read_clip

SETTINGS = RecognitionSettings()


@pytest.fixture(scope="module")
def model():
    return Recogniser.load()


@pytest.fixture(scope="module")
def cmu(shared_data):
    def read(trial):
        clip = read_clip(shared_data / "skeletons" / "cmu" / f"{trial}.npz")
        return Clip(clip.skeletons, JOINT_NAMES, clip.fps, trial)

    return read


def known(stretches):
    return [one.name for one in stretches if one.name != UNKNOWN]


def test_the_shipped_model_is_small_and_has_every_action_label(model):
    assert set(model.labels) == {*ACTIONS, UNKNOWN}
    assert (SHIPPED / "recogniser.onnx").stat().st_size < 5e6


def test_it_transfers_to_kinect_and_rejects_other_actions(model, shared_data):
    def read(name, every):
        found = labelled_clips([shared_data / "skeletons" / name])[::every]
        return [(label, read_clip(path)) for label, path in found]

    assert shared_accuracy(model, read("utkinect/clips", 1)) >= 0.88
    others = [entry for entry in read("utd_mhad/test", 4) if entry[0] not in ACTIONS]
    assert unknown_share(model, others) >= 0.8


def test_short_gaps_are_bridged_and_long_ones_stay():
    times_s = np.array([0.0, 1, 2, 5])
    joints = np.tile(times_s[:, None, None], (1, 2, 3))
    joints[1, 1] = np.nan
    found = resample(times_s, joints, np.array([-1, 0, 0.5, 2.1, 3.5, 5.1]))[..., 0]
    nan = np.nan
    np.testing.assert_allclose(found.T, [[nan, 0, 0.5, 2, nan, 5], [nan, 0, nan, 2, nan, 5]])


@pytest.mark.parametrize("every", [1, 5])
def test_sitting_down_and_standing_up_are_one_event_each_at_any_rate(model, cmu, every):
    clip = cmu("113_15")
    clip = replace(clip, joints=clip.joints[: 6 * 24 : every], fps=clip.fps / every)
    stretches = action_stretches(clip, model, SETTINGS)
    # The person first takes a step to the chair, which live looks like the start of a walk.
    live = [name for name, _, end_s in live_events(clip, model) if end_s > 1.8]
    assert known(stretches) == live == ["sit_down", "stand_up"]
    assert [one.start_s for one in stretches[1:]] == pytest.approx([one.end_s for one in stretches[:-1]])
    assert stretches[1].start_s == pytest.approx(0.9, abs=0.4)


def test_place_heading_size_and_hidden_legs_do_not_matter(model, cmu):
    clip = cmu("13_09")
    moved = 0.8 * clip.joints[..., [1, 0, 2]] * [-1, 1, 1] + [30, -20, 1]
    assert clip_label(replace(clip, joints=moved), model)[1] == pytest.approx(
        clip_label(clip, model)[1], 0.02
    )
    moved[:, :, [*KNEES, *ANKLES]] = np.nan
    assert clip_label(replace(clip, joints=moved), model)[0] == "drink"


def test_each_person_has_their_own_intervals_and_none_while_unseen(model, cmu):
    walk, chair = cmu("16_15").joints, cmu("113_15").joints[: 6 * 24]
    joints = np.full((len(chair) + 240, 2, 15, 3), np.nan)
    joints[: len(walk), :1], joints[240:, 1:] = walk, chair
    stretches = action_stretches(Clip(joints, JOINT_NAMES, 24), model, SETTINGS)
    walker, sitter = ([one for one in stretches if one.person == person] for person in (0, 1))
    assert (known(walker), known(sitter)) == (["walk"], ["sit_down", "stand_up"])
    assert (walker[-1].end_s, sitter[0].start_s) == pytest.approx((len(walk) / 24, 10), abs=0.35)


def test_a_held_item_turns_walking_into_carrying(model, cmu):
    clip = cmu("16_15")
    held = [Stretch(0, HANDLING, "carry", 2, 4)]
    assert known(action_stretches(clip, model, SETTINGS, held)) == ["walk", "carry"]
    stage = LiveActions(model, SETTINGS)
    for snapshot in list(snapshots(clip))[:60]:
        person = replace(snapshot.entities[0], labels=(Label(HANDLING, "pull", other_id=7),))
        labels = stage.step(replace(snapshot, entities=(person,)))
    assert labels[0][0].name == "pull"


def test_live_forgets_who_is_gone_and_starts_afresh_when_time_jumps_back(model, cmu):
    frames, stage = list(snapshots(cmu("16_15")))[:48], LiveActions(model, SETTINGS)
    first = [stage.step(frame)[0][0] for frame in frames]
    assert (first[0].name, first[-1].name) == (UNKNOWN, "walk")
    assert [stage.step(frame)[0][0].confidence for frame in frames] == [one.confidence for one in first]
    hidden = replace(frames[-1].entities[0], skeleton=None)
    assert stage.step(replace(frames[-1], stamp_ns=3 * 10**9, entities=(hidden,))) == {}


def test_choices_are_forced_and_checked(model, cmu):
    assert recognise(cmu("16_15"), model, SETTINGS, ["kick", "eat"]).name in ("kick", "eat")
    with pytest.raises(WeightsError, match=r"no label fly\. Choose from carry, "):
        recognise(cmu("16_15"), model, SETTINGS, ["fly"])


def test_clips_that_cannot_be_judged_are_refused_by_name(model, cmu):
    clip = cmu("16_15")
    with pytest.raises(ClipError, match="16_15 is too short"):
        recognise(replace(clip, joints=clip.joints[:3]), model, SETTINGS)
    arm = Clip(clip.joints[:, :, [4, 6, 8]], ("right_shoulder", "right_elbow", "right_wrist"), 24, "arm")
    with pytest.raises(ClipError, match=r"arm shows under half .* lacks head, "):
        recognise(arm, model, SETTINGS)
    assert action_stretches(arm, model, SETTINGS) == []
