import shutil
from pathlib import Path

import pytest

from action_annot.model.staging import clear_leftovers, staged


def fill(folder, text):
    folder.mkdir()
    (folder / "file").write_text(text)
    return folder


def test_a_folder_is_built_in_scratch_and_then_moved(tmp_path):
    output, scratch = fill(tmp_path / "result", "old"), tmp_path / "scratch"
    scratch.mkdir()
    with staged(output, replace_folder=True, scratch=scratch) as draft:
        assert fill(draft, "new").is_relative_to(scratch)
    assert sorted(tmp_path.rglob("*")) == [output, output / "file", scratch]
    assert (output / "file").read_text() == "new"


def test_leftovers_are_cleared_and_a_running_draft_is_spared(tmp_path):
    with staged(tmp_path / "result") as draft:
        draft.write_text("whole")
        (running,) = tmp_path.iterdir()
        shutil.copytree(running, tmp_path / ".dead.unfinished.1")
        clear_leftovers(tmp_path)
        assert list(tmp_path.iterdir()) == [running]
    assert (tmp_path / "result").read_text() == "whole"


def test_a_run_that_ends_between_the_two_moves_loses_nothing(tmp_path, monkeypatch):
    (tmp_path / "interrupted").mkdir()
    output = fill(tmp_path / "interrupted" / "result", "old")

    def end(*_):
        shutil.copytree(output.parent, tmp_path / "killed")
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", end)
    with pytest.raises(KeyboardInterrupt), staged(output, replace_folder=True) as draft:
        fill(draft, "new")
    clear_leftovers(tmp_path / "killed")
    for folder in tmp_path.iterdir():
        assert [path.name for path in folder.iterdir()] == ["result"]
        assert (folder / "result" / "file").read_text() == "old"
