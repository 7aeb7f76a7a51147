"""The node that says what each person is doing, and will do."""

from functools import partial
from typing import Any

import numpy as np

from action_annot.actions.repertoire import Repertoire
from action_annot.actions.stage import ActionStage
from action_annot.model.origin import Origin
from action_annot.model.settings import ACTION_SECTIONS
from action_annot.model.tracks import Poses, Tracks
from action_annot.model.work_plane import WorkPlane
from action_annot.nodes.base import GraphNode
from action_annot.nodes.join import Join, Parts
from action_annot.nodes.messages import types
from action_annot.wire.actions import actions_message, predictions_message
from action_annot.wire.basics import origin_from, xyz_from
from action_annot.wire.results import poses_from, tracks_from


class ActionRecognition(GraphNode):
    def __init__(self, name: str) -> None:
        super().__init__(name, ACTION_SECTIONS)
        self._repertoire = Repertoire(self.cell)
        self._actions, self._predictions = self.publisher("actions"), self.publisher("predictions")
        self._epoch = 0
        self._planes: list[WorkPlane] = []
        if topic := self.cell.body_tracker.topic:
            # Imported here, since it loads the compiled code.
            from action_annot.nodes.body_input import BodyInput

            self._input = BodyInput(self, topic, partial(self._answer, floor_known=True))
        else:
            self.subscribe("scene", self._take_scene, depth=1)
            Join(self, ["tracks", "skeletons"], 5, self._take)

    def _take_scene(self, message: Any) -> None:
        corners = np.reshape([xyz_from(point) for point in message.planes], (-1, 3, 3))
        self._planes = [WorkPlane(points=points) for points in corners.tolist()]

    def _take(self, parts: Parts) -> None:
        tracks = parts["tracks"]
        self._answer(
            origin_from(tracks), tracks_from(tracks), poses_from(parts["skeletons"]), tracks.floor_known
        )

    def _answer(self, origin: Origin, tracks: Tracks, poses: Poses, floor_known: bool) -> None:
        if origin.epoch != self._epoch:
            self._epoch = origin.epoch
            self._stage = ActionStage(self._repertoire, floor_known, lambda: self._planes)
        with self.answering(origin):
            doings = self._stage.step(tracks, poses)
            self._actions.publish(actions_message(types, doings, origin))
            self._predictions.publish(predictions_message(types, doings, origin))
