"""Reading the tables of schema.sql."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Literal

import numpy as np

from action_annot.annotation.history import History
from action_annot.annotation.rows import (
    ENTITY_COLUMNS,
    INTERVAL_COLUMNS,
    REPAIR_COLUMNS,
    Row,
    entity_from,
    interval_from,
)
from action_annot.model.interval import Interval, Repair, TrackSpan
from action_annot.model.labels import POSTURE, Label
from action_annot.model.snapshot import Snapshot

Layer = Literal["raw", "final"]


class Tables:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def stamps_ns(self) -> list[int]:
        """Those of all frame sets, in order."""
        return [row[0] for row in self._query("SELECT stamp_ns FROM frames ORDER BY 1")]

    def snapshots(self, layer: Layer = "final") -> Iterator[Snapshot]:
        """One for each frame set, in order. The final ones have the labels of their intervals."""
        rows = self._query(
            f"SELECT frames.stamp_ns, {ENTITY_COLUMNS} FROM frames LEFT JOIN states "
            "ON layer = ? AND states.stamp_ns = frames.stamp_ns ORDER BY frames.stamp_ns, track_id",
            layer,
        )
        intervals = [one for one in self.intervals() if one.kind != POSTURE] if layer == "final" else []
        coming, current = sorted(intervals, key=lambda one: -one.start_ns), list[Interval]()
        for stamp_ns, group in groupby(rows, itemgetter(0)):
            while coming and coming[-1].start_ns <= stamp_ns:
                current.append(coming.pop())
            current, labels = [one for one in current if one.end_ns >= stamp_ns], defaultdict(list)
            for one in current:
                labels[one.track_id].append(Label(one.kind, one.label, other_id=one.object_id))
            entities = tuple(entity_from(row[1:]) for row in group if row[1] is not None)
            yield Snapshot(stamp_ns, entities).with_labels(labels)

    def history(self, layer: Layer, track_id: int, start_ns: int = 0, end_ns: int = 2**63 - 1) -> History:
        rows = self._query(
            f"SELECT stamp_ns, evidence, clothes, {ENTITY_COLUMNS} FROM states INDEXED BY states_by_track "
            "WHERE layer = ? AND track_id = ? AND stamp_ns BETWEEN ? AND ? ORDER BY stamp_ns",
            *(layer, track_id, start_ns, end_ns),
        )
        return History.of((r[0], entity_from(r[3:]), r[1], r[2] and np.frombuffer(r[2], "<f4")) for r in rows)

    def tracks(self) -> list[TrackSpan]:
        rows = self._query(
            "SELECT track_id, class, min(stamp_ns), max(stamp_ns) FROM states "
            "WHERE layer = 'final' GROUP BY track_id"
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

    def _query(self, statement: str, *values: object) -> Iterator[Row]:
        return self._database.execute(statement, values)
