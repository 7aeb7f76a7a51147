"""The node that broadcasts each person's frames on TF, named as in REP-155."""

from typing import Any

from tf2_ros import TransformBroadcaster

from action_annot.model.arrays import Floats
from action_annot.nodes.base import GraphNode
from action_annot.nodes.join import Join, Parts
from action_annot.nodes.messages import types
from action_annot.perception.body_frames import body_frames
from action_annot.wire.basics import quaternion_message, xyz_message
from action_annot.wire.results import poses_from


class HumanFrames(GraphNode):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._broadcaster = TransformBroadcaster(self)
        Join(self, ["skeletons", "actions"], 2, self._take)

    def _take(self, parts: Parts) -> None:
        header, people = parts["skeletons"].header, {person.id for person in parts["actions"].people}
        transforms = []
        for pose in poses_from(parts["skeletons"]).poses:
            if pose.track_id in people and pose.skeleton and (frames := body_frames(pose.skeleton.joints)):
                (body, links), root = frames, f"body_{pose.track_id}"
                transforms.append(_transform(header, root, body[:3, 3], quaternion_message(types, body)))
                on_body = types.Header(stamp=header.stamp, frame_id=root)
                transforms += [
                    _transform(on_body, f"{link}_{pose.track_id}", place, types.Quaternion())
                    for link, place in links.items()
                ]
        if transforms:
            self._broadcaster.sendTransform(transforms)


def _transform(header: Any, child: str, place: Floats, turn: Any) -> Any:
    transform = types.Transform(translation=xyz_message(types.Vector3, place), rotation=turn)
    return types.TransformStamped(header=header, child_frame_id=child, transform=transform)
