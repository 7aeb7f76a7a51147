import json

import numpy as np
import pytest

from action_annot.sensors.clip_file import write_clip
from action_annot.simulation.practice import practise
from action_annot.simulation.tool_tasks import TASKS


@pytest.fixture(scope="module")
def hammering(tmp_path_factory):
    path = tmp_path_factory.mktemp("clips") / "$nail$.npz"
    clip, plane = practise(TASKS["hammer"], np.random.default_rng(100))
    write_clip(path, clip)
    return path, plane


def test_a_task_is_described_and_plotted(command, hammering, tmp_path):
    result = command("fingerprint", hammering[0], "-o", tmp_path / "nail.png")
    assert "person 0, right hand: hammer; periodic" in result.out
    assert (tmp_path / "nail.png").read_bytes().startswith(b"\x89PNG")


def test_the_plane_of_a_cell_file_replaces_the_guess(command, hammering, tmp_path):
    path, plane = hammering
    (tmp_path / "cell.yaml").write_text(json.dumps({"planes": {"bench": {"points": plane.points}}}))
    guessed, given = (
        json.loads(command("fingerprint", path, "--json", *more).out)
        for more in (["--tool", "claw hammer"], ["--cell", tmp_path / "cell.yaml"])
    )
    assert (guessed["plane"]["guessed"], given["plane"]["guessed"]) == (True, False)
    assert np.abs(given["plane"]["normal"]) == pytest.approx(np.abs(plane.normal), abs=1e-3)
    assert (guessed["label"], given["label"]) == ("hammer", "hammer")


@pytest.mark.parametrize(
    ("options", "message"),
    [(["--tool", "banana"], "'banana' is none of pen"), (["-o", "a.txt"], "must end in")],
)
def test_bad_options_are_refused(command, hammering, options, message):
    result = command("fingerprint", hammering[0], *options)
    assert result.code != 0
    assert message in result.err
