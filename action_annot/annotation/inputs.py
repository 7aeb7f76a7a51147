"""Digests of all that an annotation is made from, to tell whether it is up to date."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from importlib.resources import files
from pathlib import Path
from typing import Any, Self

from action_annot.annotation.options import Options
from action_annot.annotation.store import BACKGROUND
from action_annot.model.cell import Cell
from action_annot.perception.weights import SHA256
from action_annot.sensors.bag import bag_parts

_AFTER_TRACKING = frozenset(
    ["actions", "activities", "zones", "exits", "parked", "planes", "meshes"]
    + [
        f"settings.{name}"
        for name in ("repair", "recognition", "prediction", "motions", "pairs", "separation")
    ]
)
"""The parts of a cell that the raw layer does not depend on."""
_BLOCK_BYTES, _BLOCKS, _SAMPLED_FILES = 2**16, 16, 8


@dataclass(frozen=True)
class Inputs:
    """By name, what the raw `tracks` depend on, and what only the `labels` do. `bag` is empty if unknown."""

    bag: str = ""
    tracks: dict[str, str] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, options: Options, bag: Path | None = None) -> Self:
        tracks = tracking_parts(options) | {
            "--background": options.background and _background_digest(options.background),
            "pose weights": SHA256,
        }
        return cls(bag_digest(bag) if bag else "", _digests(tracks), label_digests(options.cell))

    @classmethod
    def stored(cls, meta: Mapping[str, Any]) -> Self:
        return cls(**meta.get("inputs", {}))


def tracking_parts(options: Options) -> dict[str, Any]:
    own = {name: part for name, part in _parts(options.cell).items() if name not in _AFTER_TRACKING}
    return own | {"--background": options.background, "--start": options.start_s, "--end": options.end_s}


def label_digests(cell: Cell) -> dict[str, str]:
    own = {name: part for name, part in _parts(cell).items() if name in _AFTER_TRACKING}
    return _digests(own | {"shipped models": files("action_annot") / "actions" / "models"})


def changed(old: Mapping[str, Any], new: Mapping[str, Any]) -> list[str]:
    return sorted(name for name in {*old, *new} if old.get(name) != new.get(name))


def bag_digest(bag: Path) -> str:
    """From sizes and a few blocks: it is quick for any length, and survives copying and renaming."""
    parts = bag_parts(bag)
    sampled = parts[:: len(parts) // _SAMPLED_FILES + 1]
    return _digest([len(parts), sum(part.stat().st_size for part in parts), *map(_file_digest, sampled)])


def _parts(cell: Cell) -> dict[str, Any]:
    """Without defaults, so that a release with a new setting leaves annotations up to date."""
    parts = cell.model_dump(exclude_defaults=True)
    settings = parts.pop("settings", {})
    return parts | {f"settings.{name}": section for name, section in settings.items()}


def _background_digest(path: Path) -> str:
    saved = path / BACKGROUND if (path / BACKGROUND).is_file() else path
    return _file_digest(saved) if saved.suffix == ".npz" else bag_digest(path) if path.exists() else "missing"


def _digests(parts: Mapping[str, Any]) -> dict[str, str]:
    return {name: _digest(_by_content(part)) for name, part in parts.items() if part is not None}


def _by_content(value: Any) -> Any:
    """With the content of files and folders in place of their paths."""
    match value:
        case dict():
            return {key: _by_content(one) for key, one in value.items()}
        case list() | tuple():
            return list(map(_by_content, value))
        case str() if value.startswith("/") and Path(value, "config.json").is_file():  # A hub model's folder.
            return _by_content(Path(value))
        case Path() if value.is_dir():
            return {str(path.relative_to(value)): _file_digest(path) for path in _files_under(value)}
        case Path():
            return _file_digest(value)
        case int():
            return float(value)
    return value


def _files_under(folder: Path) -> Iterable[Path]:
    for path in folder.glob("[!.]*"):
        yield from _files_under(path) if path.is_dir() else [path]


def _file_digest(path: Path) -> str:
    """Of all of a file up to a megabyte, and of blocks spread over a longer one."""
    try:
        size = path.stat().st_size
        digest, last = sha256(str(size).encode()), max(size - _BLOCK_BYTES, 0)
        with path.open("rb") as file:
            for start in sorted({last * index // (_BLOCKS - 1) for index in range(_BLOCKS)}):
                file.seek(start)
                digest.update(file.read(_BLOCK_BYTES))
    except OSError:
        return "unreadable"  # Whatever loads it has the better message.
    return digest.hexdigest()


def _digest(value: Any) -> str:
    return sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
