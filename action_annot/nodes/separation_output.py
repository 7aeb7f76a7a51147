"""The monitor's `separation` topic, and its service."""

import time
from dataclasses import asdict
from math import inf
from typing import Any

from std_srvs.srv import Trigger

from action_annot.model.arrays import NS_PER_S
from action_annot.model.origin import Origin
from action_annot.nodes.base import GraphNode
from action_annot.nodes.messages import types
from action_annot.perception.separation import SeparationMonitor
from action_annot.sensors.health import Level
from action_annot.wire.actions import forecasts_from
from action_annot.wire.basics import header_message, origin_from
from action_annot.wire.robots import occupancy_from


class SeparationOutput:
    def __init__(self, node: GraphNode) -> None:
        self._node, self._monitor = node, SeparationMonitor(node.cell)
        self._origin, self._taken_s, self._latency_s = Origin(0, "", 0, 0, 0, ()), -inf, 0.0
        self._publisher = node.publisher("separation")
        node.subscribe("occupancy", self._take, depth=5)
        node.subscribe(
            "predictions", lambda new: self._monitor.foresee(forecasts_from(new).values()), depth=1
        )
        node.create_service(Trigger, "release_hidden", self._release)

    def publish(self, level: Level) -> None:
        # Counted on from the steady clock, which neither pauses nor jumps.
        age_s = self._latency_s + time.monotonic() - self._taken_s
        separation = self._monitor.after(age_s, is_blind=level == Level.BLIND)
        self._publisher.publish(
            types.Separation(
                header=header_message(types, self._node.get_clock().now().nanoseconds, self._origin.frame),
                level=int(Level.BLIND if separation.is_blind else level),
                epoch=self._origin.epoch,
                age_s=age_s,
                hidden_people=self._monitor.hidden_people,
                zones=[types.Distance(**asdict(one)) for one in separation.zones],
                robots=[types.Distance(**asdict(one)) for one in separation.robots],
            )
        )

    def _take(self, message: Any) -> None:
        self._origin, self._taken_s = origin_from(message), time.monotonic()
        if not self._node.bag:
            # A stamp from the future is a wrong clock, and must not pass for no latency.
            self._latency_s = abs(self._node.get_clock().now().nanoseconds - self._origin.stamp_ns) / NS_PER_S
        self._monitor.step(self._origin, occupancy_from(message))

    def _release(self, _: Any, response: Any) -> Any:
        response.success, response.message = True, f"Released {self._monitor.hidden_people} hidden people."
        self._monitor.release_hidden()
        return response
