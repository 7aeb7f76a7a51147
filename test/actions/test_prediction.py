from dataclasses import replace

import numpy as np
import pytest
import typer
from prediction import UNSEEN, VIEWS, trial_scores, zone_errors_s

from action_annot.actions.clip_forecast import predict_clip
from action_annot.actions.forecaster import Forecaster
from action_annot.actions.path_events import LivePaths, path_stretches
from action_annot.actions.prediction import Predictor
from action_annot.cli.predict import predict
from action_annot.model.arrays import NS_PER_S
from action_annot.model.clip import Clip
from action_annot.model.errors import OutputError
from action_annot.model.labels import ACTIONS, Label
from action_annot.model.settings import PredictionSettings
from action_annot.model.skeleton import JOINT_NAMES, Joint, Skeleton
from action_annot.model.snapshot import PERSON, Entity, Snapshot
from action_annot.model.zone import Zone
from action_annot.sensors.clip_file import read_clip, write_clip
from action_annot.simulation.body import pick_bodies
from action_annot.simulation.key_poses import Spot
from action_annot.simulation.script import Script

FPS = 15
START_NS = 1_760_000_000 * NS_PER_S


@pytest.fixture(scope="module")
def forecaster():
    return Forecaster()


@pytest.fixture(scope="module")
def walk():
    """Along x at 1 m/s, round a left corner at (5, 0) after about 5.5 s, and to a halt after about 9.5 s."""
    script = Script(Spot(pick_bodies(np.random.default_rng(100), 1)[0], np.zeros(2), 0))
    corner = [(x, 0) for x in (1, 2, 3, 4, 4.6)] + [(5, y) for y in (0.4, 1, 2, 3, 4)]
    script.walk(corner, speed_m_s=1).wait(2)
    joints = np.array([script(time_s).joints for time_s in np.arange(0, script.duration_s, 1 / FPS)])
    return Clip(joints[:, None], JOINT_NAMES, FPS)


@pytest.fixture(scope="module")
def unseen(shared_data):
    folder = shared_data / "skeletons" / "cmu"
    return [read_clip(path) for subject in UNSEEN for path in sorted(folder.glob(f"{subject}_*.npz"))[::5]]


def snapshot(time_s, joints, action=None, id_=7):
    skeleton = None if joints is None else Skeleton(joints, np.ones(len(Joint)))
    labels = (Label("action", action),) if action else ()
    person = Entity(id_, PERSON, np.zeros(3), np.ones(3), skeleton=skeleton, labels=labels)
    return Snapshot(START_NS + round(time_s * NS_PER_S), (person,))


def snapshots(clip):
    return [snapshot(frame / clip.fps, joints) for frame, joints in enumerate(clip.joints[:, 0])]


@pytest.mark.parametrize(
    ("view", "horizon_s"), [("Clean, 24 Hz", 0.4), ("Clean, 24 Hz", 1), ("Tracker's noise, 25-45 mm", 1)]
)
def test_unseen_people_are_predicted_within_an_honest_radius(forecaster, unseen, view, horizon_s):
    _, ours, theirs, covered = trial_scores(forecaster, unseen, VIEWS[view], horizon_s).mean(axis=0)
    assert ours / theirs < 0.55
    assert 0.93 < covered < 0.97


def test_time_to_a_zone_beats_constant_velocity(forecaster, unseen):
    ours, theirs = zone_errors_s(forecaster, unseen).T
    assert (ours < theirs).all()


def test_a_row_uses_no_later_frame(forecaster, walk):
    nose = walk.joints[:, :, :1] + 0.08
    joints = np.concatenate([walk.joints, nose], axis=2)
    joints[np.random.default_rng(0).random(joints.shape[:3]) < 0.2] = np.nan
    clip = Clip(joints, (*JOINT_NAMES, "nose"), FPS)
    whole, radii_m = predict_clip(forecaster, clip, 0.63)
    for frames in (1, 2, 50):
        start, start_radii_m = predict_clip(forecaster, replace(clip, joints=joints[:frames]), 0.63)
        np.testing.assert_allclose(start.joints, whole.joints[:frames], atol=1e-4)
        np.testing.assert_allclose(start_radii_m, radii_m[:frames], atol=1e-4)


