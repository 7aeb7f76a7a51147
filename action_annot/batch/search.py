"""The recordings and annotations that a path stands for."""

import os
from collections.abc import Iterator
from pathlib import Path

from action_annot.annotation.store import is_annotation
from action_annot.sensors.bag import is_recording


def sources_in(path: Path, background: Path | None) -> list[Path]:
    """The recordings at any depth; without any, the annotations; without those, the path itself."""
    found = list(_search(path, set()))
    recordings = [one for one in found if not is_annotation(one)]
    wanted = [one for one in recordings if not background or one.resolve() != background.resolve()]
    return wanted or [one for one in found if is_annotation(one)] or [path]


def _search(path: Path, seen: set[str]) -> Iterator[Path]:
    if (real := os.path.realpath(path)) in seen:
        return
    seen.add(real)
    try:
        if is_annotation(path) or is_recording(path):
            yield path
        elif path.is_dir():
            for inner in sorted(path.iterdir()):
                if not inner.name.startswith((".", "__MACOSX", "lost+found")):
                    yield from _search(inner, seen)
    except PermissionError:
        yield path  # It may hold recordings, so it is to fail in plain sight.
