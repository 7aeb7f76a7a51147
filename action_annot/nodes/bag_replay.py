"""The node that feeds a bag into the graph, as fast as the slowest stage takes it."""

import time
from contextlib import ExitStack
from itertools import chain, pairwise
from typing import Any

from action_annot.model.errors import BagError, GraphError
from action_annot.nodes.base import HEARTBEAT_S, GraphNode
from action_annot.nodes.feed import Feed
from action_annot.nodes.parameters import declare_path
from action_annot.nodes.table import STAGES
from action_annot.nodes.topics import IN_FLIGHT
from action_annot.sensors.recording import open_recording

# The first start after an installation compiles the numeric code.
_START_S = 180
_SILENCE_S = 10
_STUCK_S = 120


class BagReplay(GraphNode):
    def __init__(self, name: str) -> None:
        super().__init__(name, ["sync"])
        if self.bag is None:
            raise BagError("Give the bag to replay, in the parameter `bag`.")
        self._open = ExitStack()
        self._recording = self._open.enter_context(open_recording(self.bag, self.cell))
        self.report([*self._recording.notes, *self._recording.placement.notes])
        self._groups = pairwise(chain(self._recording.groups(self._recording.span()), [None]))
        self._feed = Feed(self)
        self._feed.begin(self._recording.placement)
        is_recorded = declare_path(self, "output", "If given, the replay waits for the recorder too.")
        self._awaited = [*STAGES, "recorder"] if is_recorded else STAGES
        self._finished: dict[str, int] = {}
        self._heard_s: dict[str, float] = {}
        self._sent, self._has_sent_all, self._progress_s = 0, False, time.monotonic()
        self.subscribe("heartbeats", self._hear, depth=100)

    def tick(self) -> float:
        self._check()
        if len(self._finished) < len(self._awaited):
            return HEARTBEAT_S
        while not self._has_sent_all and self._sent - min(self._finished.values()) < IN_FLIGHT:
            group, following = next(self._groups)
            assert group
            self._has_sent_all, self._progress_s = following is None, time.monotonic()
            self._sent = self._feed.send(group, last=self._has_sent_all).sequence
        if self._has_sent_all and min(self._finished.values()) == self._sent:
            self.get_logger().info(
                " ".join([f"Replayed {self._sent} frame sets.", *self._recording.losses()])
            )
            self.is_done = True
            return 0
        return HEARTBEAT_S

    def close(self) -> None:
        super().close()
        self._open.close()

    def _hear(self, state: Any) -> None:
        if state.node == "sensor_sync" or state.sequence > self._sent:
            raise GraphError(
                f"Another graph is running in {self.get_namespace()}. Give this one its own namespace."
            )
        if state.node in self._awaited:
            self._heard_s[state.node] = time.monotonic()
            self._finished[state.node] = max(self._finished.get(state.node, 0), state.sequence)

    def _check(self) -> None:
        now_s = time.monotonic()
        for name in self._awaited:
            if name not in self._finished:
                if now_s - self._progress_s > _START_S:
                    raise GraphError(f"{name} did not start within {_START_S} s. See its log.")
                continue
            # The recorder's last answer takes as long as finishing the annotation does.
            is_finishing = name == "recorder" and self._has_sent_all
            is_stuck = (
                self._finished[name] < self._sent and now_s - self._progress_s > _STUCK_S and not is_finishing
            )
            if is_stuck or now_s - self._heard_s[name] > _SILENCE_S:
                raise GraphError(
                    f"{name} stopped answering after frame set {self._finished[name]}. See its log."
                )
