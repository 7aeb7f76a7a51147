"""Finding the sensors on a running ROS graph, and where they stand."""

import time
from functools import partial
from importlib.util import find_spec
from typing import Any

from rclpy.qos import qos_profile_sensor_data

from action_annot.model.errors import BagError, CellFileError
from action_annot.nodes.base import GraphNode
from action_annot.nodes.messages import types
from action_annot.sensors.discovery import IMAGE_TYPES, INFO_TYPE, Source, find_sources, is_duplicate
from action_annot.sensors.placement import Placement, place
from action_annot.sensors.pose_tree import PoseTree

# Topics and TF appear one by one, and each change of the rig costs a new background.
_SETTLE_S = 1.5


class Scout:
    """Takes one message from each image and camera_info topic, and then lets go of it."""

    def __init__(self, node: GraphNode) -> None:
        self._node = node
        self.firsts: dict[str, Any] = {}
        self._probes: dict[str, Any] = {}
        self._changed_s = time.monotonic()
        self._is_complete = False
        self._tf: Any = None
        self.problems: list[str] = []

    def look(self) -> tuple[list[Source], Placement] | None:
        """The sensors, if they may have changed and there are any."""
        self._probe_new_topics()
        if self._is_complete:
            return None
        if self._tf is None and find_spec("tf2_ros"):
            from action_annot.nodes.tf_poses import TfPoses

            self._tf = TfPoses(self._node)
        if time.monotonic() - self._changed_s < _SETTLE_S:
            return None
        infos = {topic: first for topic, first in self.firsts.items() if isinstance(first, types.CameraInfo)}
        images = {topic: first for topic, first in self.firsts.items() if topic not in infos}
        try:
            sources, notes = find_sources(images, infos, self._node.cell, skip_absent=True)
            tree = self._tf.tree() if self._tf else PoseTree()
            placement = place(sources, tree, self._node.cell) if sources else Placement((), False)
        except (BagError, CellFileError) as error:
            self.problems = [str(error)]
            return None
        self.problems = [*notes, *placement.notes, *self._why_none(sources, placement)]
        self._is_complete = not self.problems
        if self._is_complete and self._tf:
            self._tf.close()  # A robot's /tf is costly to follow.
            self._tf = None
        return (sources, placement) if placement.sensors else None

    def _why_none(self, sources: list[Source], placement: Placement) -> list[str]:
        if placement.sensors:
            return []
        if sources:
            names = ", ".join(source.name for source in sources)
            cause = "TF does not place" if self._tf else "Without tf2_ros, TF cannot place"
            return [f"{cause} {names}. Give their poses in a cell file."]
        silent = ", ".join(sorted(set(self._probes) - set(self.firsts)))
        if silent:
            return [
                f"Nothing arrives on {silent}. Check the drivers, and give them the shared-memory profile."
            ]
        seen = ", ".join(sorted(self.firsts)) or "none"
        return [
            f"No topic has usable depth. Start the drivers, in this ROS domain. Camera topics seen: {seen}."
        ]

    def _probe_new_topics(self) -> None:
        for topic in self._probes.keys() & self.firsts.keys():
            self._node.destroy_subscription(self._probes.pop(topic))
        offered = {topic: kinds[0] for topic, kinds in self._node.get_topic_names_and_types()}
        for topic, kind in offered.items():
            is_new = topic not in self.firsts and topic not in self._probes
            if (
                is_new
                and kind in (*IMAGE_TYPES, INFO_TYPE)
                and not is_duplicate(topic, offered, self._node.cell)
            ):
                message_class, keep = getattr(types, kind.rpartition("/")[2]), partial(self._keep, topic)
                if topic != self._node.resolve_topic_name("overlay"):
                    self._probes[topic] = self._node.create_subscription(
                        message_class, topic, keep, qos_profile_sensor_data
                    )

    def _keep(self, topic: str, message: Any) -> None:
        if topic not in self.firsts:
            self.firsts[topic] = message
            self._changed_s, self._is_complete = time.monotonic(), False
