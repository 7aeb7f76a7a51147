"""Every kind of bag gives the same images, and a cut one gives what is there."""

import json
import re
import shutil
import sqlite3
from contextlib import closing, suppress

import numpy as np
import pytest
from backports import zstd
from mcap.writer import CompressionType, IndexType
from tapes import Reading, in_order, serialised, tape, write, write_folder, write_ros1

from action_annot.model.cell import Cell
from action_annot.model.errors import BagError
from action_annot.sensors.bag import Bag, bag_name, is_recording
from action_annot.sensors.inspection import inspect_recording
from action_annot.sensors.recording import Recording
from action_annot.wire.images import decode_colour, decode_depth

ROWS = in_order(tape(frames=12))


def humble(path, rows, journal="MEMORY"):
    """Humble's tables, which hold no type definitions, as its recorder leaves them when it is killed."""
    (running := path.with_name("running")).mkdir()
    with closing(sqlite3.connect(running / "bag_0.db3")) as database:
        database.executescript(f"""PRAGMA journal_mode = {journal}; PRAGMA wal_autocheckpoint = 200;
            CREATE TABLE topics(id INTEGER PRIMARY KEY, name TEXT, type TEXT, serialization_format TEXT,
                offered_qos_profiles TEXT);
            CREATE TABLE messages(id INTEGER PRIMARY KEY, topic_id INTEGER, timestamp INTEGER, data BLOB);
            CREATE INDEX timestamp_idx ON messages (timestamp ASC); PRAGMA synchronous = OFF""")
        kinds = {row.topic: row.message.__msgtype__ for row in rows}
        database.executemany("INSERT INTO topics VALUES (NULL, ?, ?, 'cdr', '')", kinds.items())
        for row in rows:
            values = list(kinds).index(row.topic) + 1, row.log_ns, serialised(row.message)
            database.execute("INSERT INTO messages VALUES (NULL, ?, ?, ?)", values)
            database.commit()
        return shutil.copytree(running, path)


def split(path, write_one, name):
    """Eleven files, so that their names do not sort as their numbers do. Only the first has /tf_static."""
    path.mkdir()
    for number, part in enumerate(np.array_split(np.arange(len(ROWS)), 11)):
        write_one(path / name.format(number), [ROWS[index] for index in part])
    return path


WRITERS = {
    "mcap": lambda path: write_folder(path, ROWS),
    "sqlite3": lambda path: write_folder(path, ROWS, "sqlite3"),
    "humble": lambda path: humble(path, ROWS),
    "zstd files": lambda path: write_folder(path, ROWS, "sqlite3", "file"),
    "zstd mcap files": lambda path: write_folder(path, ROWS, "mcap", "file"),
    "zstd messages": lambda path: write_folder(path, ROWS, "sqlite3", "message"),
    "zstd chunks": lambda path: write(path, ROWS, compression=CompressionType.ZSTD),
    "lz4 chunks": lambda path: write(path, ROWS, compression=CompressionType.LZ4),
    "no chunks": lambda path: write(path, ROWS, use_chunking=False),
    "no index": lambda path: write(path, ROWS, index_types=IndexType.CHUNK),
    "ros 1": lambda path: write_ros1(path.with_suffix(".bag"), ROWS),
    "ros 1, lz4": lambda path: write_ros1(path.with_suffix(".bag"), ROWS, "lz4"),
}
WHOLE = WRITERS | {
    "split": lambda path: split(path, write, "bag_{}.mcap"),
    "ros 1, split": lambda path: split(path, write_ros1, "cell_2024-05-01-10-00-{0:02}_{0}.bag"),
    "ros 1, bz2": lambda path: write_ros1(path.with_suffix(".bag"), ROWS, "bz2"),
    "write-ahead log": lambda path: humble(path, ROWS, "WAL"),
}


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    return Reading(write(tmp_path_factory.mktemp("reference") / "bag", ROWS))


@pytest.mark.parametrize("kind", WHOLE)
def test_every_kind_of_bag_gives_the_same_images_and_poses(tmp_path, reference, kind):
    path = WHOLE[kind](tmp_path / "bag")
    reading = Reading(path)
    assert (is_recording(path), bag_name(path)) == (True, "bag")
    assert (reading.images, reading.seconds) == (reference.images, reference.seconds)
    assert reading.sensors[1].view.pose == pytest.approx(reference.sensors[1].view.pose)


