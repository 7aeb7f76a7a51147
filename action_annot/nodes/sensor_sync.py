"""The node that groups the drivers' images into frame sets."""

import time
from dataclasses import replace
from functools import partial
from typing import Any

from rclpy.qos import QoSProfile, ReliabilityPolicy

from action_annot.nodes.base import HEARTBEAT_S, GraphNode
from action_annot.nodes.robot_topics import follow_robots
from action_annot.nodes.scout import Scout
from action_annot.nodes.source import Feed
from action_annot.sensors.discovery import Source
from action_annot.sensors.live_sync import LiveSynchroniser
from action_annot.sensors.placement import Placement
from action_annot.sensors.sync import Stamped
from action_annot.wire.geometry import stamp_ns

_DRIVER_QOS = QoSProfile(depth=3, reliability=ReliabilityPolicy.BEST_EFFORT)
_CHECKS_PER_DEADLINE = 5


class SensorSync(GraphNode):
    def __init__(self, name: str) -> None:
        super().__init__(name, ["sync"])
        self._feed = Feed(self)
        self._scout = Scout(self)
        self._scouted_s = 0.0
        self._robots = follow_robots(self)
        self._layout: object = None
        self._inputs: list[Any] = []
        self._synchroniser = LiveSynchroniser({}, self.cell.settings.sync)

    def tick(self) -> float:
        if time.monotonic() - self._scouted_s >= HEARTBEAT_S:
            self._scouted_s = time.monotonic()
            if found := self._scout.look():
                self._use(*found)
            self.report(
                [*self._scout.problems, *self._synchroniser.problems(), *self._robots.problems.values()]
            )
        for group in self._synchroniser.due(time.monotonic_ns()):
            robots = self._robots.at(group.stamp_ns, self._feed.placement.frame)
            self._feed.send(replace(group, robots=robots))
        return (
            self.cell.settings.sync.deadline_s / _CHECKS_PER_DEADLINE
            if self._synchroniser.is_waiting
            else HEARTBEAT_S
        )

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
            {s.name: bool(s.colour) for s in sources}, self.cell.settings.sync
        )
        self._feed.begin(placement)
        self._inputs = [
            self.create_subscription(
                type(self._scout.firsts[stream.topic]),
                stream.topic,
                partial(self._take, source.name, stream is source.depth),
                _DRIVER_QOS,
            )
            for source in sources
            for stream in source.streams
        ]

    def _take(self, sensor: str, is_depth: bool, message: Any) -> None:
        stamp = stamp_ns(message) or self.get_clock().now().nanoseconds
        resets = self._synchroniser.resets
        self._synchroniser.add(sensor, Stamped(stamp, time.monotonic_ns(), message), is_depth=is_depth)
        if self._synchroniser.resets > resets:
            self.get_logger().info("Time jumped back. A new epoch begins.")
            self._feed.begin(self._feed.placement)
