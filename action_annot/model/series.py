"""Means and runs along a series of samples."""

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
