"""The file of manual edits: a line of JSON for each, only ever appended to."""

import fcntl
import json
import os
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pydantic import Field, ValidationError

from action_annot.annotation.edits import Edit, Stored
from action_annot.model.errors import StoreError

FORMAT_VERSION = 1
EDITS = "edits.jsonl"


class Entry(Stored):
    """A new `edit`, a `move` among the earlier ones, or the place that the `bag` has gone to."""

    version: int = FORMAT_VERSION
    time: datetime = Field(default_factory=lambda: datetime.now(UTC))
    edit: Edit | None = None
    move: Literal["undo", "redo"] | None = None
    bag: Path | None = None


@dataclass
class Log:
    """What the entries add up to. The last of `undone` is the next to redo."""

    done: list[Edit] = field(default_factory=list)
    undone: list[Edit] = field(default_factory=list)
    bag: Path | None = None

    def take(self, entry: Entry) -> None:
        self.bag = entry.bag or self.bag
        if entry.edit:
            self.done.append(entry.edit)
            self.undone.clear()
        elif entry.move:
            source, target = (self.done, self.undone) if entry.move == "undo" else (self.undone, self.done)
            target += [source.pop()] if source else []


def read_log(folder: Path) -> Log:
    path, log = folder / EDITS, Log()
    try:
        text = _whole(path.read_bytes())
    except FileNotFoundError:
        return log
    except OSError as error:
        raise StoreError(f"Cannot read {path}: {error.strerror}.") from error
    for number, line in enumerate(text.splitlines(), 1):
        if line.strip():
            try:
                record = json.loads(line)
                if record["version"] > FORMAT_VERSION:
                    raise StoreError(f"{path} was written by a newer action_annot. Upgrade to open it.")
                log.take(Entry.model_validate(record))
            except (ValidationError, ValueError, KeyError, TypeError) as error:
                raise StoreError(f"{path}, line {number} is damaged. Mend or remove that line.") from error
    return log


class LogWriter:
    """There is one at a time for an annotation. The system frees it if its process dies."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / EDITS
        try:
            self._file = self._path.open("a+b", buffering=0)
        except OSError as error:
            raise StoreError(f"Cannot write {self._path}: {error.strerror}.") from error
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            self._file.close()
            raise StoreError(f"{folder} is being edited elsewhere. Close that to edit it here.") from error
        self._file.seek(0)
        whole = _whole(self._file.readall())
        self._size, self._lead = len(whole), b"\n" * bool(whole and not whole.endswith(b"\n"))

    def append(self, entry: Entry) -> None:
        """On return, it is on the disk."""
        line = rest = self._lead + entry.model_dump_json().encode() + b"\n"
        try:
            if not os.path.samestat(self._path.stat(), os.fstat(self._file.fileno())):
                raise FileNotFoundError(0, "it has been replaced")
            self._file.truncate(self._size)
            while rest:
                rest = rest[self._file.write(rest) :]
            os.fsync(self._file.fileno())
        except OSError as error:
            with suppress(OSError):
                self._file.truncate(self._size)
            raise StoreError(
                f"Cannot write {self._path}: {error.strerror}. The edit was not made."
            ) from error
        self._size, self._lead = self._size + len(line), b""

    def close(self) -> None:
        self._file.close()


def _whole(text: bytes) -> bytes:
    """Without a last line that was cut short, which was never confirmed."""
    last = text.rpartition(b"\n")[2]
    try:
        json.loads(last)
    except ValueError:
        return text.removesuffix(last)
    return text
