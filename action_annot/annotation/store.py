"""Reading an annotation: one folder for one recording, with SQLite inside."""

import json
import sqlite3
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, Literal, Self

from action_annot.annotation.rows import (
    ENTITY_COLUMNS,
    INTERVAL_COLUMNS,
    REPAIR_COLUMNS,
    Row,
    entity_from,
    interval_from,
)
from action_annot.model.cell import Cell
from action_annot.model.errors import StoreError
from action_annot.model.frames import Rig
from action_annot.model.interval import Interval, Repair, TrackSpan
from action_annot.model.snapshot import Snapshot

FORMAT_VERSION = 1
DATABASE = "annotation.sqlite"
BACKGROUND = "background.npz"
TIMELINE = "timeline.png"

Layer = Literal["raw", "final"]


class Annotation:
    """A context manager. `meta` holds the bag's path, the rig, the settings and the summary."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        if not (folder / DATABASE).is_file():
            inside = sorted(str(path.parent) for path in folder.glob(f"*/{DATABASE}"))
            remedy = (
                f"Did you mean {', '.join(inside)}?" if inside else "Give a folder that `annotate` wrote."
            )
            raise StoreError(f"{folder} is not an annotation. {remedy}")
        self._database = sqlite3.connect(f"{(folder / DATABASE).resolve().as_uri()}?mode=ro", uri=True)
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
    def rig(self) -> Rig:
        return Rig.from_json(self.meta["rig"])

    @property
    def cell(self) -> Cell:
        return Cell.model_validate(self.meta["cell"])

    def stamps_ns(self) -> list[int]:
        """Those of all frame sets, in order."""
        return [row[0] for row in self._query("SELECT stamp_ns FROM frames ORDER BY 1")]

    def snapshots(self, layer: Layer = "final") -> Iterator[Snapshot]:
        """One for each frame set, in order."""
        rows = self._query(
            f"SELECT frames.stamp_ns, {ENTITY_COLUMNS} FROM frames LEFT JOIN states "
            "ON layer = ? AND states.stamp_ns = frames.stamp_ns ORDER BY frames.stamp_ns, track_id",
            layer,
        )
        for stamp_ns, group in groupby(rows, itemgetter(0)):
            yield Snapshot(stamp_ns, tuple(entity_from(row[1:]) for row in group if row[1] is not None))

    def tracks(self) -> list[TrackSpan]:
        rows = self._query(
            "SELECT track_id, class, min(stamp_ns), max(stamp_ns) FROM states "
            "WHERE layer = 'final' GROUP BY track_id"
        )
        return [TrackSpan(*row) for row in rows]

    def intervals(self) -> list[Interval]:
        rows = self._query(f"SELECT {INTERVAL_COLUMNS} FROM intervals ORDER BY track_id, start_ns")
        return list(map(interval_from, rows))

    def repairs(self) -> list[Repair]:
        """What was done to the raw tracks, and what stays doubtful. The most doubtful come first."""
        return [
            Repair(*row)
            for row in self._query(f"SELECT {REPAIR_COLUMNS} FROM repairs ORDER BY doubt DESC, 1")
        ]

    def _read_meta(self) -> dict[str, Any]:
        version = next(self._query("PRAGMA user_version"))[0]
        if version > FORMAT_VERSION:
            raise StoreError(f"{self.folder} was written by a newer action_annot. Upgrade to open it.")
        if not version:
            raise StoreError(f"{self.folder} is from a run that did not finish. Annotate its bag again.")
        return {key: json.loads(value) for key, value in self._query("SELECT key, value FROM meta")}

    def _query(self, statement: str, *values: object) -> Iterator[Row]:
        try:
            yield from self._database.execute(statement, values)
        except sqlite3.DatabaseError as error:
            raise StoreError(f"{self.folder} is damaged ({error}). Annotate its bag again.") from error
