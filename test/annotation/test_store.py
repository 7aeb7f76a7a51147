import sqlite3
from contextlib import closing

import numpy as np
import pytest
from scenery import STANDING

from action_annot.annotation.store import DATABASE, Annotation
from action_annot.annotation.writer import new_annotation
from action_annot.model.errors import OutputError, StoreError
from action_annot.model.skeleton import Skeleton
from action_annot.model.snapshot import Entity, Snapshot
from action_annot.model.tracks import Poses

JOINTS = np.where(np.arange(15)[:, None] < 13, STANDING, np.nan)
PERSON = Entity(
    7, "person", np.ones(3), np.ones(3), {"a'; b": (1, 2, 3, 4)}, Skeleton(JOINTS, np.ones(15)), "lying"
)
SNAPSHOTS = [Snapshot(10, ()), Snapshot(20, (PERSON,))]


def write(folder, mark="first", **options):
    with new_annotation(folder, **options) as draft:
        draft.set_meta(mark=mark)
        for snapshot in SNAPSHOTS:
            draft.add_raw(snapshot, Poses(snapshot.stamp_ns, ()))
    return folder


def mark_of(folder):
    with Annotation(folder) as annotation:
        return annotation.meta["mark"]


def test_frame_sets_come_back_also_the_empty_ones(tmp_path):
    with Annotation(write(tmp_path / "odd ?#% näme")) as annotation:
        assert [s.to_json() for s in annotation.snapshots("raw")] == [s.to_json() for s in SNAPSHOTS]


def test_an_annotation_is_replaced_only_when_asked(tmp_path):
    folder = write(tmp_path / "a")
    with pytest.raises(OutputError, match="add --overwrite"):
        write(folder, "second")
    assert mark_of(folder) == "first"
    assert mark_of(write(folder, "third", overwrite=True)) == "third"
    assert list(tmp_path.iterdir()) == [folder]


def test_another_folder_is_never_replaced(tmp_path):
    with pytest.raises(OutputError, match="is not an annotation"):
        write(tmp_path, overwrite=True)


def test_a_failed_run_leaves_the_old_annotation(tmp_path):
    folder = write(tmp_path / "a")
    with pytest.raises(KeyboardInterrupt), new_annotation(folder, overwrite=True):
        raise KeyboardInterrupt
    assert (list(tmp_path.iterdir()), mark_of(folder)) == ([folder], "first")


def test_a_newer_format_is_refused(tmp_path):
    with closing(sqlite3.connect(write(tmp_path / "a") / DATABASE)) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(StoreError, match="newer action_annot"):
        Annotation(tmp_path / "a")


def test_a_damaged_database_is_named(tmp_path):
    (tmp_path / DATABASE).write_text("This is no database, however long it goes on. " * 9)
    with pytest.raises(StoreError, match="is damaged"):
        Annotation(tmp_path)


def test_the_folder_above_gets_a_hint(tmp_path):
    write(tmp_path / "walk")
    with pytest.raises(StoreError, match=r"Did you mean .*walk\?"):
        Annotation(tmp_path)
