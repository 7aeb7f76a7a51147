"""Tool tasks: hands and labels from simulated pixels, labels and strokes in CMU trials, and their cost."""

import csv
import json
import time
import tracemalloc
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from common import DATA, HERE, annotate, heading, row, simulated

from action_annot.actions.pairs.live import PairRecogniser
from action_annot.actions.pairs.offline import pair_events
from action_annot.actions.tools.features import WINDOW
from action_annot.actions.tools.fingerprint import ARMS, Fingerprints
from action_annot.actions.tools.live import ToolRecogniser
from action_annot.actions.tools.offline import recognise_tool, tool_uses
from action_annot.actions.tools.strokes import next_stroke
from action_annot.actions.tools.tasks import TASKS
from action_annot.actions.trail import HANDS, RATE_HZ, trails_of
from action_annot.annotation.store import Annotation
from action_annot.model.arrays import NS_PER_S, Floats
from action_annot.model.clip import Clip
from action_annot.model.settings import PairSettings, ToolSettings
from action_annot.model.skeleton import JOINT_NAMES, Skeleton, straight_hands
from action_annot.model.snapshot import PERSON, Entity, Snapshot
from action_annot.sensors.clip_file import read_clip

SETTINGS = ToolSettings()
CMU = DATA / "skeletons" / "cmu"
HELD_OUT = "13_", "16_", "40_", "41_", "86_", "113_"


def tally(counts: Mapping[str, int], as_shares: bool = False) -> str:
    total = sum(counts.values())
    ordered = Counter(counts).most_common()
    return ", ".join(f"{name} {f'{count / total:.0%}' if as_shares else count}" for name, count in ordered)


def first_skeletons(snapshots: Iterable[Snapshot]) -> dict[int, Skeleton]:
    return {s.stamp_ns: e.skeleton for s in snapshots for e in s.entities if e.label == PERSON and e.skeleton}


def around_offset_mm(errors: Floats) -> Floats:
    return 1000 * np.linalg.norm(errors - errors.mean(axis=0), axis=1)


def workbench(seed: int) -> None:
    bag = simulated("--scene", "workbench", "--sensors", 1, "--seed", seed)
    lines = (bag / "truth.jsonl").read_text().splitlines()
    truth = first_skeletons(Snapshot.from_json(json.loads(line)) for line in lines)
    with TemporaryDirectory() as folder, Annotation(annotate(bag, Path(folder))[1]) as annotation:
        found = first_skeletons(annotation.snapshots())
        labels = [one for one in annotation.intervals() if one.kind in ("tool", "writing")]
    heading(f"Simulated, seed {seed}", "Hand error", "From the skeleton alone", "Frames labelled")
    blob, plain, worked = [], [], set()
    for task in json.loads((bag / "interactions.json").read_text())["interactions"]:
        stamps_ns = [stamp for stamp in truth if task["start_ns"] <= stamp <= task["end_ns"]]
        true = np.array([truth[stamp].hands[1] for stamp in stamps_ns])
        blob.append(np.array([found[stamp].hands[1] for stamp in stamps_ns]) - true)
        plain.append(straight_hands(np.array([found[stamp].joints for stamp in stamps_ns]))[:, 1] - true)
        said = (sorted((i.kind, i.label) for i in labels if i.start_ns <= s <= i.end_ns) for s in stamps_ns)
        names = Counter(" ".join(label for _, label in own) or "none" for own in said)
        errors = (f"{around_offset_mm(own[-1]).mean():.1f} mm" for own in (blob, plain))
        row([task["label"], *errors, tally(names, as_shares=True)])
        worked.update(stamps_ns)
    for title, combined in (
        ("All, with an offset for each task", lambda own: np.concatenate([*map(around_offset_mm, own)])),
        ("All, with one offset", lambda own: around_offset_mm(np.concatenate(own))),
    ):
        row([title, *(f"{combined(own).mean():.1f} mm" for own in (blob, plain)), ""])
    idle = [any(i.start_ns <= s <= i.end_ns for i in labels) for s in truth.keys() - worked]
    row(["Between the tasks", "", "", f"any {np.mean(idle):.0%}"])


