"""RealSense Viewer's ROS 1 bags, which have no frames, and keep poses and units in topics of their own."""

import re
from collections.abc import Collection, Iterator
from types import SimpleNamespace

import numpy as np

from action_annot.sensors.pose_tree import PoseTree
from action_annot.sensors.storage.part import Logged, Part
from action_annot.wire.geometry import matrix_from

_STREAM = re.compile(r"/((device_\d+)/sensor_\d+/(\w+?)_\d+)/")
_UNIT = re.compile(r"/option/Depth.Units/value$")


def is_from_viewer(part: Part) -> bool:
    return "/file_version" in part.types and any(map(_STREAM.match, part.types))


class ViewerFile:
    """Each stream's frame is named as the start of its topics."""

    def __init__(self, part: Part) -> None:
        self._part, self.types, self.counts, self.span_ns = part, part.types, part.counts, part.span_ns
        self.poses, self._unit_m = PoseTree(), 0.0
        settings = [topic for topic in part.types if topic.endswith("/tf/0") or _UNIT.search(topic)]
        for topic, _, message in part.read(settings, 0, part.span_ns[1] + 1):
            if message and (stream := _STREAM.match(topic)):
                # It takes points from the device's frame to the stream's.
                pose = np.linalg.inv(matrix_from(message.translation, message.rotation))
                self.poses.link(stream[2], stream[1], pose)
            elif message:
                self._unit_m = float(message.data)

    def read(self, topics: Collection[str], start_ns: int, stop_ns: int) -> Iterator[Logged]:
        for topic, log_ns, message in self._part.read(topics, start_ns, stop_ns):
            if hasattr(message, "header") and (stream := _STREAM.match(topic)):
                message.header.frame_id = stream[1]
                unit_m = self._unit_m if stream[3] == "Depth" else 0
                message = SimpleNamespace(**vars(message) | {"depth_units": unit_m})
            yield Logged(topic, log_ns, message)
