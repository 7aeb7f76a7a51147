import json
import shutil

import cv2
import numpy as np

from action_annot.model.skeleton import JOINT_NAMES


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_jsonl_has_a_line_for_each_frame_set_in_the_public_form(command, short_walk, annotated, tmp_path):
    assert command("export", annotated(short_walk), "--format", "jsonl", "-o", tmp_path / "a.jsonl").code == 0
    exported, truth = lines(tmp_path / "a.jsonl"), lines(short_walk / "truth.jsonl")
    assert [line["stamp_ns"] for line in exported] == [line["stamp_ns"] for line in truth]
    (person,), (true,) = exported[20]["objects"], truth[20]["objects"]
    assert (person["id"], person["class"], person["posture"], person["actions"]) == (
        1,
        "person",
        "walking",
        ["walk"],
    )
    assert tuple(person["joints"]) == tuple(person["joint_confidence"]) == JOINT_NAMES
    assert np.allclose(person["center"], true["center"], atol=0.15)
    assert np.allclose(person["boxes"]["cam2"], true["boxes"]["cam2"], atol=20)


def test_lines_of_several_annotations_name_their_recording(command, short_walk, annotated, tmp_path):
    twin = shutil.copytree(annotated(short_walk), tmp_path / "twin")
    command("export", annotated(short_walk), twin, "-o", tmp_path / "a.jsonl")
    assert [line["recording"] for line in lines(tmp_path / "a.jsonl")] == ["walker"] * 45 + ["twin"] * 45


def test_an_export_cannot_replace_its_annotation(command, short_walk, annotated):
    outcome = command("export", annotated(short_walk), "-o", annotated(short_walk) / "annotation.sqlite")
    assert "Choose another output" in outcome.err


def test_the_demo_leaves_a_video_of_the_whole_scene(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "demo").mkdir()
    outcome = command("demo")
    assert "people 2, objects 1" in outcome.out
    video = cv2.VideoCapture("demo-2/overlay.mp4")
    assert (video.get(cv2.CAP_PROP_FRAME_COUNT), video.get(cv2.CAP_PROP_FPS)) == (120, 15)
    assert video.read()[1].shape == (960, 1280, 3)
