"""What the two nodes that feed the graph share."""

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
    """Publishes the frame sets, from `begin` on."""

    def __init__(self, node: GraphNode) -> None:
        self._node, self._frames, self._colours = node, node.publisher("frames"), node.publisher("colors")

    def begin(self, placement: Placement) -> None:
        """Starts an epoch."""
        self.placement = placement
        self._origins = Origins(placement.frame, self._node.cell.settings.sync.missed_periods)
        self._rig = rig_message(types, Rig(placement.sensors, placement.grounded))

    def send(self, group: Group, *, last: bool = False) -> Origin:
        origin = self._origins.of(group, last=last)
        with self._node.answering(origin):
            pairs = {s.name: group.messages.get(s.name, (None, None)) for s in self.placement.sensors}
            fields, robots = origin_fields(types, origin), robot_messages(types, group.robots)
            depth = [picture_message(types, pair[0]) for pair in pairs.values()]
            self._frames.publish(types.FrameSet(rig=self._rig, depth=depth, robots=robots, **fields))
            colour = {name: picture_message(types, pair[1]) for name, pair in pairs.items() if pair[1]}
            self._colours.publish(types.ColorSet(sensors=list(colour), color=list(colour.values()), **fields))
        return origin
