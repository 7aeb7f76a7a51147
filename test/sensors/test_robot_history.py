from types import SimpleNamespace as Fields

import numpy as np
import pytest
from scenery import stamp, write_urdf

from action_annot.model.cell import Cell, RobotEntry
from action_annot.model.errors import CellFileError
from action_annot.sensors.recording import open_recording
from action_annot.sensors.robot_history import RobotHistory


def history_of(folder, is_live=False, **entry):
    entry = {"urdf": write_urdf(folder), "joint_states": "/joints", "base": {"position": [1, 0, 0]}} | entry
    return RobotHistory({"arm": RobotEntry(**entry)}, is_live=is_live)


def report(history, seconds, **positions):
    header = Fields(stamp=Fields(sec=0, nanosec=stamp(seconds)))
    history.add("/joints", Fields(header=header, name=list(positions), position=list(positions.values())), 0)


def tool_at(history, seconds):
    return history.at(stamp(seconds), "world")["arm"][-1, :3, 3]


def test_joints_are_interpolated_the_short_way_round_and_may_come_in_separate_messages(tmp_path):
    history = history_of(tmp_path)
    report(history, 0, turn=3.1, slide=0.2)
    report(history, 0.1, turn=-3.1)
    report(history, 0.1, slide=0.4)
    assert tool_at(history, 0.05) == pytest.approx([0.7, 0, 1])


def test_a_stale_or_invalid_joint_gives_no_pose_and_says_why(tmp_path):
    history = history_of(tmp_path)
    report(history, 0, turn=0, slide=0)
    report(history, 1, turn=0, slide=np.nan)
    assert "arm" in history.at(stamp(0.09), "world")
    assert not history.at(stamp(1), "world")
    assert "not removed: /joints has no slide within 0.1 s" in history.problems["arm"]


def test_a_root_that_is_not_the_world_needs_a_base(tmp_path):
    history = history_of(tmp_path, base=None)
    report(history, 0, turn=0, slide=0)
    assert not history.at(stamp(0), "world")
    assert "Give its `base`" in history.problems["arm"]


def test_live_it_forgets_old_reports_and_follows_time_jumping_back(tmp_path):
    history = history_of(tmp_path, is_live=True)
    for second in range(100, 130):
        report(history, second, turn=0, slide=second / 1000)
    assert not history.at(stamp(100), "world")
    assert tool_at(history, 127)[0] == pytest.approx(1.127)
    report(history, 0, turn=0, slide=0.5)
    assert tool_at(history, 0)[0] == pytest.approx(1.5)


def test_tf_and_joint_states_place_the_links_alike(arm_alone):
    urdf = arm_alone / "robot.urdf"
    robots = {"tf": {"urdf": urdf}, "joints": {"urdf": urdf, "joint_states": "/joint_states"}}
    cell = Cell.model_validate({"robots": robots | {"absent": {"urdf": urdf, "tf_prefix": "left/"}}})
    with open_recording(arm_alone, cell) as recording:
        poses = [group.robots for group in recording.groups(recording.span())]
        (note,) = recording.losses()
    assert all(np.allclose(one["tf"], one["joints"], atol=1e-6) for one in poses)
    assert not np.allclose(poses[0]["tf"], poses[5]["tf"], atol=0.1)
    assert f"TF does not connect left/base_link to world. This holds for {len(poses)} frame sets." in note


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not a usable URDF"),
        ("Not XML.", "not a usable URDF"),
        ('<robot name="r"><link name="a"/></robot>', "no collision or visual geometry"),
    ],
)
def test_a_bad_urdf_is_refused(tmp_path, text, message):
    (tmp_path / "bad.urdf").write_text(text)
    with pytest.raises(CellFileError, match=message):
        history_of(tmp_path, urdf=tmp_path / "bad.urdf")


def test_a_missing_urdf_or_link_is_named(tmp_path):
    with pytest.raises(CellFileError, match=r"Cannot read the URDF .*absent"):
        history_of(tmp_path, urdf=tmp_path / "absent.urdf")
    with pytest.raises(CellFileError, match=r"no link hand\. Choose from: foot, column, tool"):
        history_of(tmp_path, parts=[{"link": "hand", "size": [1, 1, 1]}])
