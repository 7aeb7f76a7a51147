"""The one node that meets the drivers, run in this process."""

import time
from collections import defaultdict
from itertools import cycle

import numpy as np
import pytest
from layouts import LAYOUTS
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from rclpy.serialization import deserialize_message
from tapes import SENSORS, as_cloud, edited, serialised, shot, stream, tape

from action_annot.model.cell import Cell
from action_annot.nodes import base, scout, sensor_sync
from action_annot.nodes.messages import types
from action_annot.nodes.topics import TOPICS
from action_annot.sensors.decoding import Decoder
from action_annot.sensors.sync import Group
from action_annot.wire.basics import time_message
from action_annot.wire.frames import colours_in, depths_in, rig_from

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
POSES = {
    one.name: {"pose": {"position": one.view.position.tolist(), "look_at": [0, 0, 0.8]}} for one in SENSORS
}


class Rig:
    """Best-effort drivers that play a tape in a loop, and the node. What is in `frozen` repeats its image."""

    def __init__(self, bench, node, rows, latched):
        self.bench, self.node, self.frozen, self.stopped = bench, node, set(), set()
        self._messages, self._sent, self._publishers = defaultdict(list), {}, {}
        for topic, _, message in (row for row in rows if row.topic != "/tf_static"):
            kind = getattr(types, message.__msgtype__.rpartition("/")[2])
            self._messages[topic].append(deserialize_message(serialised(message), kind))
            if topic not in self._publishers:
                qos = LATCHED if topic in latched else qos_profile_sensor_data
                self._publishers[topic] = bench.node.create_publisher(kind, topic, qos)
        for topic in latched:
            self._publishers[topic].publish(self._messages.pop(topic)[0])
        self._loops = {topic: cycle(messages) for topic, messages in self._messages.items()}
        self._due_s = 0

    def until(self, condition):
        def step():
            if time.monotonic() >= self._due_s:
                self._due_s, now = time.monotonic() + 0.04, time_message(types, time.time_ns())
                for topic in self._loops.keys() - self.stopped:
                    self._sent[topic] = (
                        self._sent[topic] if topic in self.frozen else next(self._loops[topic])
                    )
                    self._sent[topic].header.stamp = now
                    self._publishers[topic].publish(self._sent[topic])
            self.node.tick()
            return condition()

        return self.bench.until(step)

    def frames(self, *names):
        """Of the next frame set that has just these sensors, with their colour."""
        heard = self.bench.heard

        def whole():
            colours = {one.origin.sequence: colours_in(one) for one in heard["/colors"]}
            for one in heard["/frames"]:
                if list(colours.get(one.origin.sequence, ())) == one.origin.sensors == list(names):
                    return one, colours[one.origin.sequence]
            return None

        heard["/frames"].clear(), heard["/colors"].clear()
        message, colours = self.until(whole)
        pairs = {name: (depth, colours.get(name)) for name, depth in depths_in(message).items()}
        return Decoder(rig_from(message.rig).sensors).decode(Group(0, pairs)).frames

    def problem(self, words):
        return self.until(lambda: next((one for one in self.node.problems if words in one), None))


@pytest.fixture
def rig(bench, monkeypatch):
    nodes = []
    monkeypatch.setattr(scout, "_SETTLE_S", 0.2)
    monkeypatch.setattr(sensor_sync, "HEARTBEAT_S", 0.05)

    def start(rows, latched=(), **cell):
        monkeypatch.setattr(base, "declare_cell", lambda *_: Cell.model_validate(cell))
        nodes.append(sensor_sync.SensorSync("sensor_sync"))
        bench.add(nodes[-1])
        for topic in ("frames", "colors"):
            bench.listen(f"/{topic}", TOPICS[topic])
        return Rig(bench, nodes[-1], rows, latched)

    yield start
    for node in nodes:
        node.destroy_node()


@pytest.mark.parametrize(
    "name", ["realsense", "azure kinect, registered", "orbbec, aligned", "zed 5.1", "oak"]
)
def test_each_drivers_best_effort_topics_are_received(rig, name):
    layout = LAYOUTS[name]()
    frame = rig(layout.rows).frames(layout.name)[layout.name]
    assert (frame.has_depth, frame.colour()[5, 5].tolist()) == (True, [160, 140, 120])


def test_rvl_with_a_latched_camera_info_and_a_cloud_work_side_by_side(rig):
    points = stream("/cam2/points", "cam2", SENSORS[1].depth, as_cloud, info_topic=None, frames=4)
    latched = ["/cam1/depth/camera_info", "/cam1/color/camera_info"]
    frames = rig(tape(1, "rvl", frames=4) + points, latched, sensors=POSES).frames("cam1", "cam2")
    for one in SENSORS[:2]:
        seen = frames[one.name].depth_mm, frames[one.name].colour()[..., ::-1]
        assert any(all(map(np.array_equal, seen, shot(one.view, number / 15))) for number in range(4))


def test_a_sensor_that_freezes_on_one_image_is_named_and_left_out_until_it_thaws(rig):
    running = rig(tape(4, frames=3), sensors=POSES)
    running.frames(*POSES)
    running.frozen = {"/cam3/depth/image_raw"}
    running.problem("Sync: cam3's depth is frozen")
    assert list(running.frames("cam1", "cam2", "cam4")) == ["cam1", "cam2", "cam4"]
    running.frozen = set()
    running.frames(*POSES)
    running.until(lambda: not running.node.problems)


def test_when_nothing_comes_out_it_names_topic_qos_or_tf(rig):
    running = rig(edited(tape(2, colour=False, frames=3), "/tf", lambda *_: None))
    running.stopped = {row.topic for row in tape(2, frames=1)}
    assert running.problem("/cam1/depth/image_raw").startswith("QoS: /cam1/depth/image_raw has a best-effort")
    running.stopped = {"/cam1/depth/camera_info", "/cam2/depth/camera_info"}
    assert running.problem("cam1 is left out").startswith("Topic: ")
    running.stopped = set()
    assert running.problem("cam1, cam2. Give their poses").startswith("TF: ")
