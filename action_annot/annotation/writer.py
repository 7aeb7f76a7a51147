"""Writing a new annotation. It gets its name only once it is complete."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from importlib.resources import files
from pathlib import Path
from typing import Any

from action_annot.annotation.history import History
from action_annot.annotation.rows import (
    ENTITY_COLUMNS,
    INTERVAL_COLUMNS,
    entity_from,
    entity_row,
    interval_row,
)
from action_annot.annotation.store import DATABASE, FORMAT_VERSION, Layer
from action_annot.model.errors import OutputError
from action_annot.model.interval import Interval
from action_annot.model.snapshot import Entity, Snapshot
from action_annot.model.staging import staged
from action_annot.model.tracks import Poses, Tracks, snapshot_of


class Draft:
    """An annotation in the making. Other files that belong to it go into `folder`."""

    def __init__(self, folder: Path, database: sqlite3.Connection) -> None:
        self.folder = folder
        self._database = database

    def set_meta(self, **values: Any) -> None:
        pairs = [(key, json.dumps(value)) for key, value in values.items()]
        self._database.executemany("INSERT OR REPLACE INTO meta VALUES (?, ?)", pairs)
        self._database.commit()

    def add_results(self, tracks: Tracks, poses: Poses, postures: Mapping[int, str]) -> None:
        self.add_raw(
            snapshot_of(tracks, poses, postures), {pose.track_id: pose.evidence for pose in poses.poses}
        )

    def add_raw(self, snapshot: Snapshot, evidence: Mapping[int, float]) -> None:
        self._database.execute("INSERT INTO frames VALUES (?)", (snapshot.stamp_ns,))
        self._add_states("raw", ((snapshot.stamp_ns, e, evidence.get(e.id, 0)) for e in snapshot.entities))

    def raw_histories(self) -> Iterator[History]:
        """One track at a time."""
        for (track_id,) in self._database.execute("SELECT DISTINCT track_id FROM states").fetchall():
            rows = self._database.execute(
                f"SELECT stamp_ns, evidence, {ENTITY_COLUMNS} FROM states INDEXED BY states_by_track "
                "WHERE layer = 'raw' AND track_id = ? ORDER BY stamp_ns",
                (track_id,),
            )
            yield History.of((row[0], entity_from(row[2:]), row[1]) for row in rows)

    def add_final(self, history: History, intervals: Iterable[Interval]) -> None:
        self._add_states("final", history.states())
        statement = f"INSERT INTO intervals ({INTERVAL_COLUMNS}) VALUES ({', '.join('?' * 9)})"
        self._database.executemany(statement, map(interval_row, intervals))

    def _add_states(self, layer: Layer, states: Iterable[tuple[int, Entity, float]]) -> None:
        self._database.executemany(
            f"INSERT INTO states (layer, stamp_ns, evidence, {ENTITY_COLUMNS}) VALUES ({','.join('?' * 14)})",
            ((layer, stamp_ns, evidence, *entity_row(entity)) for stamp_ns, entity, evidence in states),
        )


def check_free(folder: Path, overwrite: bool) -> None:
    """Only an annotation is ever replaced, and only when asked."""
    is_annotation = (folder / DATABASE).is_file()
    if is_annotation and not overwrite:
        raise OutputError(f"{folder} holds an annotation already. Choose another -o, or add --overwrite.")
    if not is_annotation and os.path.lexists(folder):
        raise OutputError(f"{folder} exists and is not an annotation. Choose another -o.")


@contextmanager
def new_annotation(folder: Path, *, overwrite: bool = False) -> Iterator[Draft]:
    check_free(folder, overwrite)
    with staged(folder, replace_folder=overwrite) as draft:
        draft.mkdir()
        try:
            with closing(sqlite3.connect(draft / DATABASE)) as database:
                schema = files(__package__).joinpath("schema.sql").read_text(encoding="utf-8")
                database.executescript(f"BEGIN; {schema} COMMIT;")
                yield Draft(draft, database)
                database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")  # It marks the end.
                database.commit()
        except sqlite3.OperationalError as error:
            raise OutputError(f"Cannot write {folder}: {error}. Choose another output.") from error
        check_free(folder, overwrite)
