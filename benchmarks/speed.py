"""`annotate` beside the stock recipe, as whole commands. Arguments choose rows by name."""

import sys
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from common import annotate, heading, row, scores, simulated, stock

SEED = 101  # Nothing was tuned on seeds from 100.
CASES = {
    "walker": ("One walker, 10 s at 15 Hz", "--scene", "walker"),
    "pair": ("Two people, 14 s at 15 Hz", "--scene", "pair", "--duration", 14),
    "objects": ("Walker, AGV and cabinet, 10 s at 15 Hz", "--scene", "objects"),
    "raw": ("Two people, 10 s at 15 Hz, raw images", "--scene", "pair", "--raw"),
    "minute": ("Two people, 60 s at 30 Hz", "--scene", "pair", "--duration", 60, "--rate", 30),
}


def main(names: Iterable[str], folder: Path) -> None:
    heading("Simulated, four 640x480 sensors", "Stock", "`annotate`", "Faster by", "Joint error", "IDF1")
    for title, *options in map(CASES.__getitem__, names):
        bag = simulated(*options, "--seed", SEED)
        # A first run compiles if need be, and brings the bag into the file cache for both.
        annotate(bag, folder, "--end", 0)
        (slow, baseline), (fast, result) = stock(bag, folder), annotate(bag, folder)
        theirs, ours = scores(baseline, bag), scores(result, bag)
        times = f"{slow.seconds:.1f} s", f"{fast.seconds:.1f} s", f"{slow.seconds / fast.seconds:.1f}x"
        error = f"{ours['joint_error_mm']:.0f} mm (stock {theirs['joint_error_mm']:.0f})"
        row([title, *times, error, f"{ours['idf1']:.2f} (stock {theirs['idf1']:.2f})"])


if __name__ == "__main__":
    if not CASES.keys() >= set(sys.argv[1:]):
        raise SystemExit(f"Choose rows from: {', '.join(CASES)}.")
    with TemporaryDirectory() as scratch:
        main(sys.argv[1:] or CASES, Path(scratch))
