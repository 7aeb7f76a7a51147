"""Fetching a bag's images by row."""

from collections.abc import Iterator, Mapping
from threading import Lock
from typing import Any

import numpy as np

from action_annot.sensors.bag import Bag
from action_annot.sensors.storage.part import Logged
from action_annot.sensors.times import Times

_AHEAD_PER_TOPIC = 8


class Cursor:
    """Reads on if a row comes soon, and seeks if not. It keeps what it passes for a while.

    One that `is_sparse` seeks past every row that it skips, since reading on passes all other topics too.
    """

    def __init__(self, bag: Bag, times: Mapping[str, Times], lock: Lock, *, is_sparse: bool = False) -> None:
        self._bag, self._times, self._lock = bag, times, lock
        self._most_skipped = 0 if is_sparse else _AHEAD_PER_TOPIC * len(times)
        self._logs_ns = np.sort(np.concatenate([one.logs_ns for one in times.values()]))
        self._reading: Iterator[Logged] = iter(())
        self._position = len(self._logs_ns) + 1
        self._next_rows: dict[str, int] = {}
        self._passed: dict[str, dict[int, Any]] = {topic: {} for topic in times}

    def get(self, topic: str, row: int) -> Any | None:
        """None if the bag has no such message."""
        with self._lock:
            passed = self._passed[topic]
            if row not in passed:
                self._read_up_to(topic, row)
            # The row before stays, since two may be in the wrong order.
            for old in [old for old in passed if old < row - 1]:
                del passed[old]
            return passed.get(row)

    def _read_up_to(self, wanted: str, wanted_row: int) -> None:
        wanted_ns = int(self._times[wanted].logs_ns[wanted_row])
        position = int(np.searchsorted(self._logs_ns, wanted_ns))
        is_behind = self._next_rows.get(wanted, wanted_row + 1) > wanted_row
        if is_behind or position - self._position > self._most_skipped:
            self._reading, self._position = self._bag.read(list(self._times), wanted_ns), position
            self._next_rows = {
                t: int(np.searchsorted(one.logs_ns, wanted_ns)) for t, one in self._times.items()
            }
        for topic, log_ns, message in self._reading:
            row, passed, logs_ns = self._next_rows[topic], self._passed[topic], self._times[topic].logs_ns
            if row < len(logs_ns) and logs_ns[row] == log_ns:
                passed[row], self._next_rows[topic] = message, row + 1
                self._position += 1
                if len(passed) > _AHEAD_PER_TOPIC:
                    del passed[next(iter(passed))]
            if wanted_row in self._passed[wanted] or log_ns > wanted_ns:
                return
