"""The moments at which two tracks come near enough to be mistaken for each other."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from action_annot.model.arrays import Floats, Ints
from action_annot.model.series import runs

_CONTACT_M = 0.55


@dataclass(frozen=True, eq=False)
class TrackPath:
    """A track's `centers` (n, 3)."""

    id: int
    stamps_ns: Ints
    centers: Floats


AnyPath = TypeVar("AnyPath", bound=TrackPath)


def overlapping(paths: Iterable[AnyPath]) -> Iterator[tuple[AnyPath, AnyPath, Ints, Floats]]:
    """Each pair that shares frame sets, with their stamps and how far apart the two are over the floor."""
    present: list[AnyPath] = []
    for path in sorted(paths, key=lambda one: one.stamps_ns[0]):
        present = [other for other in present if other.stamps_ns[-1] >= path.stamps_ns[0]]
        for other in present:
            shared = path.stamps_ns[: np.searchsorted(path.stamps_ns, other.stamps_ns[-1], "right")]
            theirs = np.searchsorted(other.stamps_ns, shared)
            if len(own := np.flatnonzero(other.stamps_ns[theirs] == shared)):
                ways = path.centers[own, :2] - other.centers[theirs[own], :2]
                yield other, path, shared[own], np.linalg.norm(ways, axis=1)
        present.append(path)


def meetings(paths: Iterable[AnyPath]) -> Iterator[tuple[AnyPath, AnyPath, int]]:
    """For each contact, the two and the stamp at which they are nearest."""
    for one, other, stamps_ns, apart_m in overlapping(paths):
        for first, last in runs(apart_m < _CONTACT_M):
            yield one, other, int(stamps_ns[first + apart_m[first : last + 1].argmin()])
