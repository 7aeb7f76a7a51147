"""Writing a new annotation. It gets its name only once it is complete."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import astuple
from importlib.resources import files
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np

from action_annot.annotation.history import History, State
from action_annot.annotation.meetings import TrackPath
from action_annot.annotation.rows import (
    ENTITY_COLUMNS,
    INTERVAL_COLUMNS,
    REPAIR_COLUMNS,
    Row,
    entity_row,
    interval_row,
)
from action_annot.annotation.store import DATABASE, FORMAT_VERSION, is_annotation
from action_annot.annotation.tables import Layer, Tables
from action_annot.model.errors import OutputError
from action_annot.model.interval import Interval, Repair
from action_annot.model.snapshot import PERSON, Snapshot
from action_annot.model.staging import staged
from action_annot.model.tracks import Poses, Tracks, snapshot_of


class Draft(Tables):
    """An annotation in the making. Other files that belong to it go into `folder`."""

    def __init__(self, folder: Path, database: sqlite3.Connection) -> None:
        self.folder = folder
        super().__init__(database)

    def set_meta(self, **values: Any) -> None:
        pairs = [(key, json.dumps(value)) for key, value in values.items()]
        self._database.executemany("INSERT OR REPLACE INTO meta VALUES (?, ?)", pairs)
        self._database.commit()

    def add_results(self, tracks: Tracks, poses: Poses, postures: Mapping[int, str]) -> None:
        self.add_raw(snapshot_of(tracks, poses, postures), poses)

    def add_raw(self, snapshot: Snapshot, poses: Poses) -> None:
        self._database.execute("INSERT INTO frames VALUES (?)", (snapshot.stamp_ns,))
        seen = {pose.track_id: (pose.evidence, pose.clothes) for pose in poses.poses}
        self._add_states(
            "raw", ((snapshot.stamp_ns, e, *seen.get(e.id, (0, None))) for e in snapshot.entities)
        )

    def copy_raw(self, folder: Path) -> None:
        """Takes the frame sets and the raw layer of another annotation."""
        self._database.execute("ATTACH ? AS other", (str((folder / DATABASE).resolve()),))
        columns = f"layer, stamp_ns, evidence, clothes, {ENTITY_COLUMNS}"
        self._database.executescript(
            "BEGIN; INSERT INTO frames (stamp_ns) SELECT stamp_ns FROM other.frames; "
            f"INSERT INTO states ({columns}) SELECT {columns} FROM other.states WHERE layer = 'raw'; "
            "COMMIT; DETACH other;"
        )

    def raw_ids(self) -> list[int]:
        rows = self._database.execute("SELECT DISTINCT track_id FROM states WHERE layer = 'raw' ORDER BY 1")
        return [row[0] for row in rows]

    def raw_paths_of_people(self) -> Iterator[TrackPath]:
        rows = self._database.execute(
            "SELECT track_id, stamp_ns, x, y, z FROM states WHERE layer = 'raw' AND class = ? ORDER BY 1, 2",
            (PERSON,),
        )
        for track_id, group in groupby(rows, itemgetter(0)):
            _, stamps_ns, *center = zip(*group, strict=True)
            yield TrackPath(track_id, np.array(stamps_ns), np.transpose(center))

    def add_final(self, history: History) -> None:
        self._add_states("final", history.states())

    def add_intervals(self, intervals: Iterable[Interval]) -> None:
        self._insert("intervals", INTERVAL_COLUMNS, map(interval_row, intervals))

    def add_repairs(self, repairs: Iterable[Repair]) -> None:
        self._insert("repairs", REPAIR_COLUMNS, map(astuple, repairs))

    def _add_states(self, layer: Layer, states: Iterable[State]) -> None:
        rows = (
            (
                layer,
                stamp_ns,
                evidence,
                None if worn is None else worn.astype("<f4").tobytes(),
                *entity_row(entity),
            )
            for stamp_ns, entity, evidence, worn in states
        )
        self._insert("states", f"layer, stamp_ns, evidence, clothes, {ENTITY_COLUMNS}", rows)

    def _insert(self, table: str, columns: str, rows: Iterable[Row]) -> None:
        marks = ", ".join("?" for _ in columns.split(","))
        self._database.executemany(f"INSERT INTO {table} ({columns}) VALUES ({marks})", rows)


def check_free(folder: Path, overwrite: bool) -> None:
    """Only an annotation is ever replaced, and only when asked."""
    if is_annotation(folder) and not overwrite:
        raise OutputError(f"{folder} holds an annotation already. Choose another -o, or add --overwrite.")
    if not is_annotation(folder) and os.path.lexists(folder):
        raise OutputError(f"{folder} exists and is not an annotation. Choose another -o.")


@contextmanager
def new_annotation(folder: Path, *, overwrite: bool = False, scratch: Path | None = None) -> Iterator[Draft]:
    """Of an existing annotation, only the files written anew are replaced. The manual edits never move."""
    check_free(folder, overwrite)
    with staged(folder, last=DATABASE, scratch=scratch) as draft:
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
