from dataclasses import replace

import numpy as np
import pytest
from few_shot import accuracy, hdm05, moca
from gestures import gesture, in_turn, seen_otherwise, together, with_only
from spotting import STREAMS, live, snapshots, tally, taught_by, truth_of

from action_annot.actions.examples import Examples
from action_annot.actions.few_shot import recognise
from action_annot.actions.kernel_machine import KernelMachine
from action_annot.actions.spotting import Spotter, spot
from action_annot.model.errors import ClipError
from action_annot.model.settings import MotionSettings
from action_annot.sensors.clip_file import read_clip, write_clip

NAMES = "flap", "kick", "reach"
RIGHT_ARM = "right_shoulder", "right_elbow", "right_wrist"
SETTINGS = MotionSettings()


@pytest.fixture(scope="module")
def examples():
    return Examples([(name, gesture(name)) for name in NAMES])


def stream(fps=30.0):
    """A kick from 2 to 3.5 s, and a reach from 5.5 to 8.5 s."""
    parts = ("rest", 2), ("kick", 1.5), ("rest", 2), ("reach", 3), ("rest", 2)
    return seen_otherwise(in_turn(*(gesture(name, duration_s, fps=fps) for name, duration_s in parts)))


def test_hdm05_is_recognised_from_other_actors(shared_data):
    assert accuracy(list(hdm05(1, per_actor=False))) >= 0.93
    assert accuracy(list(hdm05(1, per_actor=True))) >= 0.98


def test_moca_is_recognised_from_a_noisy_arm(shared_data):
    assert accuracy(list(moca(2)), balanced=True) >= 0.95


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(("duration_s", "fps"), [(1, 120), (3.5, 4)])
def test_view_size_pace_and_rate_do_not_matter(examples, name, duration_s, fps):
    result = recognise(seen_otherwise(gesture(name, duration_s, fps=fps)), examples)
    assert (result.name, [one.name for one in result.stretches]) == (name, [name])
    assert result.confidence > 0.5


def test_the_other_hand_counts_unless_it_has_a_label_of_its_own(examples):
    right = gesture("reach")
    names = tuple(
        name.replace("right", "R").replace("left", "right").replace("R", "left") for name in right.joint_names
    )
    left = replace(right, joints=right.joints * [1, -1, 1], joint_names=names)
    assert recognise(left, examples).name == "reach"
    sides = Examples([("left", left), ("right", right)])
    assert [recognise(seen_otherwise(clip), sides).name for clip in (left, right)] == ["left", "right"]


@pytest.mark.parametrize("joints", [RIGHT_ARM, ("left_shoulder", *RIGHT_ARM)])
@pytest.mark.parametrize("name", ["reach", "rest"])
def test_an_arm_alone_is_compared_with_whole_bodies_both_ways(name, joints):
    bodies = [(one, gesture(one)) for one in ("reach", "rest")]
    arms = Examples([(one, with_only(clip, *joints)) for one, clip in bodies])
    assert recognise(with_only(seen_otherwise(gesture(name)), *joints), Examples(bodies)).name == name
    assert recognise(seen_otherwise(gesture(name)), arms).name == name


def test_an_example_with_hidden_arms_does_not_match_whatever_the_arms_do():
    legs = with_only(gesture("rest"), "shoulder", "hip", "knee", "ankle")
    examples = Examples([("rest", legs), ("reach", gesture("reach", duration_s=3))])
    assert recognise(gesture("reach", duration_s=1), examples).name == "reach"


def test_pairs_are_recognised_whoever_comes_first(examples):
    pairs = Examples([(name, together(gesture("flap"), gesture(name))) for name in ("kick", "reach")])
    clip = seen_otherwise(together(gesture("flap"), gesture("kick")))
    result = recognise(replace(clip, joints=clip.joints[:, ::-1]), pairs)
    assert {(one.name, one.person, one.other) for one in result.stretches} == {("kick", 0, 1), ("kick", 1, 0)}
    watched = Examples([(name, together(gesture("rest"), gesture(name))) for name in NAMES])
    assert recognise(gesture("reach"), watched).name == "reach"
    result = recognise(together(gesture("rest"), gesture("kick")), examples)
    assert [(one.name, one.person) for one in result.stretches] == [("kick", 1)]