def test_place_heading_and_handedness_change_nothing(forecaster, walk):
    turn, shift = np.array([[0.6, 0.8, 0], [0.8, -0.6, 0], [0, 0, 1]]), np.array([150, -80, 2])
    names = tuple(
        n.replace("left", "right") if "left" in n else n.replace("right", "left") for n in JOINT_NAMES
    )
    moved, _ = predict_clip(forecaster, Clip(walk.joints @ turn + shift, names, FPS), 1)
    np.testing.assert_allclose(
        moved.joints, predict_clip(forecaster, walk, 1)[0].joints @ turn + shift, atol=1e-3
    )


def test_what_precedes_a_jump_is_forgotten(forecaster, walk):
    opened = replace(walk, joints=np.concatenate([walk.joints[:1] + 2, walk.joints]))
    expected = predict_clip(forecaster, walk, 0.4)[0].joints[:15]
    np.testing.assert_allclose(predict_clip(forecaster, opened, 0.4)[0].joints[1:16], expected, atol=1e-3)


def test_further_joints_follow_their_bone(forecaster, walk):
    spine = walk.joints[:, :, [Joint.NECK, Joint.PELVIS]].mean(axis=2, keepdims=True)
    clip = Clip(np.concatenate([spine, walk.joints], axis=2), ("Spine1", *JOINT_NAMES), FPS)
    predicted, radii_m = predict_clip(forecaster, clip, 0.4)
    errors_m = np.linalg.norm(predicted.joints[20:60, 0, 0] - spine[26:66, 0, 0], axis=1)
    assert errors_m.mean() < 0.05
    assert np.mean(errors_m < radii_m[20:60, 0, 0]) > 0.85


def test_a_joint_is_predicted_from_its_first_frame_until_a_second_after_its_last(forecaster, walk):
    joints = np.concatenate([walk.joints, np.full_like(walk.joints, np.nan)], axis=1)
    joints[:10, 0, Joint.HEAD] = joints[40:, 0, Joint.HEAD] = np.nan
    predicted, radii_m = predict_clip(forecaster, replace(walk, joints=joints), 0.4)
    assert (np.isfinite(radii_m) == np.isfinite(predicted.joints[..., 0])).all()
    assert np.isfinite(radii_m[:, 0, 1:]).all()
    assert np.isfinite(radii_m[10:54, 0, Joint.HEAD]).all()
    assert np.isnan(radii_m[[0, 9, 56], 0, Joint.HEAD]).all()
    assert np.isnan(radii_m[:, 1]).all()


def test_an_arm_alone_is_predicted(forecaster, walk):
    arm = [Joint.RIGHT_SHOULDER, Joint.RIGHT_ELBOW, Joint.RIGHT_WRIST]
    clip = Clip(walk.joints[:, :, arm], tuple(JOINT_NAMES[joint] for joint in arm), FPS)
    predicted, _ = predict_clip(forecaster, clip, 0.4)
    assert np.linalg.norm(predicted.joints[20:60] - clip.joints[26:66], axis=-1).mean() < 0.15


def test_the_command_writes_a_clip_with_radii_and_never_over_its_input(walk, tmp_path):
    clip, output = tmp_path / "walk.npz", tmp_path / "ahead.npz"
    write_clip(clip, walk)
    predict(clip, 0.4, output)
    written = read_clip(output)
    assert (written.joint_names, written.fps, written.joints.shape) == (JOINT_NAMES, FPS, walk.joints.shape)
    with np.load(output) as file:
        assert file["radius"].shape == walk.joints.shape[:3]
    with pytest.raises(OutputError, match="is the clip itself"):
        predict(clip, 0.4, clip)
    for horizon_s in (-0.1, 1.1, np.nan):
        with pytest.raises(typer.BadParameter, match="give 0 to 1 seconds"):
            predict(clip, horizon_s, output)


