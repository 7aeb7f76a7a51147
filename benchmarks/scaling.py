"""How the cost of `annotate` grows, and what each command costs to start. Arguments choose tables by name."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from common import COMMAND, annotate, heading, row, run, simulated
from laps import long_bag
from scipy.spatial.transform import Rotation

from action_annot.model.clip import Clip
from action_annot.model.skeleton import JOINT_NAMES
from action_annot.sensors.clip_file import write_clip
from action_annot.simulation.scenes import pair

SEED, DURATION_S, RATE_HZ = 101, 10, 15


def walker(sensors: int, *options: object) -> Path:
    return simulated("--scene", "walker", "--sensors", sensors, *options, "--seed", SEED)


def ring(people: int, folder: Path) -> Path:
    """A clip of people who walk in one circle, evenly spaced."""
    actor = pair(np.random.default_rng(SEED), DURATION_S)[1]
    joints = np.array([actor(time_s).pose.joints for time_s in np.arange(DURATION_S * RATE_HZ) / RATE_HZ])
    turns = Rotation.from_rotvec(np.outer(np.arange(people) * 2 * np.pi / people, (0, 0, 1))).as_matrix()
    path = folder / f"ring_{people}.npz"
    write_clip(path, Clip(np.einsum("pab,fjb->fpja", turns, joints), JOINT_NAMES, RATE_HZ))
    return path


def growth(title: str, unit: str, bags: Iterable[tuple[int, Path]], folder: Path) -> None:
    """Growth is at most linear while the cost of each one more does not rise."""
    heading(title, "CPU", f"Each further {unit}", "Peak memory")
    before = None
    for count, bag in bags:
        cost = annotate(bag, folder)[0]
        each = f"{(cost.cpu_s - before[1]) / (count - before[0]):.2f} s" if before else ""
        row([count, f"{cost.cpu_s:.1f} s", each, f"{cost.peak_mb:.0f} MB"])
        before = count, cost.cpu_s


def sensors(folder: Path) -> None:
    growth("Sensors (one walker)", "sensor", ((count, walker(count)) for count in (1, 2, 4, 8)), folder)


def people(folder: Path) -> None:
    def bag(count: int) -> Path:
        scene = ("--motion", ring(count, folder)) if count else ("--scene", "empty")
        return simulated(*scene, "--duration", DURATION_S, "--sensors", 2, "--seed", SEED)

    growth("People (two sensors)", "person", ((count, bag(count)) for count in (0, 1, 2, 4, 8)), folder)


def length(folder: Path) -> None:
    bags = (
        (laps * DURATION_S, long_bag(walker(1), laps, DURATION_S, folder / f"{laps}" / "laps"))
        for laps in (1, 4, 16, 60)
    )
    growth("Seconds (one walker, one sensor)", "second", bags, folder)


def images(folder: Path) -> None:
    heading("Images (one walker, two sensors)", "CPU", "Peak memory")
    for size, sized in ("640x480", ()), ("1280x720", ("--width", 1280, "--height", 720)):
        for kind, stored in ("JPEG and PNG", ()), ("raw", ("--raw",)):
            cost = annotate(walker(2, *sized, *stored), folder)[0]
            row([f"{size}, {kind}", f"{cost.cpu_s:.1f} s", f"{cost.peak_mb:.0f} MB"])


def start_up(folder: Path) -> None:
    """Each command on next to no input."""
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    bag, clip = folder / "tiny", ring(1, folder)
    annotation = folder / "annotations" / bag.name
    heading("Command", "CPU")
    for name, *arguments in (
        ("--help",),
        ("simulate", "-o", bag, "--duration", 0.3, "--sensors", 1, "--seed", SEED),
        ("inspect", bag),
        ("annotate", bag, "-o", annotation.parent),
        ("export", annotation, "--format", "jsonl", "-o", folder / "tiny.jsonl"),
        ("review", annotation, "--screenshot", folder / "window.png"),
        ("evaluate", annotation, bag),
        ("recognize", clip),
        ("segment", clip),
        ("fingerprint", clip),
        ("predict", clip, "-o", folder / "predicted.npz"),
    ):
        row([f"`{name}`", f"{run(COMMAND, name, *arguments).cpu_s:.1f} s"])


TABLES = {table.__name__: table for table in (sensors, people, length, images, start_up)}

if __name__ == "__main__":
    if not TABLES.keys() >= set(sys.argv[1:]):
        raise SystemExit(f"Choose tables from: {', '.join(TABLES)}.")
    for name in sys.argv[1:] or TABLES:
        with TemporaryDirectory() as scratch:
            TABLES[name](Path(scratch))