def test_choices_are_forced_and_checked(examples):
    forced = recognise(gesture("kick"), examples, ["flap", "reach"])
    assert forced.name != "kick"
    assert forced.confidence < 0.1
    with pytest.raises(ClipError, match=r"no example of jump\. Choose among flap, kick, reach"):
        recognise(gesture("kick"), examples, ["jump", "kick"])


def test_a_clip_without_the_joints_of_the_examples_is_refused():
    arms = Examples([("flap", with_only(gesture("flap"), *RIGHT_ARM))])
    with pytest.raises(ClipError, match="kick lacks the joints that the examples show: right_shoulder"):
        recognise(with_only(gesture("kick"), "knee", "ankle"), arms)


def test_a_folder_is_read_and_a_useless_example_is_named(tmp_path):
    for name in NAMES:
        write_clip(tmp_path / name / "one.npz", gesture(name))
    assert Examples.read(tmp_path).labels == list(NAMES)
    write_clip(tmp_path / "kick" / "brief.npz", gesture("kick", duration_s=0.03))
    with pytest.raises(ClipError, match=r"brief\.npz is too short"):
        Examples.read(tmp_path)


def test_the_kernel_that_tells_the_classes_apart_gains_weight():
    random, classes = np.random.default_rng(0), np.arange(40) % 10
    views = random.normal(size=(2, 40, 9))
    views[0] = random.normal(views[0, classes], 0.4)
    machine = KernelMachine(((views[:, :, None] - views[:, None]) ** 2).sum(axis=-1), classes)
    assert machine.weights[0] > 0.6


@pytest.mark.parametrize("fps", [6, 30])
def test_a_long_clip_is_searched_for_the_examples(examples, fps):
    found = recognise(stream(fps), examples).stretches
    assert [(one.kind, one.name) for one in found] == [("taught", "kick"), ("taught", "reach")]
    assert np.ravel([(one.start_s, one.end_s) for one in found]) == pytest.approx([2, 3.5, 5.5, 8.5], abs=0.5)


def test_live_progress_follows_the_motion_and_ends_at_one(examples):
    spotter = Spotter(examples, SETTINGS)
    shown = [
        (one.stamp_ns / 1e9, *labels) for one in snapshots(stream()) for labels in spotter.step(one).values()
    ]
    assert {label.name for _, label in shown} == {"kick", "reach"}
    times, progress = np.array(
        [(time_s, label.progress) for time_s, label in shown if label.name == "reach"]
    ).T
    assert progress == pytest.approx(((times - 5.5) / 3).clip(max=1), abs=0.2)
    assert times[0] < 7.5
    assert progress[-1] == 1
    assert times[-1] < 10


def test_a_motion_is_not_spotted_while_its_limb_is_hidden(examples):
    clip = stream()
    clip.joints[140:, :, 5:9] = np.nan
    assert [one.name for one in live(clip, examples)] == ["kick"]


def test_a_single_label_is_spotted_among_other_motions():
    assert [one.name for one in spot(stream(), Examples([("reach", gesture("reach"))]), SETTINGS)] == [
        "reach"
    ]


def test_live_spotting_starts_anew_when_time_goes_back_and_bears_lost_skeletons(examples):
    spotter, frames = Spotter(examples, SETTINGS), list(snapshots(stream()))
    lost = [replace(one, entities=(replace(one.entities[0], skeleton=None),)) for one in frames]
    patchy = [pair[index % 3 == 0] for index, pair in enumerate(zip(frames, lost, strict=True))]
    assert [spotter.step(one) for one in frames[:230]][-1][0][0].name == "reach"
    assert spotter.step(frames[0]) == {}
    labels = [label for one in patchy for label in spotter.step(one).get(0, [])]
    assert {label.name for label in labels if label.progress == 1} == {"kick", "reach"}


def test_kinect_streams_are_spotted_from_another_take(shared_data):
    counts = [
        tally(spot(read_clip(stream), Examples(taught_by([take])), SETTINGS), truth_of(stream))
        for stream, take in zip(STREAMS[:6:2], STREAMS[1:6:2], strict=True)
    ]
    found, true, false = np.sum(counts, axis=0)
    assert found >= 0.55 * true
    assert false <= 1
