"""The shipped recogniser on Kinect data, which it never saw, and what it costs.

Usage: recognition.py [MODEL...]. With models of other seeds, the figures are means over all.
"""

import csv
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from common import DATA, heading, row

from action_annot.actions.clip_actions import action_stretches, clip_label
from action_annot.actions.live_actions import LiveActions
from action_annot.actions.prediction import Predictor
from action_annot.actions.recogniser import Recogniser
from action_annot.model.arrays import NS_PER_S
from action_annot.model.clip import Clip
from action_annot.model.labels import UNKNOWN
from action_annot.model.settings import Settings
from action_annot.model.skeleton import JOINT_NAMES, Joint, Skeleton
from action_annot.model.snapshot import PERSON, Entity, Snapshot
from action_annot.sensors.clip_file import labelled_clips, read_clip

Labelled = Sequence[tuple[str, Clip]]
Event = tuple[str, float, float]

SETS = "utkinect/clips", "nw_ucla/test", "utd_mhad/test"
SETTINGS = Settings()
MIN_IOU, LATE_S = 0.25, 1.0


def labelled(name: str) -> Labelled:
    return [(label, read_clip(path)) for label, path in labelled_clips([DATA / "skeletons" / name])]


def shared(label: str) -> str:
    return "pick_up" if label in ("pick_up_one_hand", "pick_up_two_hands") else label


def shared_accuracy(model: Recogniser, clips: Labelled) -> float:
    """Choosing among the labels that the model and the clips share."""
    names = {shared(label) for label, _ in clips} & set(map(shared, model.labels))
    choices = [label for label in model.labels if shared(label) in names]
    clips = [(shared(label), clip) for label, clip in clips if shared(label) in names]
    return float(np.mean([shared(clip_label(clip, model, choices)[0]) == label for label, clip in clips]))


def unknown_share(model: Recogniser, clips: Labelled) -> float:
    return float(np.mean([clip_label(clip, model)[0] == UNKNOWN for _, clip in clips]))


def snapshots(clip: Clip) -> Iterator[Snapshot]:
    for frame, people in enumerate(clip.skeletons):
        entities = (
            Entity(index, PERSON, joints[Joint.PELVIS], np.ones(3), skeleton=Skeleton(joints, np.ones(15)))
            for index, joints in enumerate(people)
        )
        yield Snapshot(round(frame / clip.fps * NS_PER_S), tuple(entities))


def live_events(clip: Clip, model: Recogniser) -> list[Event]:
    stage, events, last = LiveActions(model, SETTINGS.recognition), [], UNKNOWN
    for frame, snapshot in enumerate(snapshots(clip)):
        labels, now_s = stage.step(snapshot), frame / clip.fps
        name = labels[0][0].name if labels else UNKNOWN
        if name != UNKNOWN:
            events.append((name, events.pop()[1] if name == last else now_s, now_s + 1 / clip.fps))
        last = name
    return events


def _overlap_s(one: Event, other: Event, slack_s: float = 0) -> float:
    return max(0, min(one[2], other[2] + slack_s) - max(one[1], other[1])) * (one[0] == other[0])


def _iou(one: Event, other: Event) -> float:
    return _overlap_s(one, other) / (max(one[2], other[2]) - min(one[1], other[1]))


def stream_scores(model: Recogniser) -> list[float]:
    hits = found = true = minutes = 0.0
    delays_s, false = [], []
    for path in sorted((DATA / "skeletons" / "utkinect" / "streams").glob("*.npz")):
        clip, lines = read_clip(path), path.with_suffix(".csv").read_text().splitlines()[1:]
        truth = [(name, float(start), float(end)) for name, start, end in csv.reader(lines)]
        stretches = action_stretches(clip, model, SETTINGS.recognition)
        offline = [(one.name, one.start_s, one.end_s) for one in stretches if one.name != UNKNOWN]
        # A stream has each label once, so no interval is counted twice.
        hits += sum(any(_iou(one, event) >= MIN_IOU for one in offline) for event in truth)
        found, true, minutes = found + len(offline), true + len(truth), minutes + clip.duration_s / 60
        live = live_events(clip, model)
        for event in truth:
            delays_s += [max(0, one[1] - event[1]) for one in live if _overlap_s(one, event, LATE_S)][:1]
        false += [one[0] for one in live if not any(_overlap_s(one, event, LATE_S) for event in truth)]
    not_walks = sum(name != "walk" for name in false)
    detected, delay_s = len(delays_s) / true, float(np.median(delays_s))
    return [2 * hits / (found + true), detected, delay_s, len(false) / minutes, not_walks / minutes]


def clip_scores(model: Recogniser, clips: Labelled) -> list[float]:
    truth = np.array([shared(label) if shared(label) in model.labels else UNKNOWN for label, _ in clips])
    names, confidences = map(np.array, zip(*(clip_label(clip, model) for _, clip in clips), strict=True))
    right, outside = names == truth, truth == UNKNOWN
    error = np.abs(np.bincount((10 * confidences).astype(int), confidences - right)).sum() / len(clips)
    rejected = right[outside].mean() if outside.any() else np.nan
    return [shared_accuracy(model, clips), right[~outside].mean(), rejected, error]


def cost(model: Recogniser) -> None:
    heading("People at 30 Hz", "Recognition", "Prediction", "Offline")
    walk = read_clip(DATA / "skeletons" / "cmu" / "86_01.npz").skeletons
    for people in 1, 4:
        clip = Clip(walk + np.arange(people)[:, None, None] * [1, 0, 0], JOINT_NAMES, 30)
        frames, costs_s = list(snapshots(clip)), []
        for stage in LiveActions(model, SETTINGS.recognition), Predictor({}, SETTINGS.prediction):
            start_s = time.process_time()
            list(map(stage.step, frames))
            costs_s.append(time.process_time() - start_s)
        start_s = time.process_time()
        action_stretches(clip, model, SETTINGS.recognition)
        costs_s.append(time.process_time() - start_s)
        row([people, *(f"{1000 * seconds / people / len(frames):.2f} ms" for seconds in costs_s)])


def main(paths: Sequence[Path]) -> None:
    models = [Recogniser.load(path) for path in (None, *paths)]
    heading("Set", "Among shared labels", "Each", "Among all labels", "Others unknown", "Calibration error")
    for name in SETS:
        clips = labelled(name)
        scores = np.array([clip_scores(model, clips) for model in models])
        first, *others = ("" if np.isnan(share) else f"{share:.1%}" for share in scores.mean(axis=0))
        row([name, first, ", ".join(f"{100 * share:.1f}" for share in scores[:, 0]), *others])
    heading("Interval F1", "Detected live", "Median delay, s", "False events a minute", "Without walk")
    row([f"{score:.2f}" for score in np.mean([stream_scores(model) for model in models], axis=0)])
    cost(models[0])


if __name__ == "__main__":
    main([Path(path) for path in sys.argv[1:]])
