"""Taught motions in streams, and what long streams cost: `python benchmarks/spotting.py [accuracy|cost]`."""

import csv
import sys
import time
import tracemalloc
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path

import numpy as np
from common import heading, row
from few_shot import SKELETONS, Labelled, read

from action_annot.actions.examples import Examples
from action_annot.actions.proposals import MotionProposer
from action_annot.actions.spotting import Spotter, spot
from action_annot.actions.temporal_cut import find_cuts
from action_annot.model.arrays import NS_PER_S
from action_annot.model.clip import Clip
from action_annot.model.labels import TAUGHT, UNKNOWN, Label, Stretch
from action_annot.model.settings import MotionSettings
from action_annot.model.skeleton import Skeleton
from action_annot.model.snapshot import PERSON, Entity, Snapshot
from action_annot.sensors.clip_file import read_clip

SETTINGS = MotionSettings()
STREAMS = sorted((SKELETONS / "utkinect" / "streams").glob("*.npz"))
TUNING_STREAMS = 6
UNTAUGHT = "walk", "carry"
OTHER_WORK = "15_09", "13_24", "13_21", "62_04", "62_07", "79_09", "79_13", "79_32", "79_76", "111_28"
MIN_OVERLAP = 0.3


def snapshots(clip: Clip) -> Iterator[Snapshot]:
    """The clip as a live stream, in which the recogniser knows nothing."""
    box, labels = np.zeros(3), (Label("action", UNKNOWN),)
    for frame, people in enumerate(clip.skeletons):
        entities = (
            Entity(track, PERSON, box, box, skeleton=Skeleton(joints, np.ones(len(joints))), labels=labels)
            for track, joints in enumerate(people)
        )
        yield Snapshot(round(frame * NS_PER_S / clip.fps), tuple(entities))


def live(clip: Clip, examples: Examples, min_progress: float = 0) -> list[Stretch]:
    """Each unbroken run of one label."""
    spotter, stretches = Spotter(examples, SETTINGS), []
    shown = (spotter.step(snapshot).get(0, []) for snapshot in snapshots(clip))
    names = [labels[0].name if labels and labels[0].progress >= min_progress else "" for labels in shown]
    for name, run in groupby(range(len(names)), names.__getitem__):
        frames = list(run)
        # The label of a finished motion comes up to a second after it.
        start_s, end_s = frames[0] / clip.fps - 1, frames[-1] / clip.fps
        stretches += [Stretch(0, TAUGHT, name, start_s, end_s)] if name else []
    return stretches


def truth_of(stream: Path) -> list[Stretch]:
    rows = csv.DictReader(stream.with_suffix(".csv").read_text().splitlines())
    stretches = [Stretch(0, TAUGHT, one["label"], float(one["start_s"]), float(one["end_s"])) for one in rows]
    return [stretch for stretch in stretches if stretch.name not in UNTAUGHT]


def taught_by(streams: Sequence[Path]) -> Labelled:
    return [
        (
            one.name,
            replace(
                clip, joints=clip.joints[round(one.start_s * clip.fps) : round(one.end_s * clip.fps) + 1]
            ),
        )
        for stream in streams
        for clip in [read_clip(stream)]
        for one in truth_of(stream)
    ]


def tally(found: Sequence[Stretch], truth: Sequence[Stretch]) -> tuple[int, int, int]:
    """The true motions that were found, all the true motions, and the false events."""

    def meet(a: Stretch, b: Stretch) -> bool:
        shared_s = min(a.end_s, b.end_s) - max(a.start_s, b.start_s)
        return a.name == b.name and shared_s > MIN_OVERLAP * min(a.end_s - a.start_s, b.end_s - b.start_s)

    hits = sum(any(meet(one, other) for other in found) for one in truth)
    return hits, len(truth), sum(not any(meet(one, other) for other in truth) for one in found)


def accuracy() -> None:
    def teachers(stream: Path, same_person: bool) -> Examples:
        others = [
            one for one in STREAMS if one != stream and (one.stem[:3] == stream.stem[:3]) == same_person
        ]
        return Examples(taught_by(others))

    unrelated = teachers(STREAMS[0], same_person=False)
    tasks = {
        f"utkinect {part}, {title}": [(read_clip(one), teachers(one, same), truth_of(one)) for one in streams]
        for part, streams in {"s01-03": STREAMS[:TUNING_STREAMS], "s04-05": STREAMS[TUNING_STREAMS:]}.items()
        for title, same in {"one example by the same person": True, "eight by other people": False}.items()
    }
    tasks["CMU, none of the taught motions"] = [
        (read_clip(SKELETONS / "cmu" / f"{trial}.npz"), unrelated, []) for trial in OTHER_WORK
    ]
    heading("Streams", "Minutes", "Offline: found, false", "Live, finished", "Live, any progress")
    for title, cases in tasks.items():
        cells = [title, f"{sum(clip.duration_s for clip, *_ in cases) / 60:.1f}"]
        for method in (partial(spot, settings=SETTINGS), partial(live, min_progress=1), live):
            counts = np.sum([tally(method(clip, examples), truth) for clip, examples, truth in cases], axis=0)
            cells.append("{} of {}, {}".format(*counts))
        row(cells)


def seconds(job: Callable[[], object]) -> float:
    start = time.process_time()
    job()
    return time.process_time() - start


def peak_mb(job: Callable[[], object]) -> float:
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def cost() -> None:
    clips, random = read(SKELETONS / "hdm05"), np.random.default_rng(0)
    order = random.permutation(len(clips))
    examples = Examples([clips[index] for index in order[:50]])
    print(f"\nLearning from 50 examples: {seconds(lambda: Spotter(examples, SETTINGS)):.2f} s")
    joints = np.concatenate([clips[index][1].joints for index in order[50:]])

    def stream(minutes: int) -> Clip:
        clip = replace(clips[0][1], joints=np.resize(joints, (minutes * 60 * 30, *joints.shape[1:])))
        assert clip.skeletons.size  # Converted now, so that the jobs do not count it.
        return clip

    heading("Minutes at 30 Hz", "Cuts: CPU s, peak MB", "Spotting 50 examples: CPU s, peak MB")
    for minutes in (6, 60):
        clip = stream(minutes)
        jobs = partial(find_cuts, clip, SETTINGS), partial(spot, clip, examples, SETTINGS)
        row([minutes, *(f"{seconds(job):.1f}, {peak_mb(job):.0f}" for job in jobs)])
    heading("Live stage", "ms per person and frame at 30 Hz", "Slowest frame, ms")
    frames = list(snapshots(stream(5)))
    for title, stage in {
        "proposals": MotionProposer(SETTINGS),
        "50 examples": Spotter(examples, SETTINGS),
    }.items():
        costs = [1000 * seconds(partial(stage.step, frame)) for frame in frames]
        row([title, f"{np.mean(costs):.2f}", f"{max(costs):.0f}"])


if __name__ == "__main__":
    for part in sys.argv[1:] or ("accuracy", "cost"):
        {"accuracy": accuracy, "cost": cost}[part]()
