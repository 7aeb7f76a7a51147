"""Where a track is, and when."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from action_annot.model.arrays import Floats, Ints, Mask
from action_annot.model.interval import Interval


@dataclass(frozen=True, eq=False)
class Course:
    """For each state: its stamp, its automatic centre (n, 3), and the automatic track that it is from."""

    stamps_ns: Ints
    centers: Floats
    origins: Ints

    @classmethod
    def joined(cls, parts: list[Self]) -> Self:
        stamps_ns, centers, origins = map(
            np.concatenate, zip(*(vars(p).values() for p in parts), strict=True)
        )
        return cls(stamps_ns, centers, origins).part(np.argsort(stamps_ns, kind="stable"))

    def part(self, chosen: Ints | Mask | slice) -> Self:
        return type(self)(self.stamps_ns[chosen], self.centers[chosen], self.origins[chosen])

    def between(self, start_ns: int, end_ns: int) -> Self:
        """Both are included."""
        return self.part(
            slice(self.stamps_ns.searchsorted(start_ns), self.stamps_ns.searchsorted(end_ns, "right"))
        )

    def interval(self, track_id: int, kind: str, label: str, object_id: int | None) -> list[Interval]:
        """One over all of it, or none if it is empty."""
        names = [label] * len(self.stamps_ns)
        return Interval.runs(track_id, kind, self.stamps_ns, self.centers, names, object_id) if names else []
