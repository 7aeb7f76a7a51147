"""Bringing together the messages that answer one frame set."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from action_annot.nodes.base import GraphNode
from action_annot.wire.geometry import stamp_ns

_MAX_WAITING = 16

Parts = dict[str, Any]
"""Messages by topic."""


class Join:
    """Once a frame set is whole, the older ones that are not will never be. They go to `on_partial`."""

    def __init__(
        self,
        node: GraphNode,
        topics: Sequence[str],
        depth: int,
        on_whole: Callable[[Parts], None],
        on_partial: Callable[[Parts], None] = lambda parts: None,
    ) -> None:
        self._count, self._on_whole, self._on_partial = len(topics), on_whole, on_partial
        self._waiting: dict[tuple[int, int], Parts] = {}
        for topic in topics:
            node.subscribe(topic, partial(self._take, topic), depth)

    def _take(self, topic: str, message: Any) -> None:
        key = stamp_ns(message), message.origin.sequence
        parts = self._waiting.setdefault(key, {})
        parts[topic] = message
        if len(parts) == self._count:
            for older in sorted(other for other in self._waiting if other < key):
                self._on_partial(self._waiting.pop(older))
            self._on_whole(self._waiting.pop(key))
        elif len(self._waiting) > _MAX_WAITING:
            self._on_partial(self._waiting.pop(next(iter(self._waiting))))
