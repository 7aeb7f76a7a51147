"""Camera drivers for the live benchmark and tests: a bag's images, published with fresh stamps."""

import time
from itertools import chain, cycle
from pathlib import Path
from threading import Event, Thread
from typing import Any, Self

from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from rosgraph_msgs.msg import Clock

from action_annot.model.cell import Cell
from action_annot.model.frames import Rig
from action_annot.nodes.messages import types
from action_annot.sensors.recording import open_recording
from action_annot.wire.basics import header_message, time_message
from action_annot.wire.frames import image_in, picture_message, rig_message

JOINT_STATES = "/joint_states"


class Drivers:
    """Plays forwards and backwards in turn, so that nobody jumps. What is in `stopped` sends nothing."""

    def __init__(self, node: Node, bag: Path, rate_hz: float) -> None:
        with open_recording(bag, Cell()) as recording:
            self._sources = recording.sources
            self.rig = rig_message(types, Rig(recording.placement.sensors))
            self._sets = [
                {
                    name: [image_in(picture_message(types, one)) for one in pair]
                    for name, pair in group.messages.items()
                }
                for group in recording.groups(recording.span())
            ]
            states = [logged.message for logged in recording.bag.read([JOINT_STATES])]
            self._joints = [types.JointState(name=one.name, position=one.position.tolist()) for one in states]
        self.stopped: set[str] = set()
        self.offset_ns = 0
        self.stamps_ns: list[int] = []
        self._node, self._period_s = node, 1 / rate_hz
        self._publishers: dict[str, Any] = {}
        self._ended, self._thread = Event(), Thread(target=self._play)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()
        self._thread.join()

    def cell(self) -> dict[str, Any]:
        """The content of a cell file with the sensors' poses."""
        poses = {
            sensor.name: (sensor.color.pose.position, sensor.color.pose.orientation)
            for sensor in self.rig.sensors
        }
        entries = {
            name: {"pose": {"position": [p.x, p.y, p.z], "quaternion": [q.x, q.y, q.z, q.w]}}
            for name, (p, q) in poses.items()
        }
        return {"sensors": entries}

    def _play(self) -> None:
        due_s = time.monotonic()
        indexes = range(len(self._sets))
        for index in cycle(chain(indexes, indexes[-2:0:-1])):
            images = self._sets[index]
            due_s = max(due_s + self._period_s, time.monotonic())
            if self._ended.wait(due_s - time.monotonic()):
                return
            self.stamps_ns.append(time.time_ns() + self.offset_ns)
            self._publish("/clock", Clock(clock=time_message(types, self.stamps_ns[-1])))
            if self._joints and JOINT_STATES not in self.stopped:
                self._joints[index].header = header_message(types, self.stamps_ns[-1], "")
                self._publish(JOINT_STATES, self._joints[index])
            for source, sensor in zip(self._sources, self.rig.sensors, strict=True):
                if source.name in self.stopped:
                    continue
                for stream, image, camera in zip(
                    source.streams, images[source.name], (sensor.depth, sensor.color), strict=False
                ):
                    image.header = camera.info.header = header_message(
                        types, self.stamps_ns[-1], stream.frame_id
                    )
                    self._publish(stream.topic, image)
                    self._publish(stream.topic.partition("image_raw")[0] + "camera_info", camera.info)

    def _publish(self, topic: str, message: Any) -> None:
        if topic not in self._publishers:
            self._publishers[topic] = self._node.create_publisher(
                type(message), topic, qos_profile_sensor_data
            )
        if self._publishers[topic].get_subscription_count():
            self._publishers[topic].publish(message)
