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


def in_lanes(intervals: Iterable[Interval]) -> list[list[Interval]]:
    """In as few lists as keep those that overlap apart, each in order of time."""
    lanes: list[list[Interval]] = []
    for one in sorted(intervals, key=lambda one: one.start_ns):
        if free := next((lane for lane in lanes if lane[-1].end_ns < one.start_ns), None):
            free.append(one)
        else:
            lanes.append([one])
    return lanes