def captured() -> None:
    with (HERE / "cmu_tool_trials.csv").open() as file:
        spans = list(csv.DictReader(file))
    groups = defaultdict(list)
    for trial, label in {span["trial"]: span["label"] for span in spans}.items():
        groups["held out" if trial.startswith(HELD_OUT) else "trained on", label].append(trial)
    heading("CMU tool trials", "Task", "Taken for", "In a forced choice")
    for (part, label), trials in sorted(groups.items()):
        clips = [read_clip(CMU / f"{trial}.npz") for trial in trials]
        names = (
            Counter(recognise_tool(c, SETTINGS, choices).name for c in clips) for choices in (None, TASKS[1:])
        )
        row([part, label, *map(tally, names)])

    heading("Held-out CMU trials", "Minutes", "Share with a task")
    with (CMU / "trials.tsv").open() as file:
        trials = [t for t in csv.DictReader(file, delimiter="\t") if t["trial"].startswith(HELD_OUT)]
    trials = [t for t in trials if t["trial"] not in {span["trial"] for span in spans}]
    # Subject 86 goes through many activities in each trial, and some of them are tool tasks.
    trials = [t for t in trials if not t["trial"].startswith("86_")]
    for word in ("walk", "carry", "wav", ""):
        clips = [read_clip(CMU / f"{t['trial']}.npz") for t in trials if word in t["description"].lower()]
        uses = [use.stretch for clip in clips for use in tool_uses(clip, SETTINGS)]
        total_s, labelled_s = sum(clip.duration_s for clip in clips), sum(u.end_s - u.start_s for u in uses)
        row([word or "all but the tool trials", f"{total_s / 60:.1f}", f"{labelled_s / total_s:.1%}"])

    heading("Next stroke, CMU", "Predicted", "Error of its end", "If the hand stayed")
    for label in ("hammer", "tighten", "wipe"):
        errors = [
            error for span in spans if span["label"] == label and span["side"] for error in strokes(span)
        ]
        made = np.array([error for error in errors if error])
        row(
            [
                label,
                f"{len(made) / len(errors):.0%}",
                *(f"{1000 * mean:.0f} mm" for mean in made.mean(axis=0)),
            ]
        )


def strokes(span: Mapping[str, str]) -> Iterable[tuple[float, float] | None]:
    (trail,), side = trails_of(read_clip(CMU / f"{span['trial']}.npz")), int(span["side"] == "right")
    hand = trail.points[:, HANDS[side]]
    for now in range(
        int(float(span["start_s"]) * RATE_HZ) + WINDOW, int((float(span["end_s"]) - 1) * RATE_HZ), 4
    ):
        prints = Fingerprints(trail.points[None, now + 1 - WINDOW : now + 1, ARMS[side]])
        if stroke := next_stroke(prints, 0, trail.stamp_ns(now)):
            true = [
                np.interp(stroke.end_ns / NS_PER_S * RATE_HZ, np.arange(len(hand)), axis) for axis in hand.T
            ]
            yield float(np.linalg.norm(stroke.place - true)), float(np.linalg.norm(hand[now] - true))
        else:
            yield None


def costs() -> None:
    """Two people at 30 Hz: one hammers, and the other stands 1.2 m away."""
    hammering = read_clip(CMU / "62_07.npz")
    one = hammering.skeletons[::2]
    pair = Clip(np.concatenate([one, one[:1] + 0 * one + (1.2, 0, 0)], axis=1), JOINT_NAMES, 30)
    heading("Offline, two people at 30 Hz", "Tools", "Pairs", "Peak memory")
    tool_uses(pair, SETTINGS)
    for minutes in (6, 60):
        clip, cells = (
            replace(pair, joints=np.resize(pair.joints, (minutes * 1800, *pair.joints.shape[1:]))),
            [],
        )
        tracemalloc.start()
        for work, settings in ((tool_uses, SETTINGS), (pair_events, PairSettings())):
            start = time.process_time()
            work(clip, settings)
            cells.append(f"{time.process_time() - start:.2f} s")
        row([f"{minutes} min", *cells, f"{tracemalloc.get_traced_memory()[1] / 1e6:.0f} MB"])
        tracemalloc.stop()
    heading("Live", "For each person and frame")
    snapshots = [
        Snapshot(
            round((frame + 1) * NS_PER_S / 30),
            tuple(
                Entity(i, PERSON, j[0], j[0], skeleton=Skeleton(j, np.ones(len(j))))
                for i, j in enumerate(people)
            ),
        )
        for frame, people in enumerate(pair.joints)
    ]
    for stage in (ToolRecogniser(SETTINGS), PairRecogniser(PairSettings())):
        start = time.process_time()
        for snapshot in snapshots:
            stage.step(snapshot)
        row([type(stage).__name__, f"{1000 * (time.process_time() - start) / len(snapshots) / 2:.2f} ms"])


if __name__ == "__main__":
    workbench(101)
    if DATA.is_dir():
        captured()
        costs()
