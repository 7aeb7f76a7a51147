import cv2
import numpy as np
import pytest
from scenery import RIG, column, foreground

from action_annot.annotation.options import Options
from action_annot.annotation.run import annotate
from action_annot.annotation.store import Annotation
from action_annot.evaluation.inputs import read_truth
from action_annot.model.cell import Cell
from action_annot.model.errors import CellFileError
from action_annot.model.settings import ItemSettings
from action_annot.model.tracks import Pose, Poses, Track, Tracks
from action_annot.perception.item_models import ItemModels, load_item_models
from action_annot.perception.naming import ItemNamer
from action_annot.sensors.recording import open_recording


def test_an_item_is_named_from_pictures_of_another_cell_and_a_stranger_is_not(simulated, network, tmp_path):
    if not pytest.importorskip("huggingface_hub").try_to_load_from_cache(
        Cell().naming.embedder, "model.safetensors"
    ):
        pytest.skip("`make setup` could not download the embedder")
    (folder := tmp_path / "Leiter").mkdir()
    elsewhere = simulated("ladder", layout="varied", seed=103, duration_s=1, rate_hz=1)
    (ladder,) = (one for one in next(iter(read_truth(elsewhere))).entities if one.label != "person")
    with open_recording(elsewhere, Cell()) as recording:
        for name, frame in recording.decode(next(recording.groups(recording.span()))).frames.items():
            left, top, right, bottom = ladder.boxes[name]
            cv2.imwrite(
                str(folder / f"{name}.JPG"),
                frame.colour()[max(top - 9, 0) : bottom + 9, max(left - 9, 0) : right + 9],
            )
    options = Options(Cell(items={"Leiter": {"examples": folder}}), simulated("empty", layout="varied"))
    for scene, expected in (("ladder", "Leiter"), ("cart", "object")):
        annotate(
            simulated(scene, layout="varied", duration_s=2, rate_hz=3), tmp_path / scene, options, network
        )
        with Annotation(tmp_path / scene) as annotation:
            assert {track.label for track in annotation.tracks()} == {"person", expected}


def test_a_detector_names_only_what_it_finds_on_the_track_and_looks_a_few_times():
    calls = []

    def detect(image):
        calls.append(image)
        return [
            ("person", 1.0, (24, 24, 44, 64)),
            ("bench", 0.99, (0, 0, 20, 20)),
            ("suitcase", 0.9, (24, 24, 44, 60)),
        ]

    namer = ItemNamer(RIG, ItemModels({}, None, detect), ItemSettings(), waits=True)
    for time in range(60):
        seen = foreground(time, column(0, 0))
        seen.colours["cam1"] = lambda: np.zeros((120, 160, 3), np.uint8)
        track = Track(1, np.zeros(3), np.ones(3), np.zeros(3), {"cam1": (70, 40, 90, 80)}, -5)
        tracks = Tracks(seen.stamp_ns, (track,), np.ones(len(seen.points), int))
        poses = namer.step(seen, tracks, Poses(seen.stamp_ns, (Pose(1, None, 0, 0),)))
    assert (poses.poses[0].name, len(calls)) == ("suitcase", 4)


def test_a_folder_without_readable_pictures_is_refused(tmp_path):
    cell = Cell(items={"ladder": {"examples": tmp_path}})
    with pytest.raises(CellFileError, match="holds no pictures"):
        load_item_models(cell)
    (tmp_path / "a.png").write_text("Not a picture.")
    with pytest.raises(CellFileError, match="is unreadable"):
        load_item_models(cell)


def test_what_a_cut_out_example_hides_is_not_shown_to_the_embedder(tmp_path, monkeypatch):
    monkeypatch.setattr("action_annot.perception.item_models._embedder", lambda model: np.ravel)
    cv2.imwrite(str(tmp_path / "a.png"), np.array([[(10, 20, 30, 255), (0, 255, 0, 0)]], np.uint8))
    (shown,) = load_item_models(Cell(items={"ladder": {"examples": tmp_path}})).examples["ladder"]
    assert shown.tolist() == [10, 20, 30, 128, 128, 128]
