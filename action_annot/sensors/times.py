"""When a bag's images were captured and logged. Kept on disk, this spares a pass over the bag."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from action_annot.model.arrays import Ints

_FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class Times:
    """For each message of a topic, in the order of logging: when it was captured, and when logged."""

    stamps_ns: Ints
    logs_ns: Ints
    unstamped: int


def save_times(path: Path, times: Mapping[str, Times]) -> None:
    columns = {f"topic_{i}": np.stack([one.stamps_ns, one.logs_ns]) for i, one in enumerate(times.values())}
    unstamped = [one.unstamped for one in times.values()]
    np.savez(path, format_version=_FORMAT_VERSION, topics=list(times), unstamped=unstamped, **columns)  # type: ignore[arg-type]


def load_times(path: Path) -> dict[str, Times]:
    """Empty if the file is of no use, since the bag holds the same."""
    with suppress(OSError, BadZipFile, EOFError, KeyError, ValueError), np.load(path) as file:
        if file["format_version"] == _FORMAT_VERSION:
            counts = zip(file["topics"].tolist(), file["unstamped"].tolist(), strict=True)
            return {
                topic: Times(file[f"topic_{i}"][0], file[f"topic_{i}"][1], unstamped)
                for i, (topic, unstamped) in enumerate(counts)
            }
    return {}
