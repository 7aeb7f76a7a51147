"""The node that groups the drivers' images into frame sets."""

import time
from dataclasses import replace
from functools import partial
from typing import Any

from rclpy.qos import QoSProfile, ReliabilityPolicy

from action_annot.nodes.base import HEARTBEAT_S, GraphNode
from action_annot.nodes.feed import Feed
from action_annot.nodes.robot_topics import follow_robots
from action_annot.nodes.scout import Scout
from action_annot.sensors.live_sync import LiveSynchroniser
from action_annot.sensors.placement import Placement
from action_annot.sensors.source import Source
from action_annot.wire.geometry import stamp_ns

_DRIVER_QOS = QoSProfile(depth=3, reliability=ReliabilityPolicy.BEST_EFFORT)
_CHECKS_PER_DEADLINE = 5
_SILENT_S = 5.0
_NOTES_S = 10.0


class SensorSync(GraphNode):
    def __init__(self, name: str) -> None:
        super().__init__(name, ["sync"])
        self._feed = Feed(self)
        self._scout = Scout(self, self.cell)
        self._scouted_s = self._noted_s = 0.0
        self._notes: list[str] = []
        self._robots = follow_robots(self)
        self._layout: object = None
        self._inputs: list[Any] = []
        self._heard_s: dict[str, float] = {}
        self._synchroniser = LiveSynchroniser((), (), self.cell.settings.sync)

    def tick(self) -> float:
        if (now_s := time.monotonic()) - self._scouted_s >= HEARTBEAT_S:
            self._scouted_s = now_s
            if found := self._scout.look():
                self._use(*found)
            self._speak(now_s)
        for group in self._synchroniser.due(time.monotonic_ns()):
            robots = self._robots.at(group.stamp_ns, self._feed.placement.frame)
            self._feed.send(replace(group, robots=robots))
        return (
            self.cell.settings.sync.deadline_s / _CHECKS_PER_DEADLINE
            if self._synchroniser.is_waiting
            else HEARTBEAT_S
        )

    def _speak(self, now_s: float) -> None:
        """Problems go into the status. What has been mended is only logged."""
        silent = [
            self._scout.why_silent(topic) for topic, at_s in self._heard_s.items() if now_s - at_s > _SILENT_S
        ]
        self.report(
            [*self._scout.problems, *silent, *self._synchroniser.problems(), *self._robots.problems.values()]
        )
        if now_s - self._noted_s >= _NOTES_S and (notes := self._synchroniser.notes()) != self._notes:
            for note in notes:
                if note not in self._notes:
                    self.get_logger().warning(note)
            self._notes, self._noted_s = notes, now_s

    def _use(self, sources: list[Source], placement: Placement) -> None:
        placed = {sensor.name for sensor in placement.sensors}
        sources = [source for source in sources if source.name in placed]
        if (layout := (sources, placement.grounded, placement.notes)) == self._layout:
            return
        self._layout = layout
        self.get_logger().info(f"Using {', '.join(sorted(placed))}, in the frame {placement.frame}.")
        for subscription in self._inputs:
            self.destroy_subscription(subscription)
        self._synchroniser = LiveSynchroniser(
            sources, placement.sensors, self.cell.settings.sync, lambda: self.get_clock().now().nanoseconds
        )
        self._feed.begin(placement)
        self._heard_s = {stream.topic: time.monotonic() for source in sources for stream in source.streams}
        self._inputs = [
            self.create_subscription(
                type(self._scout.firsts[stream.topic]),
                stream.topic,
                partial(self._take, source.name, stream.topic, stream is source.depth),
                _DRIVER_QOS,
            )
            for source in sources
            for stream in source.streams
        ]

    def _take(self, sensor: str, topic: str, is_depth: bool, message: Any) -> None:
        self._heard_s[topic], resets = time.monotonic(), self._synchroniser.resets
        self._synchroniser.add(sensor, stamp_ns(message), time.monotonic_ns(), message, is_depth=is_depth)
        if self._synchroniser.resets > resets:
            self.get_logger().info("Time jumped back. A new epoch begins.")
            self._feed.begin(self._feed.placement)
