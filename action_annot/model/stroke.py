"""The next stroke of a periodic task."""

from dataclasses import dataclass, replace
from math import ceil
from typing import Self

from action_annot.model.arrays import NS_PER_S, Floats


@dataclass(frozen=True, eq=False)
class Stroke:
    """`path` (n, 3) is the hand in the world, at even times over the `period_s` that ends at `end_ns`."""

    end_ns: int
    period_s: float
    path: Floats

    @property
    def place(self) -> Floats:
        """Where (3,) it ends: at the plane, or else furthest from the shoulder."""
        return self.path[-1]

    def after(self, stamp_ns: int) -> Self:
        """The first of its repeats that does not end before a stamp."""
        period_ns = round(self.period_s * NS_PER_S)
        return replace(
            self, end_ns=self.end_ns + max(ceil((stamp_ns - self.end_ns) / period_ns), 0) * period_ns
        )
