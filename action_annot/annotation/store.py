"""Reading an annotation: one folder for one recording, with SQLite inside."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from action_annot.annotation.course import Course
from action_annot.annotation.edit_log import Log, read_log
from action_annot.annotation.history import History, State
from action_annot.annotation.replay import Loss, replay
from action_annot.annotation.revision import Revision
from action_annot.annotation.rows import Row
from action_annot.annotation.tables import LAST_NS, Layer, Tables
from action_annot.model.cell import Cell
from action_annot.model.errors import StoreError
from action_annot.model.frames import Rig
from action_annot.model.interval import Interval, TrackSpan
from action_annot.model.series import equal_runs
from action_annot.model.snapshot import Snapshot

FORMAT_VERSION = 1
DATABASE = "annotation.sqlite"
BACKGROUND = "background.npz"
TIMELINE = "timeline.png"
INDEX = "index.npz"


class _Stored(Tables):
    def __init__(self, database: sqlite3.Connection, folder: Path) -> None:
        super().__init__(database)
        self.folder = folder

    def _query(self, statement: str, *values: object) -> Iterator[Row]:
        try:
            # `yield from` would close an abandoned cursor, which fails once the database is closed.
            for row in super()._query(statement, *values):  # noqa: UP028
                yield row
        except sqlite3.DatabaseError as error:
            raise StoreError(f"{self.folder} is damaged ({error}). Annotate its bag again.") from error


class Annotation(_Stored):
    """A context manager. Its final layer includes the manual edits.

    `meta` holds the bag's path, the rig, the settings and the summary.
    """

    def __init__(self, folder: Path) -> None:
        if not is_annotation(folder):
            inside = sorted(str(path.parent) for path in folder.glob(f"*/{DATABASE}"))
            remedy = (
                f"Did you mean {', '.join(inside)}?" if inside else "Give a folder that `annotate` wrote."
            )
            raise StoreError(f"{folder} is not an annotation. {remedy}")
        try:
            database = sqlite3.connect(f"{(folder / DATABASE).resolve().as_uri()}?mode=ro", uri=True)
        except sqlite3.OperationalError as error:
            raise StoreError(f"Cannot read {folder / DATABASE}. Check its permissions.") from error
        super().__init__(database, folder)
        try:
            self.meta = self._read_meta()
        except StoreError:
            self._database.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    @property
    def bag(self) -> Path | None:
        """Where it was annotated, or else where a person last found it. None for a live run."""
        path = Path(self.meta["bag"]) if self.meta["bag"] else None
        return (self.log.bag or path) if path and not path.exists() else path

    @cached_property
    def rig(self) -> Rig:
        return Rig.from_json(self.meta["rig"])

    @property
    def cell(self) -> Cell:
        return Cell.model_validate(self.meta["cell"])

    @property
    def automatic(self) -> Tables:
        """The result without the edits."""
        return _Stored(self._database, self.folder)

    @cached_property
    def log(self) -> Log:
        return read_log(self.folder)

    @property
    def revision(self) -> Revision:
        return self._replayed[0]

    @property
    def losses(self) -> list[Loss]:
        """The edits of an earlier run that do not fit this one."""
        return self._replayed[1] if self.log.done else []

    def tracks(self, layer: Layer = "final") -> list[TrackSpan]:
        if layer == "raw" or not self.log.done:
            return super().tracks(layer)
        return sorted(self.revision.tracks.values(), key=lambda track: track.track_id)

    def intervals(self, kind: str | None = None) -> list[Interval]:
        if not self.log.done:
            return super().intervals(kind)
        found = (one for own in self.revision.intervals.values() for one in own.values())
        return sorted(
            (one for one in found if kind in (None, one.kind)), key=lambda one: (one.track_id, one.start_ns)
        )

    def course(self, track_id: int, layer: Layer = "final") -> Course:
        return self.revision.course(track_id) if layer == "final" else super().course(track_id, layer)

    def history(self, layer: Layer, track_id: int, start_ns: int = 0, end_ns: int = LAST_NS) -> History:
        if not len(self.course(track_id, layer).between(start_ns, end_ns).stamps_ns):
            raise StoreError(f"There is no track {track_id} in {self.folder}, or not at that time.")
        return super().history(layer, track_id, start_ns, end_ns)

    def _intervals_between(self, start_ns: int, end_ns: int) -> Iterable[Interval]:
        if not self.log.done:
            return super()._intervals_between(start_ns, end_ns)
        found = (one for own in self.revision.intervals.values() for one in own.values())
        return (one for one in found if one.start_ns <= end_ns and one.end_ns >= start_ns)

    def _bare_snapshots(self, layer: Layer, start_ns: int, end_ns: int) -> Iterator[Snapshot]:
        for snapshot in super()._bare_snapshots(layer, start_ns, end_ns):
            if layer == "final" and self.log.done:
                entities = filter(
                    None, (self.revision.revised(snapshot.stamp_ns, e) for e in snapshot.entities)
                )
                snapshot = Snapshot(snapshot.stamp_ns, tuple(sorted(entities, key=lambda entity: entity.id)))
            yield snapshot

    def _states(self, layer: Layer, track_id: int, start_ns: int, end_ns: int) -> Iterator[State]:
        if layer == "raw" or not self.log.done:
            yield from super()._states(layer, track_id, start_ns, end_ns)
            return
        course = self.revision.course(track_id).between(start_ns, end_ns)
        for run in equal_runs(course.origins):
            ends_ns = course.stamps_ns[run][[0, -1]].tolist()
            for stamp_ns, automatic, *seen in super()._states(
                layer, int(course.origins[run.start]), *ends_ns
            ):
                if (entity := self.revision.revised(stamp_ns, automatic)) and entity.id == track_id:
                    yield stamp_ns, entity, *seen  # type: ignore[misc]

    @cached_property
    def _replayed(self) -> tuple[Revision, list[Loss]]:
        revision = Revision(self.automatic, self.rig)
        return revision, replay(revision, self.log.done)

    def _read_meta(self) -> dict[str, Any]:
        version = next(self._query("PRAGMA user_version"))[0]
        if version > FORMAT_VERSION:
            raise StoreError(f"{self.folder} was written by a newer action_annot. Upgrade to open it.")
        if not version:
            raise StoreError(f"{self.folder} is from a run that did not finish. Annotate its bag again.")
        return {key: json.loads(value) for key, value in self._query("SELECT key, value FROM meta")}


def is_annotation(path: Path) -> bool:
    return os.path.isfile(path / DATABASE)  # noqa: PTH113  # Path.is_file raises where it may not look.


def annotations_under(path: Path) -> list[Path]:
    """The path if it is an annotation, or else those in it at any depth, hidden folders aside."""
    found = []
    for name, inner, files in os.walk(path, followlinks=True):
        folder = Path(name)
        is_loop = folder != path and folder.parent.resolve().is_relative_to(folder.resolve())
        found += [folder] * (DATABASE in files)
        inner[:] = [] if is_loop or DATABASE in files else [one for one in inner if not one.startswith(".")]
    return sorted(found)
