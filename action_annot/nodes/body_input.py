"""Another body tracker's topic, in place of the graph's own tracks and skeletons."""

from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

from rclpy.qos import qos_profile_sensor_data
from visualization_msgs.msg import MarkerArray

from action_annot.model.arrays import NS_PER_S
from action_annot.model.errors import BagError, MessageError
from action_annot.model.origin import Origin
from action_annot.model.tracks import Poses, Tracks
from action_annot.nodes.base import HEARTBEAT_S, GraphNode
from action_annot.nodes.messages import types
from action_annot.perception.given_bodies import GivenBodies
from action_annot.sensors.body_source import in_world
from action_annot.sensors.origins import Origins
from action_annot.sensors.pose_tree import PoseTree
from action_annot.sensors.sync import Group
from action_annot.wire.bodies import BODIES_TYPE, MARKERS_TYPE, Bodies, bodies_from

_CLASSES = {BODIES_TYPE: types.Bodies, MARKERS_TYPE: MarkerArray}
_RESET_NS = NS_PER_S


class BodyInput:
    def __init__(
        self, node: GraphNode, topic: str, on_bodies: Callable[[Origin, Tracks, Poses], None]
    ) -> None:
        self._node, self._topic, self._on_bodies = node, node.resolve_topic_name(topic), on_bodies
        self._tree, self._tf = PoseTree(), None
        if find_spec("tf2_ros") and not node.cell.body_tracker.pose:
            from action_annot.nodes.tf_poses import TfPoses

            self._tf = TfPoses(node)
        self._origins: Origins | None = None
        self._stamp_ns = self._delay_ns = 0
        self._search = node.create_timer(HEARTBEAT_S, self._subscribe)

    def _subscribe(self) -> None:
        kinds = [info.topic_type for info in self._node.get_publishers_info_by_topic(self._topic)]
        if not (kinds and kinds[0] in _CLASSES):
            self._node.report([f"Nobody publishes {' or '.join(_CLASSES)} on {self._topic}."])
            return
        self._search.cancel()
        self._node.create_subscription(_CLASSES[kinds[0]], self._topic, self._take, qos_profile_sensor_data)

    def _take(self, message: Any) -> None:
        try:
            bodies = in_world(bodies_from(message), self._tree, self._node.cell)
        except (MessageError, BagError) as error:
            self._node.report([f"Cannot use {self._topic}: {error}."])
            self._tree = self._tf.tree() if self._tf else self._tree
            return
        self._node.report([])
        now_ns = self._node.get_clock().now().nanoseconds
        if bodies.stamp_ns:
            self._delay_ns = now_ns - bodies.stamp_ns
        # An empty MarkerArray names no frame, so the first bodies begin the epoch.
        if self._origins or bodies.ids or bodies.stamp_ns:
            self._pass_on(bodies, now_ns - self._delay_ns)

    def _pass_on(self, bodies: Bodies, stamp_ns: int) -> None:
        if not self._origins or stamp_ns < self._stamp_ns - _RESET_NS:
            self._origins = Origins(bodies.frame, self._node.cell.settings.sync.missed_periods)
            self._stage, self._stamp_ns = GivenBodies(), 0
        if stamp_ns > self._stamp_ns:
            self._stamp_ns = stamp_ns
            origin = self._origins.of(Group(stamp_ns, {}))
            self._on_bodies(origin, *self._stage.step(stamp_ns, bodies.ids, bodies.skeletons))
