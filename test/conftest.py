import fcntl
import os
import signal
import sys
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import pytest

from action_annot.annotation.options import Options
from action_annot.annotation.run import annotate
from action_annot.cli.main import main
from action_annot.perception.blazepose import BlazePose
from action_annot.simulation.options import SimulationOptions
from action_annot.simulation.run import simulate


def pytest_configure():
    # Test processes run side by side, and idle threads would spin on each other's cores.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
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
def made_once(tmp_path_factory):
    """Calls `make` with a new path for each key, once among all the processes that run tests."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def get(key, name, make):
        (folder := shared / sha256(repr(key).encode()).hexdigest()[:12]).mkdir(exist_ok=True)
        with (folder / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (folder / name).exists():
                make(folder / name)
        return folder / name

    return get


@pytest.fixture(scope="session")
def simulated(made_once):
    """Makes a bag for each set of options. Nothing was tuned on its seed."""

    def make(scene, **options):
        options = SimulationOptions(scene, **{"seed": 100} | options)
        return made_once(options, scene, lambda bag: simulate(bag, options))

    return make


@pytest.fixture(scope="session")
def annotated(made_once, network):
    """Annotates a bag with no options."""
    return lambda bag: made_once(bag, bag.name, lambda folder: annotate(bag, folder, Options(), network))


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
