"""Looking things up among stamps, which are in order."""

from collections.abc import Sequence
from typing import overload

import numpy as np

from action_annot.model.arrays import NS_PER_S, Ints

_MIN_PERIOD_NS = NS_PER_S // 240


@overload
def nearest(stamps_ns: Ints, wanted_ns: int) -> int: ...
@overload
def nearest(stamps_ns: Ints, wanted_ns: Ints) -> Ints: ...
def nearest(stamps_ns: Ints, wanted_ns: int | Ints) -> int | Ints:
    """The index of the stamp that is nearest to each wanted one; of two as near, the earlier."""
    after = np.minimum(stamps_ns.searchsorted(wanted_ns), len(stamps_ns) - 1)
    before = np.maximum(after - 1, 0)
    indexes = np.where(wanted_ns - stamps_ns[before] <= stamps_ns[after] - wanted_ns, before, after)
    return indexes if indexes.ndim else int(indexes)


def middle(values: Ints) -> int:
    """A median that is one of the values."""
    return int(np.sort(values)[len(values) // 2])


def period_of(stamps_ns: Sequence[int] | Ints, *, over: int = 8) -> int:
    """The usual one; a second if there is none.

    It is taken `over` so many gaps at a time, since frame sets may come in bursts. For one topic's images, 1
    gives the camera's own period, which dropped images do not stretch.
    """
    if (step := min(over, len(stamps_ns) - 1)) < 1:
        return NS_PER_S
    return max(middle(np.subtract(stamps_ns[step:], stamps_ns[:-step])) // step, _MIN_PERIOD_NS)