def test_live_forecasts_equal_those_of_the_clip(forecaster, walk):
    predictor = Predictor({}, PredictionSettings(rate_hz=FPS))
    live = np.array([predictor.step(one)[7].joints[2] for one in snapshots(walk)])
    offline = predict_clip(forecaster, walk, 0.4)[0].joints[:, 0]
    np.testing.assert_allclose(live[:, 3:], offline[:, 3:], atol=2e-3)


def test_times_to_zones_ahead_behind_and_around(walk):
    shapes = {
        "ahead": {"rectangle": {"min": (4, -1), "max": (5, 1)}},
        "behind": {"point": (0, 0)},
        "around": {"circle": {"center": (2, 0), "radius": 2}},
    }
    predictor = Predictor(
        {name: Zone(**shape) for name, shape in shapes.items()}, PredictionSettings(rate_hz=FPS)
    )
    times_s = [predictor.step(one) for one in snapshots(walk)[:46]][-1][7].zone_times_s
    entered_s = np.argmax(walk.joints[45:, 0, :, 0].max(axis=1) > 4) / FPS
    assert times_s == {"ahead": pytest.approx(entered_s, abs=0.4), "behind": np.inf, "around": 0}


def test_a_forecast_outlives_the_skeleton_by_a_second_and_not_a_jump_back_in_time(walk):
    predictor = Predictor({}, PredictionSettings())
    assert predictor.step(snapshot(-1, None)) == {}
    for one in snapshots(walk)[:31]:
        seen = predictor.step(one)
    hidden = predictor.step(snapshot(2.5, None))[7]
    assert hidden.path[0, 0] - seen[7].path[0, 0] == pytest.approx(0.5, abs=0.15)
    assert (hidden.radii_m[0] > 2 * seen[7].radii_m[0]).all()
    assert predictor.step(snapshot(3.1, None)) == {}
    assert predictor.step(snapshot(0, walk.joints[0, 0]))[7].stamp_ns == START_NS


@pytest.mark.parametrize("routine", [("wave", "drink", "wave", "kick"), ("weld", "grind", "weld", "check")])
def test_a_cells_routine_is_learned_with_shipped_or_own_actions(walk, routine):
    predictor = Predictor({}, PredictionSettings(), ACTIONS if "wave" in routine else sorted(set(routine)))
    expected = [
        predictor.step(snapshot(second, walk.joints[-1, 0], action))[7].next_action
        for second, action in enumerate(routine * 12)
    ]
    assert tuple(label.name for label in expected[-5:-1]) == routine
    assert expected[-1].confidence > 0.6


@pytest.mark.parametrize(("side", "turn"), [(1, "turn_left"), (-1, "turn_right")])
def test_a_corner_and_a_halt_are_labelled_offline(forecaster, walk, side, turn):
    names = (
        JOINT_NAMES
        if side > 0
        else [n.replace("left", "r") if "left" in n else n.replace("right", "l") for n in JOINT_NAMES]
    )
    stretches = path_stretches(Clip(walk.joints * (1, side, 1), tuple(names), FPS), forecaster)
    assert [stretch.name for stretch in stretches] == [turn, "departure", "stop"]
    pelvis = walk.joints[:, 0, Joint.PELVIS]
    assert stretches[0].start_s < np.argmax(pelvis[:, 1] > 0.12) / FPS < stretches[0].end_s
    assert stretches[2].start_s == pytest.approx(walk.duration_s - 2, abs=0.5)


@pytest.mark.parametrize("stride", [1, 5])
def test_they_are_labelled_live_at_any_rate(walk, stride):
    predictor, paths = Predictor({}, PredictionSettings()), LivePaths()
    labels = [
        label
        for one in snapshots(walk)[::stride]
        for label in paths.step(one, predictor.step(one)).get(7, [])
    ]
    assert {(label.kind, label.name) for label in labels} == {
        ("path", n) for n in ("turn_left", "departure", "stop")
    }
