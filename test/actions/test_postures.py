import numpy as np
import pytest
from scenery import STANDING

from action_annot.actions.postures import UNKNOWN, classify
from action_annot.actions.steady_postures import vote
from action_annot.model.interval import POSTURES
from action_annot.model.settings import PostureSettings
from action_annot.model.skeleton import ANKLES, KNEES


def posture(joints, speed=0.0, floor_known=True):
    (index,) = classify(joints[None], np.array([speed]), floor_known, PostureSettings())
    return None if index == UNKNOWN else POSTURES[index]


def without_legs(joints):
    joints = joints.copy()
    joints[KNEES + ANKLES] = np.nan
    return joints


def test_speed_tells_walking_from_standing():
    assert (posture(STANDING, 0.1), posture(STANDING, 0.8)) == ("standing", "walking")


def test_who_is_low_behind_a_desk_sits():
    assert posture(without_legs(STANDING - (0, 0, 0.4))) == "sitting"


@pytest.mark.parametrize("shift_m", [-0.4, 0.6])
def test_heights_count_for_nothing_without_a_floor(shift_m):
    assert posture(STANDING + np.array([0, 0, shift_m]), floor_known=False) == "standing"


def test_no_skeleton_has_no_posture():
    assert posture(STANDING * np.nan) is None


@pytest.mark.parametrize("rate_hz", [10, 30])
def test_a_flicker_is_outvoted_and_a_real_change_keeps_its_time(rate_hz):
    times = np.arange(4 * rate_hz) / rate_hz
    postures = np.select([(times >= 1) & (times < 1.2), times >= 2.5], [3, 2], 0)
    postures[2] = UNKNOWN
    assert vote((times * 1e9).round().astype(int), postures, 0.4).tolist() == (2 * (times >= 2.5)).tolist()
