"""The node that gives tracks their skeletons."""

from action_annot.nodes.base import GraphNode
from action_annot.nodes.join import Join, Parts
from action_annot.nodes.messages import types
from action_annot.perception.blazepose import BlazePose
from action_annot.perception.item_models import load_item_models
from action_annot.perception.naming import ItemNamer
from action_annot.perception.skeletons import SkeletonEstimator
from action_annot.sensors.decoding import Decoder
from action_annot.wire.basics import origin_from
from action_annot.wire.frames import colours_in, foreground_from, rig_from
from action_annot.wire.results import poses_message, tracks_from


class SkeletonInference(GraphNode):
    def __init__(self, name: str) -> None:
        super().__init__(name, ["skeletons", "items"])
        self._network = BlazePose()
        self._item_models = load_item_models(self.cell)
        self._skeletons = self.publisher("skeletons")
        self._epoch = 0
        Join(self, ["colors", "foreground", "tracks"], 1, self._take)

    def _take(self, parts: Parts) -> None:
        origin, message = origin_from(parts["tracks"]), parts["foreground"]
        if origin.epoch != self._epoch:
            self._epoch, self._rig = origin.epoch, rig_from(message.rig)
            self._decoder = Decoder(self._rig.sensors)
            self._estimator = SkeletonEstimator(self._rig, self.cell.settings.skeletons, self._network)
            self._namer = self._item_models and ItemNamer(
                self._rig, self._item_models, self.cell.settings.items, waits=bool(self.bag)
            )
        with self.answering(origin):
            colours = self._decoder.colours(colours_in(parts["colors"]))
            foreground, tracks = foreground_from(message, colours), tracks_from(parts["tracks"])
            poses = self._estimator.step(foreground, tracks)
            if self._namer:
                poses = self._namer.step(foreground, tracks, poses)
            self._skeletons.publish(poses_message(types, poses, origin))
