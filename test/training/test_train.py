import shutil
from dataclasses import replace

import numpy as np
import pytest
from recognition import snapshots

from action_annot.actions.clip_actions import action_stretches, clip_label
from action_annot.actions.live_actions import LiveActions
from action_annot.actions.recogniser import Recogniser
from action_annot.model.clip import Clip
from action_annot.model.errors import ClipError
from action_annot.model.labels import ACTIONS, UNKNOWN
from action_annot.model.settings import RecognitionSettings
from action_annot.model.skeleton import JOINT_NAMES
from action_annot.sensors.clip_file import write_clip
from action_annot.simulation.puppet import FPS
from action_annot.simulation.puppet_takes import standing_take
from action_annot.training.action_recipe import Recipe
from action_annot.training.from_clips import train_on_clips
from action_annot.training.labelled import read_labelled

QUICK = Recipe(steps=40)


@pytest.fixture(scope="module")
def simulated_clips():
    rng, clips = np.random.default_rng(0), {}
    for _ in range(40):
        puppet = standing_take(rng, 8)
        joints = puppet.skeletons()[:, None]
        for label, start_s, end_s in puppet.parts:
            clip = Clip(joints[round(start_s * FPS) : round(end_s * FPS)], JOINT_NAMES, FPS)
            clips.setdefault(label, []).append(clip)
    return clips


def test_puppets_do_every_action_but_running(simulated_clips):
    assert set(simulated_clips) == {*ACTIONS, UNKNOWN} - {"run"}
    assert all(np.isfinite(clip.joints).all() for clips in simulated_clips.values() for clip in clips)


def test_train_reports_and_writes_a_model_that_recognize_uses(simulated_clips, tmp_path, command):
    for label, name in ("wave", "winken"), ("sit_down", "setzen"):
        for index, clip in enumerate(simulated_clips[label][:10]):
            write_clip(tmp_path / "clips" / name / f"{index}.npz", clip)
    write_clip(tmp_path / "clips" / "setzen" / "stub.npz", replace(clip, joints=clip.joints[:2]))
    model = tmp_path / "new" / "model"
    outcome = command("train", tmp_path / "clips", "-o", model, "--steps", 30, "--no-noise")
    assert "Held-out accuracy: 100.0% of 4 clips" in outcome.out
    assert " 1 setzen    2 .\n 2 winken    . 2" in outcome.out
    assert "stub.npz: it is too short" in outcome.err
    assert not Recogniser.load(model).card["noise"]
    assert ": winken" in command("recognize", tmp_path / "clips" / "winken" / "0.npz", "--model", model).out


def test_train_keeps_what_is_no_model_and_needs_two_labels(simulated_clips, tmp_path, command):
    clip = tmp_path / "wave" / "0.npz"
    write_clip(clip, simulated_clips["wave"][0])
    before = clip.read_bytes()
    for output in clip, clip.parent:
        assert "exists and is not a recogniser" in command("train", tmp_path, "-o", output).err
    assert "two labels or more" in command("train", tmp_path, "-o", tmp_path / "model").err
    assert clip.read_bytes() == before
    assert list(tmp_path.iterdir()) == [clip.parent]


def test_a_folder_of_annotations_gives_its_intervals_as_clips(annotated, short_walk):
    clips = read_labelled([annotated(short_walk).parent])
    assert max(clips, key=lambda entry: entry[1].duration_s)[0] == "walk"


def test_clips_beside_annotations_are_read_too(annotated, short_walk, simulated_clips, tmp_path):
    shutil.copytree(annotated(short_walk), tmp_path / "annotations" / "walk")
    write_clip(tmp_path / "clips" / "winken" / "0.npz", simulated_clips["wave"][0])
    assert {label for label, _ in read_labelled([tmp_path])} - {UNKNOWN} == {"walk", "winken"}


def test_a_model_starts_from_the_shipped_one_and_so_learns_in_fewer_steps(simulated_clips):
    clips = [(label, clip) for label, own in simulated_clips.items() for clip in own[:10]]
    scratch, pretrained = (
        train_on_clips(clips, Recipe(pretrained=switch, steps=30))[1].accuracy for switch in (False, True)
    )
    assert pretrained > scratch + 0.1


def test_labels_that_differ_only_by_side_are_not_mirrored(simulated_clips):
    def mirrored(clip):
        names = [
            name.replace("left", "l_").replace("right", "left").replace("l_", "right") for name in JOINT_NAMES
        ]
        return Clip(clip.joints * [1, -1, 1], tuple(names), FPS)

    kicks = simulated_clips["kick"]
    clips = [("right", clip) for clip in kicks] + [("left", mirrored(clip)) for clip in kicks]
    trainer, held_out = train_on_clips(clips, QUICK)
    assert not trainer.card["symmetric"]
    assert held_out.accuracy == 1


def test_a_model_of_one_arm_reads_that_arm_of_a_whole_body(simulated_clips):
    arm = "right_shoulder", "right_elbow", "right_wrist"
    labels = "sit_down", "wave"
    clips = [(name, Clip(one.select(arm), arm, FPS)) for name in labels for one in simulated_clips[name][1:]]
    model = train_on_clips(clips, QUICK)[0].recogniser
    assert tuple(clip_label(simulated_clips[name][0], model)[0] for name in labels) == labels


def test_a_model_of_pairs_names_the_partner_live_and_offline(simulated_clips):
    def pair(one, other):
        still = np.broadcast_to(other.joints[:1] - other.joints[0, 0, 2] * [1, 0, 0], one.joints.shape)
        facing = still * [-1, -1, 1] + one.joints[0, 0, 2] * [1, 0, 0] + [1.2, 0, 0]
        return replace(one, joints=np.concatenate([facing, one.joints], axis=1))

    idle = simulated_clips["kick"][0]
    clips = [(name, pair(one, idle)) for name in ("sit_down", "pick_up") for one in simulated_clips[name]]
    model, settings = train_on_clips(clips, replace(QUICK, steps=100))[0].recogniser, RecognitionSettings()
    clip = clips[0][1]
    assert clip_label(replace(clip, joints=clip.joints[:, ::-1]), model)[0] == "sit_down"

    crowd = replace(clip, joints=np.concatenate([clip.joints[:, :1] + 20, clip.joints], axis=1))
    found = {
        (one.person, one.other) for one in action_stretches(crowd, model, settings) if one.name != UNKNOWN
    }
    stage = LiveActions(model, settings)
    live = [stage.step(snapshot) for snapshot in snapshots(crowd)][-1]
    assert found == {(key, label.other_id) for key, (label,) in live.items() if key} == {(1, 2), (2, 1)}
    assert live[0][0].name == UNKNOWN
    with pytest.raises(ClipError, match="trained on pairs"):
        clip_label(idle, model)
