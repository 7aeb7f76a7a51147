import signal
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest

from action_annot.annotation.run import Options, annotate
from action_annot.cli.main import main
from action_annot.perception.blazepose import BlazePose
from action_annot.simulation.options import SimulationOptions
from action_annot.simulation.run import simulate


def pytest_configure():
    # A shell's background job ignores SIGINT, and the commands under test would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def shared_data():
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip(f"the reference data is not at {folder}")
    return folder


@pytest.fixture(scope="session")
def network():
    return BlazePose()


@pytest.fixture(scope="session")
def simulated(tmp_path_factory):
    """Makes a bag once for each set of options. Nothing was tuned on its seed."""

    @cache
    def make(scene, **options):
        bag = tmp_path_factory.mktemp("simulated") / scene
        simulate(bag, SimulationOptions(scene, **{"seed": 100} | options))
        return bag

    return make


@pytest.fixture(scope="session")
def annotated(tmp_path_factory, network):
    """Annotates a bag once, with no options."""

    @cache
    def make(bag):
        folder = tmp_path_factory.mktemp("annotations") / bag.name
        annotate(bag, folder, Options(), network)
        return folder

    return make


@pytest.fixture(scope="session")
def short_walk(simulated):
    return simulated("walker", duration_s=3, sensors=2)


@pytest.fixture(scope="session")
def arm_alone(simulated):
    return simulated("robots_alone", duration_s=4, rate_hz=5, sensors=2)


@dataclass
class Outcome:
    code: int
    out: str
    err: str


@pytest.fixture
def command(monkeypatch, capsys):
    """Runs `action-annot` in this process."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["action-annot", *map(str, arguments)])
        with pytest.raises(SystemExit) as end:
            main()
        return Outcome(end.value.code, *capsys.readouterr())

    return run
