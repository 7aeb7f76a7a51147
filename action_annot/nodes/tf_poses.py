"""Sensor poses from TF."""

from rclpy.node import Node
from rclpy.time import Time
from ruamel.yaml import YAML
from tf2_ros import Buffer, TransformListener

from action_annot.sensors.pose_tree import PoseTree


class TfPoses:
    """Follows TF until `close`."""

    def __init__(self, node: Node) -> None:
        self._buffer = Buffer()
        self._listener = TransformListener(self._buffer, node)

    def tree(self) -> PoseTree:
        """Each frame's latest transform."""
        frames, tree = YAML(typ="base").load(self._buffer.all_frames_as_yaml()) or {}, PoseTree()
        tree.add(self._buffer.lookup_transform(frames[child]["parent"], child, Time()) for child in frames)
        return tree

    def close(self) -> None:
        self._listener.unregister()
