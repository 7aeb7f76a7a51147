"""Pairing a result with its truth: in time, and one to one within a frame set."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from action_annot.evaluation.errors import EvaluationError
from action_annot.model.arrays import NS_PER_S, Floats, Mask
from action_annot.model.snapshot import Snapshot
from action_annot.model.stamps import nearest

LONE_FRAME_TOLERANCE_S = 0.05


def tolerance_ns(stamps: Sequence[int]) -> int:
    """Half the usual gap between stamps: any further off, and a stamp belongs to another frame set."""
    gaps = np.diff(np.unique(stamps))
    return int(np.median(gaps) / 2 if len(gaps) else LONE_FRAME_TOLERANCE_S * NS_PER_S)


class Timeline:
    """The frame sets of a result, in order of time."""

    def __init__(self, result: Iterable[Snapshot]) -> None:
        self.snapshots = sorted(result, key=lambda snapshot: snapshot.stamp_ns)
        self.stamps = [snapshot.stamp_ns for snapshot in self.snapshots]
        if not self.stamps:
            raise EvaluationError("The annotation holds no frame sets, so there is nothing to score.")
        self._stamps = np.array(self.stamps)

    def covers(self, stamp_ns: int, within_ns: int) -> bool:
        return self.stamps[0] - within_ns <= stamp_ns <= self.stamps[-1] + within_ns

    def nearest(self, stamp_ns: int, within_ns: int) -> Snapshot | None:
        snapshot = self.snapshots[nearest(self._stamps, stamp_ns)]
        return snapshot if abs(snapshot.stamp_ns - stamp_ns) <= within_ns else None


def assign(costs: Floats, allowed: Mask) -> list[tuple[int, int]]:
    """As many allowed (row, column) pairs as there can be, and of those the cheapest."""
    forbidden = 1 + 2 * abs(costs[allowed]).sum()
    rows, columns = linear_sum_assignment(np.where(allowed, costs, forbidden))
    return [
        (int(row), int(column)) for row, column in zip(rows, columns, strict=True) if allowed[row, column]
    ]


def share(part: float, whole: float) -> float | None:
    """None where there was nothing to count."""
    return float(part / whole) if whole else None
