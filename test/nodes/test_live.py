import os
import signal
import sys
from pathlib import Path

import pytest
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from rcl_interfaces.srv import DescribeParameters
from std_msgs.msg import Float32
from std_srvs.srv import Trigger

from action_annot.annotation.store import Annotation
from action_annot.msg import Status
from action_annot.srv import BackgroundFile
from action_annot.wire.geometry import stamp_ns, time_ns

EXAMPLE = Path(__file__).parents[2] / "examples" / "slow_down.py"


def test_status_follows_the_sensors_and_the_example_controller_follows_status(bench, slow_walk):
    bench.listen("/diagnostics", DiagnosticArray)
    bench.listen("/speed_factor", Float32)
    bench.listen("actions")
    drivers = bench.drive(slow_walk, zones={"press": {"point": [2.8, 0]}})
    graph = bench.graph("--cell", "cell.yaml", "-o", "out")
    bench.start(sys.executable, EXAMPLE)
    assert bench.next("status").level == Status.BLIND
    bench.status(Status.OK)
    actions = bench.next("actions", lambda actions: [p.posture for p in actions.people] == ["walking"])
    assert (time_ns(actions.origin.valid_until) - stamp_ns(actions)) / 1e9 == pytest.approx(5 * 0.2, rel=0.25)
    bench.next("/speed_factor", lambda speed: 0 < speed.data < 1)
    stages = bench.next(
        "status", lambda status: sum(stage.latency_s > 0 for stage in status.stages) >= 6
    ).stages
    assert "skeleton_inference" in [stage.node for stage in stages]

    drivers.stopped = {"cam2"}
    assert bench.next("status", lambda status: "cam2 is silent." in status.reasons).level == Status.DEGRADED
    assert bench.next("actions").origin.sensors == ["cam1"]

    drivers.stopped = {"cam1", "cam2"}
    first = bench.status(Status.BLIND).sensors[0]
    before = [status for status in bench.heard["status"] if status.level != Status.BLIND][-1].sensors[0]
    assert before.age_s <= 5 * first.period_s < first.age_s
    bench.next("/diagnostics", lambda array: array.status[0].level == DiagnosticStatus.ERROR)
    assert bench.next("/speed_factor").data == 0

    drivers.stopped = set()
    bench.status(Status.OK)
    bench.next("/speed_factor", lambda speed: speed.data > 0)
    graph.send_signal(signal.SIGINT)
    bench.ended(graph)
    bench.next("/speed_factor", lambda speed: speed.data == 0)
    assert "Traceback" not in bench.log
    (folder,) = bench.folder.glob("out/*")
    with Annotation(folder) as annotation:
        assert "walking" in {interval.label for interval in annotation.intervals()}


def test_the_graph_goes_on_after_a_killed_node_and_after_time_jumps_back(bench, slow_walk):
    bench.listen("actions")
    drivers, graph = bench.drive(slow_walk), bench.graph("--cell", "cell.yaml", "--use-sim-time")
    epochs = [bench.next("actions").origin.epoch]
    for node in ("cluster_tracking", "sensor_sync", "background_segmentation", None):
        if node:
            os.kill(bench.pid_of(graph, node), signal.SIGKILL)
        else:
            drivers.offset_ns = -3600 * 10**9
        epochs.append(
            bench.next("actions", lambda new: new.origin.epoch > epochs[-1] and new.people).origin.epoch
        )
    os.kill(bench.pid_of(graph, "skeleton_inference"), signal.SIGKILL)
    bench.next("status", lambda status: "No skeletons or actions are coming." in status.reasons)
    assert bench.status(Status.OK).epoch == epochs[-1]
    assert stamp_ns(bench.next("status")) in drivers.stamps_ns
    drivers.stopped = {"cam1", "cam2"}
    bench.status(Status.BLIND)
    assert "skeleton_inference was killed by signal 9. Restarting it." in bench.log


def test_services_teach_save_and_load_the_background(bench, slow_walk):
    bench.drive(slow_walk)
    bench.graph("--cell", "cell.yaml")
    epoch = bench.status(Status.OK).epoch
    assert bench.call("save_background", BackgroundFile, path="cell.npz").success
    (bench.folder / "precious.npz").write_text("Something else.")
    assert not bench.call("save_background", BackgroundFile, path="precious.npz").success
    assert "Cannot read" in bench.call("load_background", BackgroundFile, path="absent.npz").message

    assert bench.call("teach_background", Trigger).success
    taught = bench.next("status", lambda status: status.epoch > epoch).epoch
    assert bench.call("load_background", BackgroundFile, path="cell.npz").success
    bench.next("status", lambda status: status.epoch > taught and status.level == Status.OK)

    (voxel,) = bench.call(
        "cluster_tracking/describe_parameters", DescribeParameters, names=["tracking.voxel_m"]
    ).descriptors
    assert (voxel.floating_point_range[0].from_value, voxel.floating_point_range[0].to_value) == (0.02, 0.3)


def test_a_silent_graph_says_why(bench, slow_walk):
    bench.graph()
    bench.next("status", lambda status: "Topic: no topic has usable depth" in " ".join(status.reasons))
    bench.drive(slow_walk)
    status = bench.next("status", lambda status: "cam1, cam2. Give their poses" in " ".join(status.reasons))
    assert (status.level, "sensor_sync: TF: " in " ".join(status.reasons)) == (Status.BLIND, True)
    assert "Give their poses in a cell file" in bench.log


@pytest.mark.parametrize("value", ["5.0", "0", "big"])
def test_a_parameter_out_of_bounds_is_refused(bench, value):
    node = [sys.executable, "-m", "action_annot.nodes", "cluster_tracking"]
    assert bench.ended(bench.start(*node, "--ros-args", "-p", f"tracking.voxel_m:={value}")) == 2
    assert "tracking.voxel_m" in bench.log
    assert "Traceback" not in bench.log
