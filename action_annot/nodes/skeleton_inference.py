"""The node that gives tracks their skeletons."""

import os
from typing import Any

from action_annot.nodes.base import GraphNode
from action_annot.nodes.join import Join, Parts
from action_annot.nodes.messages import types
from action_annot.nodes.scene_message import scene_from
from action_annot.perception.item_models import load_item_models
from action_annot.perception.pose_choice import load_pose_network
from action_annot.perception.pose_stage import PoseStage
from action_annot.sensors.decoding import Decoder
from action_annot.wire.basics import origin_from
from action_annot.wire.frames import colours_in, depths_in, foreground_from
from action_annot.wire.results import poses_message, tracks_from

_NICENESS = 4


class SkeletonInference(GraphNode):
    def __init__(self, name: str) -> None:
        # Where the cores run short, skeletons skip frame sets and tracks do not. Later threads inherit this.
        os.nice(_NICENESS)
        super().__init__(name, ["skeletons", "tools", "items"])
        self._network, self._items = load_pose_network(self.cell.pose_network), load_item_models(self.cell)
        self._skeletons = self.publisher("skeletons")
        self._epoch = self._scene_epoch = 0
        self._early: Parts | None = None
        self.subscribe("scene", self._take_scene, depth=1)
        Join(self, ["frames", "colors", "foreground", "tracks"], 1, self._take)

    def _take_scene(self, message: Any) -> None:
        self._scene, self._scene_epoch = scene_from(message), message.epoch
        early, self._early = self._early, None
        if early:
            self._take(early)

    def _take(self, parts: Parts) -> None:
        if parts["foreground"].origin.epoch != self._scene_epoch:
            self._early = parts
            return
        origin = origin_from(parts["tracks"])
        if origin.epoch != self._epoch:
            self._epoch, self._decoder = origin.epoch, Decoder(self._scene.rig.sensors)
            self._stage = PoseStage(
                self._scene, self.cell.settings, self._network, self._items, is_live=not self.bag
            )
        with self.answering(origin):
            frame_set = self._decoder.lazily(origin.stamp_ns, depths_in(parts["frames"]))
            foreground = foreground_from(
                parts["foreground"], self._decoder.colours(colours_in(parts["colors"]))
            )
            poses = self._stage.step(frame_set, foreground, tracks_from(parts["tracks"]))
            self._skeletons.publish(poses_message(types, poses, origin))
