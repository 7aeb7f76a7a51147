"""What every node has: settings, the graph's topics, and a heartbeat."""

import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from math import isnan, nan
from threading import Event, Thread
from typing import Any

from rclpy.node import Node

from action_annot.model.arrays import NS_PER_S
from action_annot.model.origin import Origin
from action_annot.nodes.messages import types
from action_annot.nodes.parameters import declare_cell, declare_path
from action_annot.nodes.topics import TOPICS, qos_for

HEARTBEAT_S = 0.5
_AVERAGING = 0.1


class GraphNode(Node):
    """`problems` holds what keeps the node from its job. `sections` names the settings that it uses."""

    def __init__(self, name: str, sections: Collection[str] = ()) -> None:
        super().__init__(name)
        self.cell = declare_cell(self, sections)
        self.bag = declare_path(self, "bag", "The bag being replayed. With one, no frame set is dropped.")
        self.problems: list[str] = []
        self.is_done = False
        self._sequence, self._busy_s, self._latency_s = 0, nan, nan
        self._heartbeats = self.publisher("heartbeats")
        self._closing = Event()
        # On a thread, so that silence means a dead node and not a busy one.
        self._heart = Thread(target=self._keep_beating, daemon=True)

    def start(self) -> None:
        self._heart.start()

    def tick(self) -> float:
        """Runs after each callback. Gives the seconds within which it wants to run again."""
        return HEARTBEAT_S

    def close(self) -> None:
        self._closing.set()
        self._heart.join()

    def publisher(self, topic: str) -> Any:
        depth = 1 if topic in ("status", "separation", "scene") else 5
        return self.create_publisher(TOPICS[topic], topic, qos_for(topic, depth, bool(self.bag)))

    def subscribe(self, topic: str, callback: Callable[[Any], None], depth: int) -> Any:
        return self.create_subscription(TOPICS[topic], topic, callback, qos_for(topic, depth, bool(self.bag)))

    def report(self, problems: list[str]) -> None:
        """Replaces `problems`, and logs the new ones."""
        for problem in problems:
            if problem not in self.problems:
                self.get_logger().warning(problem)
        self.problems = problems

    @contextmanager
    def answering(self, origin: Origin) -> Iterator[None]:
        """Around the work on one frame set."""
        start = time.perf_counter()
        yield
        self._busy_s = _averaged(self._busy_s, time.perf_counter() - start)
        self._sequence = origin.sequence
        if self.bag:
            self._beat()
        else:
            since_capture_s = (self.get_clock().now().nanoseconds - origin.stamp_ns) / NS_PER_S
            self._latency_s = _averaged(self._latency_s, since_capture_s)

    def _beat(self) -> None:
        times = {"busy_s": self._busy_s, "latency_s": self._latency_s}
        state = types.NodeState(
            node=self.get_name(), sequence=self._sequence, problems=self.problems, **times
        )
        self._heartbeats.publish(state)

    def _keep_beating(self) -> None:
        self._beat()
        while not self._closing.wait(HEARTBEAT_S):
            self._beat()


def _averaged(mean: float, value: float) -> float:
    return value if isnan(mean) else mean + _AVERAGING * (value - mean)
