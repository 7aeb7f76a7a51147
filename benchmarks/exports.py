"""Every exporter's time and memory, on a simulated recording and on one ten times as long."""

import json
import resource
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

from common import annotate, heading, row, simulated

from action_annot.export.formats import FORMATS
from action_annot.export.run import export
from action_annot.export.selection import Selection
from action_annot.model.process import tune_process

DURATIONS_S = 14, 140


def measure(form: str, folder: str) -> None:
    """Runs in a process of its own. Exporting one frame set first keeps the imports out of the time."""
    tune_process()
    with TemporaryDirectory() as scratch:
        first, whole = (Path(scratch, name + "".join(FORMATS[form].suffixes[:1])) for name in ("a", "b"))
        export(folder, form, first, Selection(start_s=5, end_s=5.1))
        started = process_time()
        export(folder, form, whole)
        seconds = process_time() - started
    print(json.dumps([seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024]))


def main(scratch: Path) -> None:
    bags = [simulated("--scene", "pair", "--sensors", 1, "--duration", s, "--seed", 101) for s in DURATIONS_S]
    folders = [annotate(bag, scratch)[1] for bag in bags]
    heading(
        "Format", *(f"CPU, {s} s" for s in DURATIONS_S), "Ratio", *(f"Memory, {s} s" for s in DURATIONS_S)
    )
    for form in FORMATS:
        (short_s, short_mb), (long_s, long_mb) = (
            json.loads(subprocess.check_output([sys.executable, __file__, form, folder]))
            for folder in folders
        )
        times = f"{short_s:.3f} s", f"{long_s:.3f} s", f"{long_s / short_s:.1f}"
        row([f"`{form}`", *times, f"{short_mb:.0f} MB", f"{long_mb:.0f} MB"])


if __name__ == "__main__":
    if sys.argv[1:]:
        measure(*sys.argv[1:])
    else:
        with TemporaryDirectory() as scratch:
            main(Path(scratch))
