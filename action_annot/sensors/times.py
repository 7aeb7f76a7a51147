"""When a bag's images were captured and logged, and which belong together. On disk, this spares a pass."""

import zlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from action_annot.model.arrays import NS_PER_S, Ints
from action_annot.model.stamps import period_of
from action_annot.sensors.stream_watch import Fault

NO_ROW = -1

_FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class Times:
    """A row for each message of a topic, in the order of logging.

    `stamps_ns` are mended, and include `shifts_ns`, which undo a wrong clock. Depth has `sets_ns`, the stamp
    of its frame set, and `colours`, the row of its colour image; both are NO_ROW where there is none.
    """

    stamps_ns: Ints
    logs_ns: Ints
    faults: Ints
    shifts_ns: Ints
    sets_ns: Ints
    colours: Ints

    @classmethod
    def of(cls, stamps_ns: Ints, logs_ns: Ints, faults: Ints) -> "Times":
        none = np.full_like(logs_ns, NO_ROW)
        return cls(stamps_ns, logs_ns, faults, np.zeros_like(none), none, none.copy())

    @property
    def used(self) -> Ints:
        """The rows of the usable images, by stamp."""
        rows = np.flatnonzero(self.faults < Fault.DUPLICATE)
        return rows[np.argsort(self.stamps_ns[rows], kind="stable")]

    @property
    def used_ns(self) -> Ints:
        return self.stamps_ns[self.used]

    @property
    def period_s(self) -> float:
        """Of the usable images; 0 for fewer than two."""
        stamps_ns = self.used_ns
        return period_of(stamps_ns, over=1) / NS_PER_S if len(stamps_ns) > 1 else 0


def save_times(path: Path, times: Mapping[str, Times]) -> None:
    tables = {f"rows_{i}": np.stack(list(vars(one).values())) for i, one in enumerate(times.values())}
    np.savez_compressed(path, format_version=_FORMAT_VERSION, topics=list(times), **tables)  # type: ignore[arg-type]


def load_times(path: Path) -> dict[str, Times]:
    """Empty if the file is of no use, since the bag holds the same."""
    with suppress(OSError, BadZipFile, EOFError, KeyError, ValueError, zlib.error), np.load(path) as file:
        if file["format_version"] == _FORMAT_VERSION:
            return {topic: Times(*file[f"rows_{i}"]) for i, topic in enumerate(file["topics"].tolist())}
    return {}
