"""A real Dask scheduler and two worker processes, all on loopback."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

distributed = pytest.importorskip("distributed")

LOOPBACK = "127.0.0.1"


@pytest.fixture
def cluster(tmp_path):
    """The scheduler's address, and the workers by their local folders."""
    with ExitStack() as stack:
        options = {"dashboard": False, "dashboard_address": f"{LOOPBACK}:0"}
        local = distributed.LocalCluster(n_workers=0, host=LOOPBACK, scheduler_kwargs=options)
        address, workers = stack.enter_context(local).scheduler_address, {}
        for folder in (tmp_path / "one", tmp_path / "two"):
            line = f"-m dask worker {address} --nthreads 1 --no-nanny --no-dashboard --host {LOOPBACK}"
            line += f" --dashboard-address {LOOPBACK}:0 --local-directory"
            workers[folder] = stack.enter_context(subprocess.Popen([sys.executable, *line.split(), folder]))
            stack.callback(workers[folder].kill)
        local.wait_for_workers(2, timeout=120)
        yield address, workers


def kill_one_midway(workers):
    end_s = time.monotonic() + 120
    while time.monotonic() < end_s:
        for folder, worker in workers.items():
            if list(folder.glob("*/*/*/*/background.npz")):
                worker.kill()
                return folder
        time.sleep(0.01)
    raise TimeoutError("No worker wrote an annotation in its local folder.")


def test_with_a_worker_killed_midway_the_results_equal_the_local_ones(
    cluster, command, short_walk, annotated, copy_of, result, tmp_path, monkeypatch
):
    (address, workers), output = cluster, tmp_path / "out"
    for day in ("mon", "tue"):
        copy_of(short_walk, tmp_path / "bags" / day / "walk")
    monkeypatch.chdir(tmp_path)
    with ThreadPoolExecutor() as threads:
        killing = threads.submit(kill_one_midway, workers)
        outcome = command("annotate", "bags", "-o", "out", "--scheduler", address)
    assert list(killing.result().rglob("annotation.sqlite"))
    assert (outcome.code, outcome.out.splitlines()[-1]) == (0, "2 annotated")
    assert sorted(path.name for path in output.iterdir()) == ["walk-mon", "walk-tue"]
    assert result(output / "walk-mon") == result(output / "walk-tue") == result(annotated(short_walk))
    assert command("annotate", "bags", "-o", "out").out.endswith("2 skipped\n")


def test_a_mistaken_address_gets_one_message(command, short_walk, tmp_path):
    outcome = command("annotate", short_walk, "-o", tmp_path, "--scheduler", f"http://{LOOPBACK}:1")
    assert outcome.code == 1
    assert outcome.err.startswith("Error: No Dask scheduler answers at http://")
