"""A value that is reported now and then, and wanted at other times."""

from array import array
from bisect import bisect_left
from collections.abc import Sequence
from math import isfinite

import numpy as np

from action_annot.model.arrays import NS_PER_S, Floats

_MIN_STEP_NS = 4_000_000
_LIVE_KEEP_NS = 5 * NS_PER_S


class Series:
    """Vectors by stamp. Live, only the last seconds are kept."""

    def __init__(self, *, is_live: bool) -> None:
        self._is_live = is_live
        self._stamps, self._values = array("q"), array("d")
        self.last: Sequence[float] = ()

    def add(self, stamp_ns: int, value: Sequence[float]) -> None:
        if not all(map(isfinite, value)):
            return
        if self._is_live and self._stamps:
            if stamp_ns < self._stamps[-1] - NS_PER_S:  # Time has jumped back.
                del self._stamps[:], self._values[:]
            elif stamp_ns > self._stamps[0] + 2 * _LIVE_KEEP_NS:
                old = bisect_left(self._stamps, stamp_ns - _LIVE_KEEP_NS)
                del self._stamps[:old], self._values[: old * len(value)]
        if not self._stamps or stamp_ns >= self._stamps[-1] + _MIN_STEP_NS:
            self._stamps.append(stamp_ns)
            self._values.extend(value)
            self.last = value

    def at(self, stamp_ns: int, max_age_s: float) -> Floats | None:
        """Interpolated between the reports on either side that are near enough; None if neither is."""
        after, width = bisect_left(self._stamps, stamp_ns), len(self.last)
        near = [
            (self._stamps[index] - stamp_ns, np.array(self._values[index * width : (index + 1) * width]))
            for index in (after - 1, after)
            if 0 <= index < len(self._stamps) and abs(self._stamps[index] - stamp_ns) <= max_age_s * NS_PER_S
        ]
        if len(near) < 2:
            return near[0][1] if near else None
        (before_ns, first), (after_ns, second) = near
        return second + (first - second) * after_ns / (after_ns - before_ns)
