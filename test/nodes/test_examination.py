import json
import sys

import pytest
import rclpy
from sensor_msgs.msg import Image

from action_annot.cli import doctor
from action_annot.model.cell import Cell
from action_annot.msg import Actions, NodeState, Status
from action_annot.nodes import examination, scout


def test_doctor_and_the_graph_name_what_is_wrong_with_a_live_cell(bench, slow_walk):
    """One sensor's pose is 0.3 m off, one is missing, and a subscriber asks for too much."""
    path, drivers = bench.folder / "cell.yaml", bench.drive(slow_walk)
    cell = drivers.cell()
    cell["sensors"]["cam2"]["pose"]["position"][0] -= 0.3
    cell["sensors"]["cam3"] = {}
    path.write_text(json.dumps(cell))
    bench.listen("foreground")
    for node in ("sensor_sync", "background_segmentation", "cell_monitor"):
        options = "--ros-args", "-r", "__ns:=/action_annot", "-p", f"cell:={path}"
        bench.start(sys.executable, "-m", "action_annot.nodes", node, *options)
    bench.next("status", lambda status: "cam2 is left out" in " ".join(status.reasons))
    assert bench.next("foreground").origin.sensors == ["cam1"]

    bench.listen("/cam1/color/image_raw", Image)
    found = "\n".join(
        f"{one.grade} {one.area}: {one.text}" for one in doctor.examine("action_annot", path, False)
    )
    assert "ok TF: Every sensor has a pose" in found
    assert "cam1: /cam1/aligned_depth_to_color/image_raw comes at" in found
    assert "sensors.cam3: no such sensor is running, only cam1, cam2" in found
    assert "fault QoS: bench asks more of /cam1/color/image_raw" in found
    assert "fault graph: Its status is BLIND." in found
    assert "cluster_tracking is not running" in found


@pytest.fixture
def examine(monkeypatch):
    """Beside a node of the graph that sends one message over and over. Gives the findings as text."""
    for name, seconds in {
        "_DISCOVERY_S": 0.3,
        "_PATIENCE_S": 5,
        "_MATCHING_S": 0,
        "_LISTEN_S": 0.1,
    }.items():
        monkeypatch.setattr(examination, name, seconds)
    monkeypatch.setattr(scout, "_SETTLE_S", 0)
    nodes = []

    def run(name, topic, message, **cell):
        nodes.append(node := rclpy.create_node(name, namespace="/examined"))
        publisher = node.create_publisher(type(message), topic, 1)
        findings = examination.Examination(node, Cell.model_validate(cell)).findings()
        publisher.publish(message)
        node.create_timer(0.05, lambda: publisher.publish(message))
        return "\n".join(f"{one.grade} {one.area}: {one.text}" for one in findings)

    yield run
    for node in nodes:
        node.destroy_node()


def test_a_sound_graph_is_no_fault_although_its_cell_file_is_not_given(bench, slow_walk, examine):
    bench.drive(slow_walk)
    slow = NodeState(node="recorder", latency_s=1.0)
    found = examine("cell_monitor", "status", Status(level=Status.OK, stages=[slow]))
    assert "warning TF: The graph has its poses from a cell file. Give that with --cell" in found
    assert found.endswith("ok graph: Its status is OK.")


def test_a_replay_needs_no_drivers(examine):
    found = examine("bag_replay", "status", Status(level=Status.BLIND))
    assert [line.split()[0] for line in found.splitlines()] == ["ok", "ok"]


def test_another_body_tracker_needs_its_topic_and_no_cameras(examine):
    found = examine("action_recognition", "actions", Actions(), body_tracker={"topic": "/bodies"})
    assert "fault topics: Nothing publishes /bodies" in found
    assert "ok graph: action_recognition is running" in found
