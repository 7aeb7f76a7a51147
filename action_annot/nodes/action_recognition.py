"""The node that says what each person is doing."""

from action_annot.actions.steady_postures import PostureRecogniser
from action_annot.nodes.base import GraphNode
from action_annot.nodes.join import Join, Parts
from action_annot.nodes.messages import types
from action_annot.wire.basics import origin_from
from action_annot.wire.results import actions_message, poses_from, tracks_from


class ActionRecognition(GraphNode):
    def __init__(self, name: str) -> None:
        super().__init__(name, ["postures"])
        self._actions = self.publisher("actions")
        self._epoch = 0
        Join(self, ["tracks", "skeletons"], 5, self._take)

    def _take(self, parts: Parts) -> None:
        origin = origin_from(parts["tracks"])
        if origin.epoch != self._epoch:
            self._epoch = origin.epoch
            self._recogniser = PostureRecogniser(parts["tracks"].floor_known, self.cell.settings.postures)
        with self.answering(origin):
            tracks = tracks_from(parts["tracks"])
            postures = self._recogniser.step(tracks, poses_from(parts["skeletons"]))
            self._actions.publish(actions_message(types, tracks, postures, origin))
