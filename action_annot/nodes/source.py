"""What the two nodes that feed the graph share."""

from typing import Any

from action_annot.model.frames import Rig
from action_annot.model.origin import Origin
from action_annot.nodes.base import GraphNode
from action_annot.nodes.messages import types
from action_annot.sensors.origins import Origins
from action_annot.sensors.placement import Placement
from action_annot.sensors.sync import Group
from action_annot.wire.basics import origin_fields
from action_annot.wire.frames import picture_message, rig_message
from action_annot.wire.robots import robot_messages


class Feed:
    """Publishes the frame sets of one epoch."""

    def __init__(self, node: GraphNode, publisher: Any, placement: Placement) -> None:
        self.placement = placement
        self._node, self._publisher = node, publisher
        self._origins = Origins(placement.frame, node.cell.settings.sync.missed_periods)
        self._rig = rig_message(types, Rig(placement.sensors, placement.grounded))

    def send(self, group: Group, *, last: bool = False) -> Origin:
        origin = self._origins.of(group, last=last)
        with self._node.answering(origin):
            pairs = [group.messages.get(sensor.name, (None, None)) for sensor in self.placement.sensors]
            depth, colour = ([picture_message(types, pair[side]) for pair in pairs] for side in (0, 1))
            fields = origin_fields(types, origin) | {"robots": robot_messages(types, group.robots)}
            self._publisher.publish(types.FrameSet(rig=self._rig, depth=depth, color=colour, **fields))
        return origin
