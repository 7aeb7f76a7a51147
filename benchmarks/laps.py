"""Long recordings and annotations, from a short one laid end to end."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from action_annot.annotation.store import DATABASE, INDEX
from action_annot.model.arrays import NS_PER_S
from action_annot.model.cell import Cell
from action_annot.sensors.bag import Bag
from action_annot.sensors.bag_writer import BagWriter
from action_annot.sensors.recording import open_recording
from action_annot.sensors.times import save_times


def long_bag(bag: Path, laps: int, lap_s: int, path: Path) -> Path:
    path.parent.mkdir(exist_ok=True)
    with Bag(bag) as source, BagWriter(path, [], tf=False) as target:
        for lap in range(laps):
            for topic, log_ns, message in source.read(
                source.types.keys() - ({"/tf_static"} if lap else set())
            ):
                if topic != "/tf_static":
                    message.header.stamp.sec += lap * lap_s
                target.write_encoded(log_ns + lap * lap_s * NS_PER_S, {topic: message})
    return path


def long_annotation(folder: Path, laps: int, lap_s: int, bag: Path, path: Path) -> Path:
    """For the `long_bag` of its own. People keep their ids, and objects get new ones in each lap."""
    shutil.copytree(folder, path)
    stamps = {
        "frames": ["stamp_ns"],
        "states": ["stamp_ns"],
        "repairs": ["stamp_ns"],
        "intervals": ["start_ns", "end_ns"],
    }
    with closing(sqlite3.connect(path / DATABASE)) as database, database:
        for table, columns in stamps.items():
            database.execute(f"CREATE TEMP TABLE lap AS SELECT * FROM {table}")
            changes = [f"{column} = {column} + {lap_s * NS_PER_S}" for column in columns]
            changes += ["track_id = track_id + 100 * (class != 'person')"] * (table == "states")
            changes += ["object_id = object_id + 100 * (kind = 'handling')"] * (table == "intervals")
            for _ in range(laps - 1):
                database.execute(f"UPDATE lap SET {', '.join(changes)}")
                database.execute(f"INSERT INTO {table} SELECT * FROM lap")
            database.execute("DROP TABLE lap")
        span = database.execute("SELECT min(stamp_ns), max(stamp_ns) FROM frames").fetchone()
        for key, value in {"bag": str(bag), "span_ns": span}.items():
            database.execute("UPDATE meta SET value = ? WHERE key = ?", (json.dumps(value), key))
    with open_recording(bag, Cell()) as recording:
        save_times(path / INDEX, recording.times)
    return path
