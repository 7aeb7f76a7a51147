import numpy as np
import pytest

from action_annot.model.settings import ToolSettings
from action_annot.simulation.handling import grip_points
from action_annot.simulation.options import SimulationOptions
from action_annot.simulation.run import simulated_actors, simulated_sensors
from action_annot.simulation.tool_tasks import TASKS
from action_annot.simulation.workbench import BENCH_Z_M, BOARD_Y_M


@pytest.mark.parametrize("seed", range(2))
def test_every_task_is_done_near_the_first_sensor_with_the_hand_clear_of_its_plane(seed):
    options = SimulationOptions("workbench", seed)
    (worker, *tools), duration_s = simulated_actors(options)
    camera, done = simulated_sensors(options)[0].view, set()
    assert worker.script.duration_s < duration_s
    for time_s in np.arange(0, duration_s, 1.3):
        for figure in filter(None, (tool(time_s) for tool in tools)):
            done.add(name := figure.users[0][1])
            hand = grip_points(worker.pose(time_s).joints)[1]
            assert camera.intrinsics.contains(camera.project(hand[None]))
            assert np.linalg.norm(hand - camera.position) < ToolSettings().hand_range_m
            assert (hand[1] - BOARD_Y_M if TASKS[name].on_board else hand[2] - BENCH_Z_M) > 0.04
    assert done == set(TASKS)


def test_the_empty_workbench_has_the_same_sensors_and_only_the_first_is_moved():
    busy, empty, other = (
        [sensor.view.pose for sensor in simulated_sensors(SimulationOptions(scene))]
        for scene in ("workbench", "workbench_empty", "walker")
    )
    assert np.array_equal(busy, empty)
    assert np.array_equal(busy[1:], other[1:])
    assert not np.allclose(busy[0], other[0])
