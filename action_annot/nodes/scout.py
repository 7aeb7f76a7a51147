"""Finding the sensors on a running ROS graph and where they stand, or why there are none."""

import time
from functools import partial
from importlib.util import find_spec
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy, qos_profile_sensor_data

from action_annot.model.cell import Cell
from action_annot.model.errors import BagError, CellFileError
from action_annot.nodes.messages import types
from action_annot.sensors.discovery import IMAGE_TYPES, INFO_TYPE, find_sources, is_duplicate, is_telling
from action_annot.sensors.placement import Placement, place
from action_annot.sensors.pose_tree import PoseTree
from action_annot.sensors.source import Source
from action_annot.sensors.topic_names import names_depth, sensor_name

# Topics and TF appear one by one, and each change of the rig costs a new background.
_SETTLE_S = 1.5
_OWN_TOPICS = "overlay", "cloud", "background_cloud"
_LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class Scout:
    """Takes one message from each image, cloud and camera_info topic, and then lets go of it.

    Each of `problems` begins with its cause: Topic, QoS or TF.
    """

    def __init__(self, node: Node, cell: Cell) -> None:
        self._node, self._cell = node, cell
        self.firsts: dict[str, Any] = {}
        self._probes: dict[str, Any] = {}
        self._arrived: dict[str, Any] = {}
        self._changed_s = time.monotonic()
        self._found: tuple[list[Source], list[str]] | None = None
        self._is_complete = False
        self._tf: Any = None
        self.problems: list[str] = []

    def look(self) -> tuple[list[Source], Placement] | None:
        """The sensors, if they may have changed and there are any."""
        self._take_arrivals()
        self._probe_new_topics()
        if self._is_complete:
            return None
        if self._tf is None and find_spec("tf2_ros"):
            from action_annot.nodes.tf_poses import TfPoses

            self._tf = TfPoses(self._node)
        if time.monotonic() - self._changed_s < _SETTLE_S:
            return None
        cause = "Topic"
        try:
            sources, notes = self._found = self._found or self._find()
            cause, tree = "TF", self._tf.tree() if self._tf else PoseTree()
            placement = place(sources, tree, self._cell) if sources else Placement((), False)
        except (BagError, CellFileError) as error:
            self.problems = [f"{cause}: {error}"]
            return None
        self.problems = [f"Topic: {note}" for note in notes] + [f"TF: {note}" for note in placement.notes]
        self.problems += self._why_missing(sources, placement)
        self._is_complete = not self.problems
        if self._is_complete and self._tf:
            self._tf.close()  # A robot's /tf is costly to follow.
            self._tf = None
        return (sources, placement) if placement.sensors else None

    @property
    def sources(self) -> list[Source]:
        """Those found so far, with a pose or not."""
        return self._found[0] if self._found else []

    def why_silent(self, topic: str) -> str:
        if not (publishers := self._node.get_publishers_info_by_topic(topic)):
            return f"Topic: nothing publishes {topic}. Start its driver, in this ROS domain."
        is_reliable = publishers[0].qos_profile.reliability == ReliabilityPolicy.RELIABLE
        return (
            f"QoS: {topic} has a {'reliable' if is_reliable else 'best-effort'} publisher, but nothing "
            "arrives. Its driver has stalled, or DDS loses large images: give it the shared-memory profile."
        )

    def _find(self) -> tuple[list[Source], list[str]]:
        infos = {topic: first for topic, first in self.firsts.items() if isinstance(first, types.CameraInfo)}
        images = {topic: first for topic, first in self.firsts.items() if topic not in infos}
        return find_sources(images, infos, self._cell, skip_absent=True)

    def _why_missing(self, sources: list[Source], placement: Placement) -> list[str]:
        silent = sorted(self._probes.keys() - self.firsts.keys())
        if not sources:
            seen = ", ".join(sorted(self.firsts)) or "none"
            return list(map(self.why_silent, silent)) or [
                "Topic: no topic has usable depth. Start the drivers, in this ROS domain. Camera topics "
                f"seen: {seen}."
            ]
        with_depth = {sensor_name(topic) for topic in self.firsts if names_depth(topic)}
        entries = self._cell.sensors
        wanted = {name for name in {*with_depth, *entries} if name not in entries or entries[name].enabled}
        wanted -= {source.name for source in sources}
        problems = [self.why_silent(topic) for topic in silent if sensor_name(topic) in wanted]
        if not placement.sensors:
            names = ", ".join(source.name for source in sources)
            cause = "nothing places" if self._tf else "without tf2_ros, nothing places"
            problems.append(f"TF: {cause} {names}. Give their poses in a cell file.")
        return problems

    def _take_arrivals(self) -> None:
        """A topic is followed until a message tells what it holds."""
        for topic, message in self._arrived.items():
            if is_final := is_telling(message):
                self._node.destroy_subscription(self._probes.pop(topic))
            if is_final or topic not in self.firsts:
                self.firsts[topic] = message
                self._changed_s, self._is_complete, self._found = time.monotonic(), False, None
        self._arrived.clear()

    def _probe_new_topics(self) -> None:
        offered = {topic: kinds[0] for topic, kinds in self._node.get_topic_names_and_types()}
        known = {*self.firsts, *self._probes, *map(self._node.resolve_topic_name, _OWN_TOPICS)}
        for topic, kind in offered.items():
            if (
                topic in known
                or kind not in (*IMAGE_TYPES, INFO_TYPE)
                or is_duplicate(topic, offered, self._cell)
            ):
                continue
            # A camera_info may be sent only once, and kept for those who come later.
            offers = [one.qos_profile for one in self._node.get_publishers_info_by_topic(topic)]
            is_latched = all(
                (one.durability, one.reliability) == (_LATCHED.durability, _LATCHED.reliability)
                for one in offers
            )
            if offers:
                self._probes[topic] = self._node.create_subscription(
                    getattr(types, kind.rpartition("/")[2]),
                    topic,
                    partial(self._arrived.__setitem__, topic),
                    _LATCHED if is_latched else qos_profile_sensor_data,
                )
