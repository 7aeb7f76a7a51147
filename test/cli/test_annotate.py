import json
import signal
import subprocess
import sys
import time

import cv2
import pytest
from scenery import COMMAND, flat, sensor, stamp, write_bag

from action_annot.annotation.store import Annotation
from action_annot.sensors.bag_writer import BagWriter


def result(folder):
    with Annotation(folder) as annotation:
        return [snapshot.to_json() for snapshot in annotation.snapshots()]


def refusal(outcome):
    assert (outcome.code, outcome.out) == (1, "")
    (line,) = outcome.err.splitlines()
    return line


def test_a_run_leaves_a_store_a_background_a_timeline_and_a_summary(command, short_walk, annotated, tmp_path):
    outcome = command("annotate", short_walk, "-o", tmp_path)
    folder = tmp_path / "walker"
    assert outcome.code == 0
    assert outcome.out.startswith(f"{folder}: 45 frame sets")
    assert "people 1, objects 0" in outcome.out
    assert sorted(path.name for path in folder.iterdir()) == [
        "annotation.sqlite",
        "background.npz",
        "index.npz",
        "timeline.png",
    ]
    walking_bgr = (115, 158, 0)
    assert (cv2.imread(str(folder / "timeline.png")) == walking_bgr).all(axis=2).sum() > 20_000
    assert result(folder) == result(annotated(short_walk))


def test_the_settings_and_the_crop_are_used_and_kept(command, short_walk, tmp_path):
    (tmp_path / "cell.yaml").write_text("workspace: {min: [9, 9, 0], max: [10, 10, 2]}")
    command(
        "annotate", short_walk, "-o", tmp_path, "--cell", tmp_path / "cell.yaml", "--start", 1, "--end", 2
    )
    assert [line["objects"] for line in result(tmp_path / "walker")] == [[]] * 16
    with Annotation(tmp_path / "walker") as annotation:
        assert annotation.cell.workspace.min == (9, 9, 0)
        assert annotation.meta["cell"]["settings"]["tracking"]["voxel_m"] == 0.06


@pytest.mark.parametrize("part", ["", "background.npz"])
def test_a_saved_background_gives_the_same_result(command, short_walk, annotated, tmp_path, part):
    command("annotate", short_walk, "-o", tmp_path, "--background", annotated(short_walk) / part)
    assert result(tmp_path / "walker") == result(annotated(short_walk))


def test_an_empty_bag_shows_what_the_recording_alone_would_learn(command, simulated, tmp_path):
    parked = simulated("objects", duration_s=0.8, rate_hz=5, sensors=2)
    empty = simulated("empty", sensors=2, tf=False, duration_s=1)
    assert "people 1, objects 2" in command("annotate", parked, "-o", tmp_path, "--background", empty).out


def test_a_background_of_another_cell_is_refused(command, annotated, tmp_path):
    wall = annotated(write_bag(tmp_path / "wall", {"cam1": [0, 1]}))
    with BagWriter(tmp_path / "moved", [sensor(colour=False)]) as bag:
        bag.write("cam1", stamp(0), flat(4000))
    outcome = command("annotate", tmp_path / "moved", "-o", tmp_path / "out", "--background", wall)
    assert "does not match what cam1 sees" in refusal(outcome)


def test_a_missing_path_and_a_file_that_is_no_bag_get_one_message(command, tmp_path):
    for name in ("notes.txt", "fake.mcap", "fake.db3"):
        (tmp_path / name).write_text("Not a bag at all.")
        assert "rosbag2 recording" in refusal(command("annotate", tmp_path / name, "-o", tmp_path / "out"))
    assert "does not exist" in refusal(command("annotate", tmp_path / "absent", "-o", tmp_path / "out"))
    assert not (tmp_path / "out").exists()


def test_a_bag_without_depth_lists_its_topics(command, tmp_path):
    with BagWriter(tmp_path / "bag", [sensor()]) as bag:
        bag.write("cam1", stamp(0), None, cv2.merge([flat(0).astype("uint8")] * 3))
    message = refusal(command("annotate", tmp_path / "bag", "-o", tmp_path / "out"))
    assert "no usable depth" in message
    assert "/cam1/color/image_raw/compressed, /tf_static" in message


def test_a_bag_is_never_overwritten_by_its_annotation(command, short_walk):
    assert "not an annotation" in refusal(
        command("annotate", short_walk, "-o", short_walk.parent, "--overwrite")
    )


def test_missing_weights_name_the_remedy(command, short_walk, tmp_path, monkeypatch):
    monkeypatch.setenv("ACTION_ANNOT_WEIGHTS", str(tmp_path))
    assert "Run `action-annot models`" in refusal(command("annotate", short_walk, "-o", tmp_path))


@pytest.mark.parametrize(("how", "left"), [(signal.SIGKILL, 1), (signal.SIGTERM, 0), (signal.SIGINT, 0)])
def test_a_killed_run_leaves_nothing_that_looks_finished(simulated, command, tmp_path, how, left):
    with subprocess.Popen([COMMAND, "annotate", simulated("walker"), "-o", tmp_path]) as process:
        while process.poll() is None and not (drafts := list(tmp_path.glob(".*/*/*/background.npz"))):
            time.sleep(0.01)
        process.send_signal(how)
    assert process.returncode != 0
    assert [path.name[:19] for path in tmp_path.iterdir()] == [".walker.unfinished."] * left
    assert command("export", drafts[0].parent, "-o", tmp_path / "out.jsonl").code == 1
    assert command("annotate", tmp_path / "absent", "-o", tmp_path).code == 1
    assert not list(tmp_path.iterdir())


def test_inspect_reports_as_text_and_as_json(command, short_walk):
    assert "640x480, 45 images at 15.0 Hz, 0 dropped" in command("inspect", short_walk).out
    report = json.loads(command("inspect", short_walk, "--json").out)
    assert ([one["name"] for one in report["sensors"]], report["problem"]) == (["cam1", "cam2"], None)


@pytest.mark.parametrize("arguments", [["--help"], ["inspect"]])
def test_help_and_inspect_load_nothing_heavy(short_walk, arguments):
    line = [sys.executable, "-X", "importtime", COMMAND, *arguments, short_walk]
    log = subprocess.run(line, capture_output=True, text=True, check=True).stderr
    loaded = {entry.rpartition("|")[2].strip() for entry in log.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"torch", "open3d", "PySide6", "numba", "openvino", "matplotlib"}
