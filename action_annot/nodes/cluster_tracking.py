"""The node that turns foreground into tracks."""

from collections import deque
from dataclasses import replace
from typing import Any

from action_annot.nodes.base import GraphNode
from action_annot.nodes.messages import types
from action_annot.perception.occupancy import occupancy_of
from action_annot.perception.tracking import TRACKS_FULL, Tracker
from action_annot.sensors.origins import new_epoch
from action_annot.wire.basics import origin_from
from action_annot.wire.frames import foreground_from, rig_from
from action_annot.wire.results import poses_from, tracks_message
from action_annot.wire.robots import occupancy_message


class ClusterTracking(GraphNode):
    def __init__(self, name: str) -> None:
        super().__init__(name, ["tracking", "separation"])
        self._tracks, self._occupancy = self.publisher("tracks"), self.publisher("occupancy")
        self._input_epoch, self._epoch = 0, 0
        self._waiting: deque[Any] = deque()
        self._awaits_skeletons = False
        self.subscribe("foreground", self._take_foreground, depth=3)
        self.subscribe("skeletons", self._take_skeletons, depth=10)

    def _take_foreground(self, message: Any) -> None:
        self._waiting.append(message)
        self._go_on()

    def _take_skeletons(self, message: Any) -> None:
        if message.origin.epoch == self._epoch:
            self._tracker.take_poses(poses_from(message))
            self._awaits_skeletons = False
            self._go_on()

    def _go_on(self) -> None:
        """In replay, a frame set waits for the skeletons of the one before. Live, nothing waits."""
        if self._waiting and not self._awaits_skeletons:
            self._track(self._waiting.popleft())
            self._awaits_skeletons = self.bag is not None

    def _track(self, message: Any) -> None:
        origin = origin_from(message)
        if origin.epoch != self._input_epoch:
            self._input_epoch, self._epoch = origin.epoch, max(new_epoch(), origin.epoch)
            self._tracker: Tracker = Tracker(rig_from(message.rig), self.cell.settings.tracking)
        with self.answering(origin):
            foreground = foreground_from(message, dict.fromkeys(origin.sensors, lambda: None))
            tracks, origin = self._tracker.step(foreground), replace(origin, epoch=self._epoch)
            self.report([TRACKS_FULL] if self._tracker.is_full else [])
            self._tracks.publish(tracks_message(types, tracks, origin, message.rig.floor_known))
            if self.cell.needs_separation:
                occupancy = occupancy_of(foreground, tracks, self.cell)
                self._occupancy.publish(occupancy_message(types, occupancy, origin))
