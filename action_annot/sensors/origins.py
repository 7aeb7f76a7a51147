"""Numbering the frame sets that enter the graph."""

import time

from action_annot.model.arrays import NS_PER_S
from action_annot.model.origin import Origin
from action_annot.sensors.pace import Pace
from action_annot.sensors.sync import Group


def new_epoch() -> int:
    """Greater than any before it, also those of an earlier process."""
    return time.time_ns()


class Origins:
    """For one epoch."""

    def __init__(self, frame: str, missed_periods: float) -> None:
        self._frame = frame
        self._missed_periods = missed_periods
        self._epoch, self._sequence = new_epoch(), 0
        self._pace = Pace()

    def of(self, group: Group, *, last: bool = False) -> Origin:
        self._sequence += 1
        self._pace.beat(group.stamp_ns / NS_PER_S)
        valid_s = self._missed_periods * self._pace.period_s if self._pace.period_s > 0 else 0
        valid_until_ns = group.stamp_ns + round(valid_s * NS_PER_S)
        sensors = tuple(sorted(group.messages))
        return Origin(group.stamp_ns, self._frame, self._epoch, self._sequence, valid_until_ns, sensors, last)
