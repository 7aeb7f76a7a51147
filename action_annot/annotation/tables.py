"""Reading the tables of schema.sql."""

import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from typing import Literal

import numpy as np

from action_annot.annotation.course import Course
from action_annot.annotation.history import History, State
from action_annot.annotation.rows import (
    ENTITY_COLUMNS,
    INTERVAL_COLUMNS,
    REPAIR_COLUMNS,
    Row,
    entity_from,
    interval_from,
)
from action_annot.annotation.sweep import Sweep
from action_annot.model.interval import Interval, Repair, TrackSpan
from action_annot.model.labels import POSTURE, Label
from action_annot.model.snapshot import Entity, Snapshot

Layer = Literal["raw", "final"]
LAST_NS = 2**63 - 1


class Tables:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def stamps_ns(self) -> list[int]:
        """Those of all frame sets, in order."""
        return [row[0] for row in self._query("SELECT stamp_ns FROM frames ORDER BY 1")]

    def snapshots(
        self, layer: Layer = "final", start_ns: int = 0, end_ns: int = LAST_NS
    ) -> Iterator[Snapshot]:
        """One for each frame set, in order. The final ones have the labels of their intervals."""
        bare = self._bare_snapshots(layer, start_ns, end_ns)
        return _labelled(bare, self._intervals_between(start_ns, end_ns) if layer == "final" else ())

    def snapshot(self, stamp_ns: int, layer: Layer = "final") -> Snapshot:
        """That of one of `stamps_ns`."""
        return next(self.snapshots(layer, stamp_ns, stamp_ns))

    def entities(self, stamp_ns: int) -> list[Entity]:
        """The final ones of a frame set, without labels."""
        rows = self._query(
            f"SELECT {ENTITY_COLUMNS} FROM states WHERE layer = 'final' AND stamp_ns = ?", stamp_ns
        )
        return list(map(entity_from, rows))

    def course(self, track_id: int, layer: Layer = "final") -> Course:
        rows = list(
            self._query(
                "SELECT stamp_ns, x, y, z FROM states INDEXED BY states_by_track "
                "WHERE layer = ? AND track_id = ? ORDER BY 1",
                layer,
                track_id,
            )
        )
        stamps_ns = np.array([row[0] for row in rows], np.int64)
        centers = np.array(rows, float).reshape(-1, 4)[:, 1:]
        return Course(stamps_ns, centers, np.full(len(rows), track_id))

    def history(self, layer: Layer, track_id: int, start_ns: int = 0, end_ns: int = LAST_NS) -> History:
        return History.of(self._states(layer, track_id, start_ns, end_ns))

    def tracks(self, layer: Layer = "final") -> list[TrackSpan]:
        """The class of a raw track is its last."""
        rows = self._query(
            "SELECT track_id, class, first_ns, last_ns FROM (SELECT track_id AS id, "
            "min(stamp_ns) AS first_ns, max(stamp_ns) AS last_ns FROM states INDEXED BY states_by_track "
            "WHERE layer = ? GROUP BY 1) CROSS JOIN states "
            "ON layer = ? AND stamp_ns = last_ns AND track_id = id ORDER BY 1",
            *(layer, layer),
        )
        return [TrackSpan(*row) for row in rows]

    def intervals(self, kind: str | None = None) -> list[Interval]:
        rows = self._query(
            f"SELECT {INTERVAL_COLUMNS} FROM intervals WHERE kind = coalesce(?, kind) "
            "ORDER BY track_id, start_ns",
            kind,
        )
        return list(map(interval_from, rows))

    def repairs(self) -> list[Repair]:
        """What was done to the raw tracks, and what stays doubtful. The most doubtful come first."""
        return [
            Repair(*row)
            for row in self._query(f"SELECT {REPAIR_COLUMNS} FROM repairs ORDER BY doubt DESC, 1")
        ]

    def _intervals_between(self, start_ns: int, end_ns: int) -> Iterable[Interval]:
        statement = f"SELECT {INTERVAL_COLUMNS} FROM intervals WHERE start_ns <= ? AND end_ns >= ?"
        return map(interval_from, self._query(statement, end_ns, start_ns))

    def _bare_snapshots(self, layer: Layer, start_ns: int, end_ns: int) -> Iterator[Snapshot]:
        rows = self._query(
            f"SELECT frames.stamp_ns, {ENTITY_COLUMNS} FROM frames LEFT JOIN states ON layer = ? AND "
            "states.stamp_ns = frames.stamp_ns WHERE frames.stamp_ns BETWEEN ? AND ? ORDER BY 1, track_id",
            *(layer, start_ns, end_ns),
        )
        for stamp_ns, group in groupby(rows, itemgetter(0)):
            yield Snapshot(stamp_ns, tuple(entity_from(row[1:]) for row in group if row[1] is not None))

    def _states(self, layer: Layer, track_id: int, start_ns: int, end_ns: int) -> Iterator[State]:
        rows = self._query(
            f"SELECT stamp_ns, evidence, clothes, {ENTITY_COLUMNS} FROM states INDEXED BY states_by_track "
            "WHERE layer = ? AND track_id = ? AND stamp_ns BETWEEN ? AND ? ORDER BY stamp_ns",
            *(layer, track_id, start_ns, end_ns),
        )
        return ((r[0], entity_from(r[3:]), r[1], r[2] and np.frombuffer(r[2], "<f4")) for r in rows)

    def _query(self, statement: str, *values: object) -> Iterator[Row]:
        return self._database.execute(statement, values)


def _labelled(snapshots: Iterable[Snapshot], intervals: Iterable[Interval]) -> Iterator[Snapshot]:
    """Gives the entities the postures and labels of their intervals."""
    sweep = Sweep(sorted(intervals, key=lambda one: (one.kind, one.label)))
    for snapshot in snapshots:
        entities = {entity.id: entity for entity in snapshot.entities}
        for one in sweep.at(snapshot.stamp_ns):
            if not (entity := entities.get(one.track_id)):
                continue
            if one.kind != POSTURE:
                label = Label(one.kind, one.label, other_id=one.object_id, source=one.source)
                entities[entity.id] = replace(entity, labels=(*entity.labels, label))
            elif (entity.posture, entity.posture_source) != (one.label, one.source):
                entities[entity.id] = replace(entity, posture=one.label, posture_source=one.source)
        yield Snapshot(snapshot.stamp_ns, tuple(entities.values()))
