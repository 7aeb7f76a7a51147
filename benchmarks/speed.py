"""`annotate` beside the stock recipe, as whole commands; and memory on a recording ten times as long."""

from pathlib import Path
from tempfile import TemporaryDirectory

from common import annotate, heading, row, scores, simulated, stock

SEED = 101  # Nothing was tuned on seeds from 100.
CASES = {
    "One walker, 10 s at 15 Hz": ("--scene", "walker"),
    "Two people, 14 s at 15 Hz": ("--scene", "pair", "--duration", 14),
    "Walker, AGV and cabinet, 10 s at 15 Hz": ("--scene", "objects"),
    "Two people, 10 s at 15 Hz, raw images": ("--scene", "pair", "--raw"),
    "Two people, 20 s at 30 Hz": ("--scene", "pair", "--duration", 20, "--rate", 30),
}


def main(folder: Path) -> None:
    heading("Simulated, four 640x480 sensors", "Stock", "`annotate`", "Faster by", "Joint error", "IDF1")
    for title, options in CASES.items():
        bag = simulated(*options, "--seed", SEED)
        (slow, baseline), (fast, result) = stock(bag, folder), annotate(bag, folder)
        theirs, ours = scores(baseline, bag), scores(result, bag)
        times = f"{slow.seconds:.1f} s", f"{fast.seconds:.1f} s", f"{slow.seconds / fast.seconds:.1f}x"
        error = f"{ours['joint_error_mm']:.0f} mm (stock {theirs['joint_error_mm']:.0f})"
        row([title, *times, error, f"{ours['idf1']:.2f} (stock {theirs['idf1']:.2f})"])

    heading("Two people at 15 Hz", "`annotate`", "Peak memory")
    for duration_s in (14, 140):
        cost, _ = annotate(simulated("--scene", "pair", "--duration", duration_s, "--seed", SEED), folder)
        row([f"{duration_s} s", f"{cost.seconds:.1f} s", f"{cost.peak_mb:.0f} MB"])


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
