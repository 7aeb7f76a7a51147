"""Means, runs and choices along a series of samples."""

from itertools import pairwise

import numpy as np

from action_annot.model.arrays import Floats, Ints, Mask


def running_mean(values: Floats, each_side: int) -> Floats:
    """Along the first axis, over the values that are known. NaN stays NaN."""
    known = np.isfinite(values)
    totals = np.zeros((len(values) + 2 * each_side + 1, 2, *values.shape[1:]))
    inner = totals[each_side + 1 : each_side + 1 + len(values)]
    inner[:, 0], inner[:, 1] = np.where(known, values, 0), known
    totals = totals.cumsum(axis=0)
    totals = totals[2 * each_side + 1 :] - totals[: len(values)]
    return totals[:, 0] / np.where(known, totals[:, 1], np.nan)


def nearest_known(known: Mask) -> tuple[Ints, Ints]:
    """For samples (n, k), the row of the last known one so far in each column, and of the next.

    Where there is none, it is the first or the last row, which is then unknown itself.
    """
    rows, last = np.arange(len(known))[:, None], len(known) - 1
    later = np.minimum.accumulate(np.where(known, rows, last)[::-1])[::-1]
    return np.maximum.accumulate(np.where(known, rows, 0)), later


def runs(mask: Mask, bridged: int = 0) -> list[tuple[int, int]]:
    """The first and the last index of each run of True, across breaks of up to `bridged`."""
    if not len(at := np.flatnonzero(mask)):
        return []
    breaks = np.flatnonzero(at[1:] - at[:-1] > bridged + 1)
    return list(zip([int(at[0]), *at[breaks + 1].tolist()], [*at[breaks].tolist(), int(at[-1])], strict=True))


def equal_runs(values: Ints) -> list[slice]:
    """Each run of one value."""
    edges = [0, *(np.flatnonzero(np.diff(values)) + 1).tolist(), len(values)]
    return [slice(first, beyond) for first, beyond in pairwise(edges)]


def spread(total: int, count: int) -> Ints:
    """The indexes of up to `count` of so many things, evenly spread."""
    return np.unique((2 * np.arange(count) + 1) * total // (2 * count))[:total]
