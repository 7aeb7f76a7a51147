"""Where an export may go. An earlier export is known by its mark, and is all that is replaced unasked."""

import json
import os
import re
from hashlib import file_digest, sha256
from pathlib import Path
from typing import Any

from action_annot.annotation.edit_log import EDITS
from action_annot.annotation.store import BACKGROUND, DATABASE
from action_annot.export.csv import HEADING
from action_annot.model.errors import OutputError

MANIFEST = "export.json"
MARK = "Exported by action_annot"
"""Near the start or the end of every file that has room for it."""

_MARK_WITHIN = 2**20
_BEGINNING = re.compile(
    rb'{("recording": ".*?", )?"stamp_ns": \d+, "objects": \[|'
    + f"\ufeff{HEADING.replace(' ', ',')}\r?\n".encode()
)
_BULK = ".jpg", ".png", ".ply", ".npz", ".mp4", ".mcap"
_BAG_METADATA = "metadata.yaml"
_RESERVED = DATABASE, BACKGROUND, EDITS, _BAG_METADATA
_TRUTH = "truth.jsonl"
"""A simulated bag's, which reads like an export."""
_BAG_SUFFIXES = ".mcap", ".db3", ".bag"


def check_file(path: Path, form: str, overwrite: bool) -> None:
    is_beside_data = (path.parent / DATABASE).exists() or (path.parent / _BAG_METADATA).exists()
    is_named_like_bag = _is_named_like_bag(path)
    is_bag_part = is_named_like_bag and (form != "mcap" or (path.parent / _BAG_METADATA).exists())
    if is_bag_part or path.name in _RESERVED or (is_beside_data and path.name == _TRUTH):
        raise OutputError(f"{path} is named like part of an annotation or a bag. Choose another output.")
    if not path.exists() or (path.is_file() and _is_exported_file(path)):
        return
    if not path.is_file():
        raise OutputError(f"{path} exists and is not a file, which {form} writes. Choose another output.")
    if is_named_like_bag or is_beside_data:
        raise OutputError(f"{path} belongs to a bag or an annotation. Choose another output.")
    if not overwrite:
        raise OutputError(f"{path} exists and is not an export. Choose another output, or add --overwrite.")


def check_folder(path: Path, overwrite: bool) -> None:
    if Path.cwd().is_relative_to(path):
        raise OutputError(f"{path} holds the current folder, and cannot be replaced. Name a folder in it.")
    if not path.exists() or (path.is_dir() and not any(path.iterdir())):
        return
    if not ((path / MANIFEST).is_file() and _is_exported_file(path / MANIFEST)):
        raise OutputError(f"{path} exists and is not an export's folder. Choose another output.")
    if _fingerprint(path).encode() in (path / MANIFEST).read_bytes():
        return
    if any(map(_is_data, path.rglob("*"))):
        raise OutputError(f"{path} has an annotation or a bag in it. Choose another output.")
    if not overwrite:
        raise OutputError(
            f"Files in {path} were added or changed since it was exported. Choose another output, or add "
            "--overwrite."
        )


def seal(folder: Path, manifest: dict[str, Any]) -> None:
    """Marks a finished folder."""
    record = {"creator": MARK, "fingerprint": _fingerprint(folder)} | manifest
    (folder / MANIFEST).write_text(json.dumps(record, indent=1, ensure_ascii=False), encoding="utf-8")


def _is_named_like_bag(path: Path) -> bool:
    return Path(path.name.removesuffix(".zstd").removesuffix(".active")).suffix in _BAG_SUFFIXES


def _is_data(path: Path) -> bool:
    is_bag = _is_named_like_bag(path) and path.is_file() and not _is_exported_file(path)
    return is_bag or path.name in (DATABASE, _BAG_METADATA, "recording.yaml")


def _is_exported_file(path: Path) -> bool:
    """An empty file counts, since nothing is lost."""
    with path.open("rb") as file:
        head = file.read(_MARK_WITHIN)
        file.seek(max(path.stat().st_size - _MARK_WITHIN, 0))
        return not head or bool(_BEGINNING.match(head)) or MARK.encode() in head + file.read()


def _fingerprint(folder: Path) -> str:
    """Of the files' paths and sizes, and the content of those that people edit, in any order."""
    total, pending = 0, [folder]
    while pending:
        for entry in os.scandir(pending.pop()):
            if entry.is_dir(follow_symlinks=False):
                pending.append(Path(entry))
            elif (name := entry.path[len(str(folder)) + 1 :]) != MANIFEST:
                text = f"{name} {entry.stat(follow_symlinks=False).st_size}"
                if entry.is_file(follow_symlinks=False) and not name.endswith(_BULK):
                    with Path(entry).open("rb") as file:
                        text += file_digest(file, "sha256").hexdigest()
                total ^= int.from_bytes(sha256(os.fsencode(text)).digest())
    return f"{total:064x}"
