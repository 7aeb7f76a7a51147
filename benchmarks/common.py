"""Simulated bags, timed commands and tables, for the benchmarks."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

COMMAND = str(Path(sys.executable).with_name("action-annot"))
HERE = Path(__file__).resolve().parent
DATA = HERE.parents[1] / "shared" / "data"


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_s: float
    peak_mb: float


def run(*command: object) -> Cost:
    """Times a whole command, start-up included."""
    start = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed.")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def simulated(*options: object) -> Path:
    """A bag made with these options of `simulate`. It is kept in benchmarks/bags/ for the next run."""
    bag = HERE / "bags" / "_".join(Path(str(option)).stem.lstrip("-") for option in options)
    if not bag.exists():
        run(COMMAND, "simulate", "-o", bag, *options)
    return bag


def annotate(bag: Path, folder: Path, *options: object) -> tuple[Cost, Path]:
    return run(COMMAND, "annotate", bag, "-o", folder, "--overwrite", *options), folder / bag.name


def stock(bag: Path, folder: Path, *options: object) -> tuple[Cost, Path]:
    result = folder / "stock.jsonl"
    return run(sys.executable, HERE / "stock_recipe.py", bag, "-o", result, *options), result


def scores(result: Path, truth: Path) -> dict[str, Any]:
    return json.loads(subprocess.check_output([COMMAND, "evaluate", result, truth, "--json"]))


def heading(*titles: str) -> None:
    print()
    row(titles)
    row(["---"] * len(titles))


def row(cells: Sequence[object]) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
