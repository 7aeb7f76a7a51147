"""How repair and labelling grow with a recording's length: one raw result, laid end to end with new ids."""

import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

from common import annotate, heading, row, simulated

from action_annot.actions.repertoire import Repertoire
from action_annot.annotation.labelling import Labeller
from action_annot.annotation.repair import Repairer
from action_annot.annotation.store import DATABASE, Annotation
from action_annot.annotation.writer import Draft
from action_annot.model.cell import Cell

CELL = "--sensors", 4, "--layout", "varied", "--seed", 102
LAP_NS = 12 * 10**9


def repeated(folder: Path, laps: int) -> sqlite3.Connection:
    database = sqlite3.connect(":memory:")
    with closing(sqlite3.connect(folder / DATABASE)) as source:
        source.backup(database)
    database.executescript("DELETE FROM states WHERE layer = 'final'; DELETE FROM intervals;")
    database.execute("CREATE TABLE lap AS SELECT * FROM states")
    for _ in range(laps - 1):
        database.execute("UPDATE lap SET stamp_ns = stamp_ns + ?, track_id = track_id + 100", (LAP_NS,))
        database.execute("INSERT INTO states SELECT * FROM lap")
    database.execute("INSERT OR IGNORE INTO frames SELECT stamp_ns FROM states")
    return database


def main(scratch: Path) -> None:
    empty = simulated("--scene", "empty", *CELL)
    folder = annotate(simulated("--scene", "handover", *CELL), scratch, "--background", empty)[1]
    with Annotation(folder) as annotation:
        rig, repertoire = annotation.rig, Repertoire(Cell())
    heading("Length", "Repair, CPU", "Labelling, CPU")
    for laps in (5, 25, 125):
        draft, started = Draft(scratch, repeated(folder, laps)), process_time()
        for history, intervals in Repairer(draft, rig, repertoire.cell.settings).tracks():
            draft.add_final(history)
            draft.add_intervals(intervals)
        repaired = process_time()
        Labeller(draft, repertoire, tuple).add_all()
        row(
            [
                f"{laps * LAP_NS / 60e9:.0f} min",
                f"{repaired - started:.1f} s",
                f"{process_time() - repaired:.1f} s",
            ]
        )


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
