"""Going through intervals in time."""

from collections.abc import Iterable

from action_annot.model.interval import Interval


class Sweep:
    def __init__(self, intervals: Iterable[Interval]) -> None:
        self._coming = sorted(intervals, key=lambda one: -one.start_ns)
        self._current: list[Interval] = []

    def at(self, stamp_ns: int) -> list[Interval]:
        """Those that hold at a stamp, which is no earlier than the one before."""
        while self._coming and self._coming[-1].start_ns <= stamp_ns:
            self._current.append(self._coming.pop())
        self._current = [one for one in self._current if one.end_ns >= stamp_ns]
        return list(self._current)
