"""Feeding the robots' history from live topics."""

from functools import partial
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from action_annot.model.errors import CellFileError
from action_annot.nodes.base import GraphNode
from action_annot.nodes.messages import types
from action_annot.sensors.robot_history import TF, TF_STATIC, RobotHistory

_STREAM_QOS = QoSProfile(depth=20, reliability=ReliabilityPolicy.BEST_EFFORT)
_STATIC_QOS = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def follow_robots(node: GraphNode) -> RobotHistory:
    history = RobotHistory(node.cell.robots, is_live=True)

    def take(topic: str, message: Any) -> None:
        history.add(topic, message, node.get_clock().now().nanoseconds)

    for topic in history.topics:
        kind = _tf_message() if topic in (TF, TF_STATIC) else types.JointState
        qos = _STATIC_QOS if topic == TF_STATIC else _STREAM_QOS
        node.create_subscription(kind, topic, partial(take, topic), qos)
    return history


def _tf_message() -> Any:
    try:
        from tf2_msgs.msg import TFMessage
    except ImportError as error:
        raise CellFileError(
            "Without tf2_msgs, TF cannot place a robot. Give its `joint_states` topic in the cell file."
        ) from error
    return TFMessage
