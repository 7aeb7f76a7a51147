import json

import numpy as np
import pytest
from separation_trial import all_sensors, cell_of, dropping_out, occupancies, only, trial

from action_annot.annotation.scenes import sampler, scene_of
from action_annot.perception.separation import Source
from action_annot.sensors.recording import open_recording


@pytest.fixture(scope="module")
def empty(simulated):
    return simulated("empty", rate_hz=5)


@pytest.fixture(scope="module")
def touch(simulated):
    return simulated("robots", duration_s=8, rate_hz=5)


def test_separation_is_never_more_than_the_truth_and_seldom_much_less(touch, empty, network):
    result = trial(touch, empty, all_sensors, network)
    assert result.people_m[:, -1].min() < 0.05
    assert result.violations == 0
    assert np.median(result.slack_m) < 0.5


def test_it_is_no_more_while_sensors_drop_out(touch, empty, network):
    assert trial(touch, empty, dropping_out, network).violations == 0


def test_it_is_no_more_while_a_person_is_hidden(simulated, empty, network):
    bag = simulated("kneel", duration_s=10, rate_hz=5)
    results = [trial(bag, empty, only(f"cam{number}"), network) for number in (1, 2, 3, 4)]
    assert [result.violations for result in results] == [0] * 4
    assert any(result.share(Source.HIDDEN) > 0.1 for result in results)


def test_with_nobody_in_the_cell_the_moving_robot_causes_no_approach(arm_alone, network):
    """Only the AGV is near, and the background is learned with the arm in view."""
    result = trial(arm_alone, None, all_sensors, network)
    said_m = np.array([row[-1].distance_m for row in result.said[1:]])
    assert said_m == pytest.approx(result.anything_m[1:, -1], abs=0.25)
    assert result.share(Source.HIDDEN) == 0


def test_a_person_who_touches_the_robot_is_still_found(touch, empty, network):
    (span,) = json.loads((touch / "interactions.json").read_text())["interactions"]
    during = [
        occupancy
        for origin, occupancy in occupancies(touch, empty, cell_of(touch), all_sensors, network)
        if span["start_ns"] <= origin.stamp_ns <= span["end_ns"]
    ]
    assert len(during) >= 5
    assert len({occupancy.people for occupancy in during}) == 1
    assert len(during[0].people) == 1


def test_an_empty_bag_without_the_robots_pose_is_noted(touch, empty, network):
    with open_recording(touch, cell := cell_of(touch)) as recording:
        (note,) = scene_of(recording.placement, sampler(recording), empty, cell, network).notes
    assert "has no pose of arm. If that robot is in it, it hides what is behind it" in note
