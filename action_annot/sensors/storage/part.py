"""What every file of a recording offers."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple, Protocol


class Logged(NamedTuple):
    """`message` is None if it is damaged."""

    topic: str
    log_ns: int
    message: Any


class Part(Protocol):
    """`types` and `counts` are by topic. `span_ns` holds the first and the last time of logging."""

    types: dict[str, str]
    counts: Counter[str]
    span_ns: tuple[int, int]

    def read(self, topics: Collection[str], start_ns: int, stop_ns: int) -> Iterator[Logged]:
        """In the order of logging, from `start_ns` up to but not including `stop_ns`."""
