"""Aligning motions in time: whole against whole, and a stream against prototypes.

A motion is (frames, features), NaN where a feature is unknown.
"""

from collections.abc import Sequence

import numpy as np

from action_annot.model.arrays import Floats

_FAR = 1e3
_LINGER_COST = 0.3


class Frames:
    """Frames (frames, features), prepared for being compared with many others."""

    def __init__(self, frames: Floats) -> None:
        self._known = np.isfinite(frames).T.astype(np.float32)
        self._values = np.nan_to_num(frames).T.astype(np.float32)
        self._squares = self._values**2
        self._whole = self._squares.sum(axis=0), self._known.sum(axis=0)
        self._all_known = self._known.all()

    def distances(self, others: Floats) -> Floats:
        """(others, frames): the root mean square difference over the features that both know."""
        known = np.isfinite(others)
        values = np.where(known, others, 0).astype(np.float32)
        squares, shared = self._whole if known.all() else (known @ self._squares, known @ self._known)
        total = -2 * values @ self._values
        total += squares
        total += (values**2).sum(axis=1, keepdims=True) if self._all_known else values**2 @ self._known
        total += np.where(shared, np.float32(0), np.float32(_FAR**2))
        total /= np.maximum(shared, 1)
        return np.sqrt(np.abs(total, out=total), out=total)


def completion(motion: Floats) -> Floats:
    """(frames,) from 0 to 1: the share of the path through feature space that lies behind each frame.

    It does not depend on pace or pauses. Smooth the motion first, or its noise counts as path.
    """
    steps = np.sqrt(np.nansum(np.diff(motion, axis=0, prepend=motion[:1]) ** 2, axis=1))
    return steps.cumsum() / steps.sum() if steps.any() else np.linspace(0, 1, len(motion))


def warp(costs: Floats) -> Floats:
    """For costs (n, m, ...), the least mean cost of a path from the first cell to the last.

    Every frame of either motion counts once, so it is symmetric in the two.
    """
    n, m = costs.shape[:2]
    table = np.full((n + 1, m + 1, *costs.shape[2:]), np.inf, costs.dtype)
    table[0, 0] = 0
    # The cells of one anti-diagonal do not depend on each other.
    for diagonal in range(n + m - 1):
        i = np.arange(max(0, diagonal - m + 1), min(n, diagonal + 1))
        j = diagonal - i
        here = costs[i, j]
        table[i + 1, j + 1] = here + np.minimum(
            table[i, j] + here, np.minimum(table[i, j + 1], table[i + 1, j])
        )
    return table[-1, -1] / (n + m)


class Prototypes:
    """Motions at the stream's rate, laid end to end. `owner` and `place` say which one a frame is from,
    and its index there."""

    def __init__(self, motions: Sequence[Floats]) -> None:
        self.frames = Frames(np.concatenate(motions))
        self.owner = np.repeat(np.arange(len(motions)), [len(motion) for motion in motions])
        self.place = np.concatenate([np.arange(len(motion)) for motion in motions])
        self.first = np.flatnonzero(self.place == 0)
        self.last = np.append(self.first[1:], len(self.place)) - 1


class Follower:
    """Follows a stream through all prototypes at once, from any start, at up to twice their pace.

    For each prototype frame, `totals` is the least summed distance of a match that ends there now, and
    `starts` the time at which that match began. `totals / (place + 1)` is its mean distance.
    """

    def __init__(self, prototypes: Prototypes) -> None:
        self._first = prototypes.first
        self.totals = np.full(len(prototypes.place), np.inf, np.float32)
        self.starts = np.zeros(len(prototypes.place))

    def step(self, distances: Floats, time: float) -> None:
        """Takes the newest frame's row of `prototypes.frames.distances`."""
        totals, starts = self.totals, self.starts
        self.totals = totals + np.float32(_LINGER_COST) * distances
        for _ in range(2):
            totals, starts = np.append(totals[:1], totals[:-1]), np.append(starts[:1], starts[:-1])
            totals[self._first], starts[self._first] = 0, time
            totals += distances
            self.starts = np.where(totals < self.totals, starts, self.starts)
            np.minimum(totals, self.totals, out=self.totals)
