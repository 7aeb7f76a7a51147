"""Many bags: a command for each, one batch, its second run, and relabelling. Usage: batch.py [COUNT]"""

import resource
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from common import COMMAND, heading, row, run, simulated


def measure(title: str, *commands: list[object]) -> None:
    def cpu_s() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before_s = cpu_s()
    seconds = sum(run(COMMAND, "annotate", *command).seconds for command in commands)
    row([title, f"{seconds:.1f} s", f"{cpu_s() - before_s:.1f} s"])


def main(count: int, scratch: Path) -> None:
    bag = simulated("--scene", "walker", "--seed", 101)
    copies = [shutil.copytree(bag, scratch / "bags" / f"walk{number}") for number in range(count)]
    (cell := scratch / "cell.yaml").write_text("settings: {recognition: {min_confidence: 0.6}}")
    batch = [scratch / "bags", "-o", scratch / "batch"]
    heading(f"{count} bags of 10 s, four sensors", "Wall", "CPU")
    measure("A command for each", *([copy, "-o", scratch / "each"] for copy in copies))
    measure("One batch", batch)
    measure("Again: all skipped", batch)
    measure("Relabelled", [*batch, "--cell", cell])


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(int(sys.argv[1]) if sys.argv[1:] else 6, Path(folder))
