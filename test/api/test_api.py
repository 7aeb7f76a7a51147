import csv
from pathlib import Path

import numpy as np
import pytest
from manual import blocks
from paper_cell import write_swapped
from scenery import STANDING

from action_annot import api
from action_annot.api.dataset import ActionDataset
from action_annot.model.clip import Clip
from action_annot.sensors.clip_file import write_clip


def test_the_manuals_example_runs(short_walk, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("walker").symlink_to(short_walk)
    (example,) = blocks("python.md", "python")
    exec(example, made := {})
    assert made["joints"].shape == (45, 15, 3)
    assert capsys.readouterr().out.endswith("torch.Size([1, 32, 1, 15, 4]) ['patrol']\n")
    with Path("patrols.csv").open(encoding="utf-8-sig") as file:
        assert [row["label"] for row in csv.DictReader(file)] == ["patrol"]
    assert [one.status for one in api.annotate(["walker"], cell=api.Cell())] == ["skipped"]


def test_failures_are_raised_with_every_outcome(tmp_path):
    with pytest.raises(api.BatchError, match=r"2 of 2 failed, first .*a does not exist") as raised:
        api.annotate([tmp_path / "a", tmp_path / "b"], tmp_path)
    assert [one.source.name for one in raised.value.outcomes] == ["a", "b"]


def test_training_refuses_as_the_command_does(tmp_path):
    (tmp_path / "notes").write_text("Not a model.")
    with pytest.raises(api.ActionAnnotError, match="exists and is not a recogniser"):
        api.train(str(tmp_path), tmp_path / "notes")


def test_the_dataset_spreads_frames_over_each_interval(tmp_path):
    dataset = ActionDataset(write_swapped(tmp_path / "a"), frames=3)
    assert dataset.labels == ["clap", "wave"]
    joints, target = dataset[0]
    assert (len(dataset), dataset.labels[target]) == (2, "wave")
    walked = np.array([(x, -0.6, 0) for x in (-0.7, -0.4, -0.1)])
    assert joints[:, 0, :, :3].numpy() == pytest.approx(STANDING + walked[:, None], abs=1e-5)
    assert ActionDataset(tmp_path, labels=["bow", "kick", "wave"]).targets == [2]


def test_unknown_joints_and_absent_people_are_zero(tmp_path):
    for label, people in (("alone", 1), ("together", 2)):
        joints = np.broadcast_to(STANDING[:13], (9, people, 13, 3))
        write_clip(tmp_path / label / "0.npz", Clip(joints, api.JOINT_NAMES[:13], 10))
    joints, _ = ActionDataset(tmp_path, frames=4)[0]
    assert joints[..., 3].sum(dim=2).tolist() == [[13, 0]] * 4
    assert not joints[joints[..., 3] == 0].any()
