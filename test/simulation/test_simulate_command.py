import json
import re

import typer
from typer.testing import CliRunner

from action_annot.cli.simulate import simulate
from action_annot.simulation.scenes import SCENES


def run(*arguments):
    app = typer.Typer()
    app.command()(simulate)
    return CliRunner().invoke(app, list(map(str, arguments)))


def test_the_options_reach_the_recording(tmp_path):
    options = "--scene pair --seed 3 --duration 0.5 --rate 4 --sensors 1 --width 64 --height 48"
    switches = "--raw --storage sqlite3 --no-colour --no-tf --unregistered --layout varied --noise 2"
    result = run("-o", tmp_path / "bag", *options.split(), *switches.split())
    assert result.stdout == f"{tmp_path / 'bag'}\n"
    assert json.loads((tmp_path / "bag/simulation.json").read_text()) == {
        "format_version": 1,
        "scene": "pair",
        "seed": 3,
        "duration_s": 0.5,
        "rate_hz": 4,
        "sensors": 1,
        "width": 64,
        "height": 48,
        "motion": None,
        "raw": True,
        "storage": "sqlite3",
        "colour": False,
        "tf": False,
        "unregistered": True,
        "prop": None,
        "layout": "varied",
        "noise": 2,
    }


def test_the_help_names_every_scene():
    assert set(SCENES) <= set(re.findall(r"\w+", run("--help").stdout))
