"""What is done, skipped or refused, and under which name."""

import shutil
import sqlite3
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

import pytest
from scenery import write_bag

from action_annot.actions.network import SHIPPED
from action_annot.annotation.inputs import Inputs
from action_annot.annotation.options import Options
from action_annot.annotation.store import DATABASE
from action_annot.annotation.writer import new_annotation
from action_annot.batch.job import Job
from action_annot.batch.plan import plan
from action_annot.model.cell import Cell
from action_annot.model.cell_file import load_cell


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def bag(path, seconds=1):
    return write_bag(Path(path), {"cam1": [0, seconds]})


def batch(*paths, cell=None, **options):
    """By source, what becomes of it, where and why. Only the record of each job is written."""
    done = {}
    for step in plan(list(map(Path, paths)), Path("out"), Options(Cell(**cell or {}), **options)):
        is_job = isinstance(step, Job)
        done[str(step.source)] = (
            step.goal if is_job else step.status,
            step.folder and step.folder.name,
            step.reason,
        )
        if is_job:
            with new_annotation(step.folder, overwrite=True) as draft:
                inputs = asdict(Inputs.of(step.options, step.source if step.source_is_bag else None))
                stored = step.options.cell.model_dump(mode="json")
                draft.set_meta(bag=str(step.source.resolve()), inputs=inputs, cell=stored, background=None)
                draft.set_meta(name=step.folder.name, end_s=step.options.end_s)
    return done


def names(done):
    return {source: name for source, (_, name, _) in done.items()}


def test_a_folder_is_searched_at_any_depth_and_each_recording_is_taken_once():
    storage = next(bag("bags/a").glob("*.mcap"))
    for copy in ("loose/x.mcap", "loose/y.mcap", "split/s_0.mcap", "split/s_1.mcap", ".trash/t.mcap"):
        Path("bags", copy).parent.mkdir(exist_ok=True)
        shutil.copy(storage, f"bags/{copy}")
    Path("bags/circle").symlink_to(".")
    Path("bags/notes.txt").touch()
    done = batch("bags", "bags/a", background=bag("bags/empty"))
    assert sorted(names(done).values()) == ["a", "split", "x", "y"]


def test_what_is_finished_is_skipped_also_where_the_annotations_lie_among_the_bags():
    bag("a")
    batch(".")
    bag("b")
    assert batch(".") == {"a": ("skipped", "a", "up to date"), "b": ("annotated", "b", "")}
    assert batch("a", overwrite=True) == {"a": ("annotated", "a", "--overwrite")}


def test_bags_of_one_name_keep_their_folders_whatever_is_given_later():
    paths = [str(bag(path)) for path in ("mon/run", "tue/run", "x/tue/run", "run-mon")]
    first = names(batch(*paths[::-1]))
    assert [first[path] for path in paths] == ["run-mon-2", "run-tue", "run-tue-2", "run-mon"]
    for path in paths:
        assert batch(path) == {path: ("skipped", first[path], "up to date")}


@pytest.mark.parametrize("overwrite", [False, True])
def test_the_annotation_of_another_bag_is_neither_replaced_nor_taken_for_done(overwrite):
    batch(bag("mon/run"))
    shutil.rmtree("mon")
    assert batch(bag("tue/run", 2), overwrite=overwrite) == {"tue/run": ("annotated", "run-tue", "")}


def test_an_annotation_that_was_set_aside_is_left_alone():
    batch(bag("run"))
    Path("out/run").rename("out/run-old")
    assert batch("run", overwrite=True) == {"run": ("annotated", "run", "")}


def test_a_bag_that_moved_keeps_its_annotation():
    batch(bag("old/mon/run"), bag("old/tue/run", 2))
    Path("old").rename("new")
    assert batch("new/tue") == {"new/tue/run": ("relabelled", "run-tue", "changed: the bag's path")}


def test_a_new_recording_at_the_old_path_or_another_stretch_needs_overwrite():
    batch(bag("run"))
    assert "holds another stretch of run" in batch("run", start_s=0.5)["run"][2]
    shutil.rmtree("run")
    assert "run has changed since" in batch(bag("run", 2))["run"][2]
    assert batch("run", overwrite=True)["run"][:2] == ("annotated", "run")


def test_an_annotation_that_does_not_say_what_made_it_needs_overwrite_and_can_be_relabelled():
    batch(bag("run"))
    with closing(sqlite3.connect(f"out/run/{DATABASE}")) as database, database:
        database.execute("DELETE FROM meta WHERE key = 'inputs'")
    assert "add --overwrite" in batch("run")["run"][2]
    assert batch("out")["out/run"][:2] == ("relabelled", "run")


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ({"settings": {"tracking": {"voxel_m": 0.06}}}, ("skipped", "up to date")),
        ({"settings": {"tracking": {"voxel_m": 0.1}}}, ("annotated", "changed: settings.tracking")),
        (
            {"settings": {"recognition": {"min_confidence": 0.9}}},
            ("relabelled", "changed: settings.recognition"),
        ),
        ({"zones": {"far": {"point": [5, 5]}}}, ("relabelled", "changed: zones")),
    ],
)
def test_a_changed_setting_redoes_no_more_than_it_must(cell, expected):
    batch(bag("run"))
    assert batch("run", cell=cell)["run"][::2] == expected


def test_models_and_backgrounds_count_by_content_and_not_by_path():
    def status(model, background):
        return batch("run", cell={"actions": {"model": model}}, background=Path(background))["run"][0]

    bag("run")
    for name in ("one.onnx", "same.onnx"):
        shutil.copy(SHIPPED / "recogniser.onnx", name)
    assert status("one.onnx", bag("empty")) == "annotated"
    assert status("same.onnx", shutil.copytree("empty", "copy")) == "skipped"
    with Path("same.onnx").open("r+b") as file:
        file.seek(333_333)
        file.write(b"trained again")
    assert status("same.onnx", "copy") == "relabelled"
    assert status("same.onnx", bag("other", 2)) == "annotated"


def test_an_annotation_keeps_the_options_left_out_and_needs_its_bag_for_new_tracks():
    batch(bag("run"), cell={"world_frame": "map"}, end_s=1)
    assert batch("out/run")["out/run"][0] == "skipped"
    (done,) = batch("out/run", cell={"world_frame": "cell"}).values()
    assert done == ("annotated", "run", "changed: world_frame")
    shutil.rmtree("run")
    status, _, reason = batch("out/run", cell={"world_frame": "map"})["out/run"]
    assert status == "failed"
    assert "another world_frame. That needs its bag, now gone" in reason
    bag("run", 2)
    assert batch("out/run", cell={"world_frame": "map"}, overwrite=True)["out/run"][0] == "failed"


def test_a_cell_file_replaces_the_stored_cell_even_if_empty_and_keeps_the_stored_model():
    shutil.copy(SHIPPED / "recogniser.onnx", model := Path("mine.onnx").absolute())
    batch(bag("run"), cell={"actions": {"model": model}, "zones": {"dock": {"point": (1, 1)}}})
    Path("cell.yaml").touch()
    (job,) = plan([Path("out/run")], Path("out"), Options(load_cell(Path("cell.yaml"))))
    assert (job.reason, job.options.cell.zones, job.options.cell.actions.model) == (
        "changed: zones",
        {},
        model,
    )
