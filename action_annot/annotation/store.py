"""Reading an annotation: one folder for one recording, with SQLite inside."""

import json
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

from action_annot.annotation.rows import Row
from action_annot.annotation.tables import Tables
from action_annot.model.cell import Cell
from action_annot.model.errors import StoreError
from action_annot.model.frames import Rig

FORMAT_VERSION = 1
DATABASE = "annotation.sqlite"
BACKGROUND = "background.npz"
TIMELINE = "timeline.png"
INDEX = "index.npz"


class Annotation(Tables):
    """A context manager. `meta` holds the bag's path, the rig, the settings and the summary."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        if not (folder / DATABASE).is_file():
            inside = sorted(str(path.parent) for path in folder.glob(f"*/{DATABASE}"))
            remedy = (
                f"Did you mean {', '.join(inside)}?" if inside else "Give a folder that `annotate` wrote."
            )
            raise StoreError(f"{folder} is not an annotation. {remedy}")
        super().__init__(sqlite3.connect(f"{(folder / DATABASE).resolve().as_uri()}?mode=ro", uri=True))
        try:
            self.meta = self._read_meta()
        except StoreError:
            self._database.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._database.close()

    @property
    def bag(self) -> Path | None:
        """None for a live run."""
        return Path(self.meta["bag"]) if self.meta["bag"] else None

    @property
    def rig(self) -> Rig:
        return Rig.from_json(self.meta["rig"])

    @property
    def cell(self) -> Cell:
        return Cell.model_validate(self.meta["cell"])

    def _read_meta(self) -> dict[str, Any]:
        version = next(self._query("PRAGMA user_version"))[0]
        if version > FORMAT_VERSION:
            raise StoreError(f"{self.folder} was written by a newer action_annot. Upgrade to open it.")
        if not version:
            raise StoreError(f"{self.folder} is from a run that did not finish. Annotate its bag again.")
        return {key: json.loads(value) for key, value in self._query("SELECT key, value FROM meta")}

    def _query(self, statement: str, *values: object) -> Iterator[Row]:
        try:
            yield from super()._query(statement, *values)
        except sqlite3.DatabaseError as error:
            raise StoreError(f"{self.folder} is damaged ({error}). Annotate its bag again.") from error