@pytest.mark.parametrize("kind", WRITERS)
def test_a_killed_recorders_bag_gives_what_is_there_and_says_how_much(tmp_path, reference, kind):
    file = path = WRITERS[kind](tmp_path / "bag")
    if path.is_dir():
        (path / "metadata.yaml").unlink(missing_ok=True)
        (file,) = path.iterdir()
    file.write_bytes(left := file.read_bytes()[: file.stat().st_size * 7 // 10])
    reading = Reading(path)
    whole = len(reading.images) - 1
    assert whole >= 6
    assert reading.images[:whole] == reference.images[:whole]
    assert f"{file.name} was cut off" in reading.notes
    seconds = float(re.search(r"messages over (\S+) s", reading.notes)[1])
    assert seconds == pytest.approx(reading.seconds[-1], abs=0.15)
    assert file.read_bytes() == left


def test_the_open_chunk_of_a_killed_ros_1_recorder_is_read(tmp_path, reference):
    data = bytearray(write_ros1(tmp_path / "whole.bag", ROWS).read_bytes())
    last = data.rindex(b"compression=none")
    size_at = data.index(b"size=", last - 30) + len(b"size=")
    length_at = max(size_at + 4, last + len(b"compression=none"))
    length_at += 8 * (data[length_at + 4 : length_at + 7] == b"op=")
    end = length_at + 4 + int.from_bytes(data[length_at : length_at + 4], "little")
    data[size_at : size_at + 4] = data[length_at : length_at + 4] = bytes(4)
    (active := tmp_path / "take.bag.active").write_bytes(data[:end])
    assert (Reading(active).images, bag_name(active)) == (reference.images, "take")


def test_a_long_sqlite_file_is_read_even_if_its_tree_is_lost_with_its_tail(tmp_path):
    (info, *_) = (row for row in ROWS if row.topic.endswith("camera_info"))
    (file,) = write_folder(tmp_path / "bag", [info._replace(log_ns=n) for n in range(7000)], "sqlite3").glob(
        "*.db3"
    )
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    with Bag(file) as bag:
        logs_ns = [logged.log_ns for logged in bag.read([info.topic])]
    assert logs_ns[:3000] == list(range(3000))


def test_an_empty_last_file_a_missing_file_and_a_packed_twin_cost_nothing_else(tmp_path, reference):
    path = write_folder(tmp_path / "bag", ROWS)
    (file,) = path.glob("*.mcap")
    file.with_suffix(".mcap.zstd").write_bytes(zstd.compress(file.read_bytes()))
    (path / "empty.mcap").touch()
    listed = {"rosbag2_bagfile_information": {"relative_file_paths": [file.name, "empty.mcap", "gone.mcap"]}}
    (path / "metadata.yaml").write_text(json.dumps(listed))
    reading = Reading(path)
    assert reading.images == reference.images
    assert "empty.mcap was cut off and gone.mcap cannot be found" in reading.notes


@pytest.mark.parametrize("kind", ["sqlite3", "zstd chunks", "no chunks", "ros 1"])
def test_a_bag_that_is_damaged_anywhere_is_read_or_refused_with_a_message(tmp_path, kind):
    path = WRITERS[kind](tmp_path / "bag")
    (file,) = path.glob("*.db3") if path.is_dir() else [path]
    whole, rng, outcomes = np.fromfile(file, np.uint8), np.random.default_rng(0), []
    for trial in range(8):
        data = whole[: rng.integers(len(whole))].copy() if trial % 2 else whole.copy()
        # Headers and indexes lie at the two ends.
        places = rng.integers(-min(len(data), 3000), min(len(data), 9000), 6)
        data[places] = rng.integers(256, size=len(places))
        data.tofile(file)
        with suppress(BagError), Bag(file) as bag:
            outcomes.append(inspect_recording(Recording(bag, Cell())))
    assert any(report.sensors for report in outcomes)


def test_inspect_reads_every_bag_that_other_tools_wrote(command, shared_data):
    folder = shared_data / "foreign_bags"
    paths = [*(folder / "rosbag2").iterdir(), *(folder / "spot_ros1").iterdir()]
    assert len(paths) == 11
    for path in paths:
        outcome = command("inspect", path)
        assert (outcome.code, "has no usable depth images" in outcome.out) == (0, True)
    assert "raw.bag. Give one of those" in command("inspect", folder / "spot_ros1").err
    counts = [
        sum(json.loads(command("inspect", folder / "rosbag2" / name, "--json").out)["topics"].values())
        for name in ("split_mcap", "split_sqlite3")
    ]
    assert counts == [6074, 6074]
    report = json.loads(command("inspect", folder / "realsense_viewer.bag", "--json").out)
    (sensor,) = report["sensors"]
    assert (sensor["name"], sensor["depth"]["count"], sensor["color"]["count"]) == ("device_0", 2, 1)
    assert report["problem"] is None


def test_a_robots_images_decode_alike_from_their_raw_and_lossless_forms(shared_data):
    images = {}
    for path in (shared_data / "foreign_bags" / "spot_ros1").iterdir():
        with Bag(path) as bag:
            images |= {topic: message for topic, _, message in bag.read(bag.types)}
    raw = decode_depth(images["/spot/depth/frontleft/image"])
    assert (raw.shape, raw.any()) == ((240, 424), True)
    for transport in ("compressed", "compressedDepth"):
        for one_of_many in (False, True):
            message = images[f"/spot/depth/frontleft/image/{transport}"]
            assert (decode_depth(message, one_of_many=one_of_many) == raw).all()
    for camera in ("hand_mono", "frontleft", "hand_color"):
        pair = (decode_colour(images[f"/spot/camera/{camera}/image{end}"]) for end in ("", "/compressed"))
        assert np.abs(np.subtract(*pair, dtype=int)).mean() < 6  # JPEG loses the noise.
