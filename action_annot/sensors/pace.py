"""How often a stream delivers, and whether it has fallen silent."""

from collections import deque
from math import inf, nan
from statistics import median

_KEPT = 15


class Pace:
    """Times are seconds on any one clock."""

    def __init__(self) -> None:
        self.last_s = -inf
        self.period_s = nan
        self._gaps_s: deque[float] = deque(maxlen=_KEPT)

    def beat(self, now_s: float) -> None:
        if -inf < self.last_s < now_s:
            self._gaps_s.append(now_s - self.last_s)
            self.period_s = median(self._gaps_s)
        self.last_s = now_s

    def is_alive(self, now_s: float, missed_periods: float) -> bool:
        """False until there is a period."""
        return now_s - self.last_s <= missed_periods * self.period_s
