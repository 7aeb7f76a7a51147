"""The node that gives tracks their skeletons."""

from action_annot.nodes.base import GraphNode
from action_annot.nodes.join import Join, Parts
from action_annot.nodes.messages import types
from action_annot.perception.blazepose import BlazePose
from action_annot.perception.skeletons import SkeletonEstimator
from action_annot.sensors.decoding import Decoder
from action_annot.wire.basics import origin_from
from action_annot.wire.frames import colours_in, foreground_from, rig_from
from action_annot.wire.results import poses_message, tracks_from


class SkeletonInference(GraphNode):
    def __init__(self, name: str) -> None:
        super().__init__(name, ["skeletons"])
        self._network = BlazePose()
        self._skeletons = self.publisher("skeletons")
        self._epoch = 0
        Join(self, ["colors", "foreground", "tracks"], 1, self._take)

    def _take(self, parts: Parts) -> None:
        origin, message = origin_from(parts["tracks"]), parts["foreground"]
        if origin.epoch != self._epoch:
            self._epoch, self._rig = origin.epoch, rig_from(message.rig)
            self._decoder = Decoder(self._rig.sensors)
            self._estimator = SkeletonEstimator(self._rig, self.cell.settings.skeletons, self._network)
        with self.answering(origin):
            colours = self._decoder.colours(colours_in(parts["colors"]))
            poses = self._estimator.step(foreground_from(message, colours), tracks_from(parts["tracks"]))
            self._skeletons.publish(poses_message(types, poses, origin))
