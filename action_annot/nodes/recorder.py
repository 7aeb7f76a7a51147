"""The node that writes an annotation from the topics."""

from datetime import datetime
from pathlib import Path
from typing import Any

from action_annot.actions.repertoire import Repertoire
from action_annot.annotation.take import Take
from action_annot.annotation.writer import check_free
from action_annot.model.settings import Settings
from action_annot.model.tracks import Poses
from action_annot.nodes.base import GraphNode
from action_annot.nodes.join import Join, Parts
from action_annot.nodes.parameters import declare_path
from action_annot.nodes.scene_message import scene_from
from action_annot.perception.scene import Scene
from action_annot.sensors.bag import bag_name
from action_annot.wire.actions import postures_from
from action_annot.wire.basics import origin_from
from action_annot.wire.results import poses_from, tracks_from


class Recorder(GraphNode):
    """Track ids start again in each epoch, so each epoch is an annotation of its own."""

    def __init__(self, name: str) -> None:
        super().__init__(name, Settings.model_fields)
        self._output = declare_path(self, "output", "The folder for annotations.") or Path("annotations")
        self._background = declare_path(self, "background", "Noted in the annotation.")
        if self.bag:
            check_free(self._output / bag_name(self.bag), overwrite=False)
        self._repertoire = Repertoire(self.cell)
        self._scenes: dict[int, Scene] = {}
        self._epoch = 0
        self._current: Take | None = None
        self._early: list[Parts] = []
        self.subscribe("scene", self._take_scene, depth=5)
        Join(self, ["tracks", "skeletons", "actions"], 300, self._record, self._record)

    def close(self) -> None:
        if self._current and self.bag:
            self._current.discard()  # The replay did not reach its end.
        else:
            self._finish()
        super().close()

    def _take_scene(self, message: Any) -> None:
        self._scenes[message.epoch] = scene_from(message)
        early, self._early = self._early, []
        for parts in early:
            self._record(parts)

    def _record(self, parts: Parts) -> None:
        """Skeletons and actions are absent where their stage skipped the frame set."""
        if "tracks" not in parts or (origin := origin_from(parts["tracks"])).epoch < self._epoch:
            return
        if not any(epoch <= origin.epoch for epoch in self._scenes):
            self._early.append(parts)
            return
        with self.answering(origin):
            if origin.epoch > self._epoch:
                self._finish()
                self._epoch = origin.epoch
                name = bag_name(self.bag) if self.bag else f"live-{datetime.now():%Y%m%d-%H%M%S-%f}"[:-3]
                self._current = Take(self._output / name, self._repertoire, self.bag, self._background)
            poses = poses_from(parts["skeletons"]) if "skeletons" in parts else Poses(origin.stamp_ns, ())
            postures = postures_from(parts["actions"]) if "actions" in parts else {}
            if self._current:
                self._current.add(tracks_from(parts["tracks"]), poses, postures)
            if origin.last:
                self._finish()

    def _finish(self) -> None:
        take, self._current = self._current, None
        if take:
            own = max(epoch for epoch in self._scenes if epoch <= self._epoch)
            self._scenes = {epoch: scene for epoch, scene in self._scenes.items() if epoch >= own}
            print(f"{take.folder}: {take.finish(self._scenes[own])}", flush=True)
