"""Prediction on the CMU subjects that no model has seen: joints, radius, next action, zones, paths and cost.

Usage: python benchmarks/prediction.py [MODELS...]

Each of MODELS is a folder that tools/train_forecaster.py wrote. Figures are means over them, and by default
those of the shipped networks.
"""

import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import DATA, heading, row

from action_annot.actions.activities import ActivityTracker
from action_annot.actions.clip_forecast import futures_along, predict_clip
from action_annot.actions.floor_area import FloorArea
from action_annot.actions.forecast_features import moments_of
from action_annot.actions.forecaster import FORECASTER, PATH_TIMES_S, Forecaster, forecast_joints
from action_annot.actions.network import SHIPPED, Network
from action_annot.actions.next_action import KIND, NEXT_ACTION, ActionHistory, NextActions, slot_of
from action_annot.actions.path_events import LivePaths, path_stretches
from action_annot.actions.prediction import Predictor
from action_annot.actions.recogniser import Recogniser
from action_annot.actions.zone_times import zone_times_s
from action_annot.model.arrays import NS_PER_S, Floats
from action_annot.model.cell_file import load_cell
from action_annot.model.clip import Clip
from action_annot.model.labels import ACTIONS, UNKNOWN, Label
from action_annot.model.settings import PredictionSettings
from action_annot.model.skeleton import JOINT_NAMES, Joint, Skeleton
from action_annot.model.snapshot import PERSON, Entity, Snapshot
from action_annot.model.zone import Circle, Zone
from action_annot.sensors.clip_file import read_clip
from action_annot.training.forecast_examples import Motion, tracker_noise

UNSEEN = 13, 16, 40, 41, 86, 113
CMU = DATA / "skeletons" / "cmu"
CLEAN = "Clean, 24 Hz"
LEADS_S = 0.1, 0.5, 1.0

View = Callable[[Clip, np.random.Generator], tuple[Clip, Clip]]
"""From a clip to what a tracker gives, and the truth in the same joints at the clip's own rate."""


def tracked(clip: Clip, rng: np.random.Generator) -> tuple[Clip, Clip]:
    truth = Clip(clip.skeletons, JOINT_NAMES, clip.fps)
    noise = tracker_noise(len(clip.joints), clip.fps, rng.uniform(0.025, 0.045), rng)[:, None, : len(Joint)]
    return replace(truth, joints=truth.joints + noise), truth


def flickering(clip: Clip, rng: np.random.Generator) -> tuple[Clip, Clip]:
    return replace(
        clip, joints=np.where(rng.random((*clip.joints.shape[:3], 1)) < 0.2, np.nan, clip.joints)
    ), clip


def thinned(stride: int) -> View:
    return lambda clip, _: (replace(clip, joints=clip.joints[::stride], fps=clip.fps / stride), clip)


VIEWS: dict[str, View] = {
    CLEAN: thinned(1),
    "8 Hz": thinned(3),
    "2 Hz": thinned(12),
    "Tracker's noise, 25-45 mm": tracked,
    "A fifth of joints missing": flickering,
}


def joint_scores(forecaster: Forecaster, seen: Clip, truth: Clip, horizon_s: float) -> Floats | None:
    """Frames, the mean error, that of constant root velocity, and the share within the radius."""
    frames = np.arange(1, len(seen.joints))
    due = (frames / seen.fps + horizon_s) * truth.fps
    frames, due = frames[due <= len(truth.joints) - 1], due[due <= len(truth.joints) - 1]
    if not len(frames):
        return None
    before, after = truth.joints[np.floor(due).astype(int)], truth.joints[np.ceil(due).astype(int)]
    true = before + (after - before) * (due % 1)[:, None, None, None]
    predicted, radii_m = predict_clip(forecaster, seen, horizon_s)
    roots = seen.select(["pelvis"])
    coasted = seen.joints[frames] + (roots[frames] - roots[frames - 1]) * seen.fps * horizon_s
    errors_m, baseline_m = (
        np.linalg.norm(joints - true, axis=-1) for joints in (predicted.joints[frames], coasted)
    )
    known = np.isfinite(errors_m)
    covered = (errors_m <= radii_m[frames])[known]
    return np.array([len(frames), errors_m[known].mean(), np.nanmean(baseline_m), covered.mean()])


def trial_scores(forecaster: Forecaster, clips: Sequence[Clip], view: View, horizon_s: float) -> Floats:
    rng = np.random.default_rng(0)
    scores = (joint_scores(forecaster, *view(clip, rng), horizon_s) for clip in clips)
    return np.array([score for score in scores if score is not None])


def zone_errors_s(forecaster: Forecaster, clips: Sequence[Clip]) -> Floats:
    """Ours and constant velocity's, for circles near the path. Times are capped at the forecast's end."""
    rng, errors_s, end_s = np.random.default_rng(0), [], PATH_TIMES_S[-1]
    for clip in clips:
        joints = forecast_joints(clip)[:, 0]
        joints[:, len(Joint) :] = np.nan
        pelvis, frames = joints[:, Joint.PELVIS, :2], np.arange(1, len(joints), 6)
        centers = pelvis[rng.integers(len(pelvis), size=6)] + rng.normal(0, 0.6, (6, 2))
        areas = {
            str(c): FloorArea(Zone(circle=Circle(center=tuple(c), radius=rng.uniform(0.3, 0.7))))
            for c in centers
        }
        ahead_s, own = np.arange(0, end_s, 0.05), []
        for batch, _, futures in futures_along(forecaster, joints, clip.fps, frames):
            moves = (pelvis[batch] - pelvis[batch - 1])[:, None] * clip.fps * ahead_s[:, None]
            for name, ours_s in zone_times_s(areas, futures).items():
                inside = np.append(np.flatnonzero(areas[name].holds(joints).any(axis=1)), np.inf)
                true_s = (inside[np.searchsorted(inside, batch)] - batch) / clip.fps
                coasted = areas[name].holds(joints[batch, None, :, :2] + moves[:, :, None]).any(axis=2)
                times_s = np.minimum([true_s, ours_s, np.where(coasted, ahead_s, np.inf).min(axis=1)], end_s)
                is_known = np.isfinite(true_s) | (batch + end_s * clip.fps < len(joints))
                counts = is_known & (true_s > 0) & (times_s.min(axis=0) < end_s)
                own += [[*abs(t[1:] - t[0]), t[0] < end_s] for t in times_s.T[counts]]
        errors_s += own
    errors = np.array(errors_s)
    return np.array([errors[errors[:, 2] > 0, :2].mean(axis=0), errors[:, :2].mean(axis=0)])


def next_action_hits(
    folder: Path, motions: Sequence[Motion], actions: Sequence[Sequence[str]], rate_hz: int
) -> Floats:
    """For each lead: changes, and the shares guessed right by us and by the commonest successor.

    Each trial starts afresh, with no habits from the others.
    """
    forecaster, hits = Forecaster(folder / FORECASTER.name), defaultdict(list)
    successors = np.array(Network(folder / NEXT_ACTION.name, KIND).card["successors"])
    for motion, names in zip(motions, actions, strict=True):
        begins = [f for f in range(1, len(names)) if names[f] not in (names[f - 1], UNKNOWN)]
        if not begins:
            continue
        expecting, history = NextActions(ACTIONS, folder / NEXT_ACTION.name), ActionHistory()
        # A guess counts only if it is made after the action before has begun.
        asked = {
            frame: (lead_s, names[begin])
            for earlier, begin in zip([0, *begins], begins, strict=False)
            for lead_s in LEADS_S
            if (frame := begin - round(lead_s * rate_hz)) >= earlier
        }
        for frame, name in enumerate(names):
            stamp_ns = frame * NS_PER_S // rate_hz
            expecting.observe(history, stamp_ns, [Label("action", name)])
            if frame in asked:
                times_s = np.arange(len(motion.joints)) / motion.fps
                moments = moments_of(times_s, motion.joints, np.array([round(frame * motion.fps / rate_hz)]))
                (guess,) = expecting.expect([history], stamp_ns, moments, forecaster(moments))
                commonest = ACTIONS[
                    np.argmax(successors[slot_of(history.last)] * (np.array(ACTIONS) != name))
                ]
                lead_s, true = asked[frame]
                hits[lead_s].append([guess.name == true, commonest == true, guess.confidence])
    return np.array([[len(hits[lead_s]), *np.mean(hits[lead_s], axis=0)] for lead_s in LEADS_S])


def path_rows(forecaster: Forecaster, clips: Sequence[Clip]) -> Iterator[list[object]]:
    """Subject 16's walks and runs, by CMU's descriptions of them."""
    described = dict(line.split("\t")[0:4:3] for line in (CMU / "trials.tsv").read_text().splitlines())
    kinds = {"90-degree left turn": [], "90-degree right turn": [], "veer": [], "stop": [], "straight": []}
    for clip in clips:
        text = described[Path(clip.source).stem]
        if Path(clip.source).stem.startswith("16_") and ("walk" in text or "run" in text):
            kind = next((kind for kind in kinds if kind in text), "straight")
            kinds[kind].append({stretch.name for stretch in path_stretches(clip, forecaster)})
    for kind, found in kinds.items():
        counts = (
            sum(name in names for names in found) for name in ("turn_left", "turn_right", "stop", "departure")
        )
        yield [kind, len(found), *counts]


def live_cost_ms(clip: Clip, people: int) -> float:
    """Processor time for each person and frame at 30 Hz, with the example's zones and activities."""
    cell, sure = load_cell(Path(__file__).parents[1] / "config" / "fetch_ladder.yaml"), np.ones(len(Joint))
    predictor, paths = Predictor(cell.zones, PredictionSettings()), LivePaths()
    activities = ActivityTracker(cell.activities, cell.exits | cell.zones, ACTIONS)
    snapshots = [
        Snapshot(
            frame * NS_PER_S // 30,
            tuple(
                Entity(i, PERSON, joints[2] + i, sure[:3], {}, Skeleton(joints + i, sure))
                for i in range(people)
            ),
        )
        for frame, joints in enumerate(clip.skeletons[:, 0])
    ]
    start_s = time.process_time()
    for snapshot in snapshots:
        paths.step(snapshot, predictor.step(snapshot))
        activities.step(snapshot)
    return 1000 * (time.process_time() - start_s) / len(snapshots) / people


def main(folders: Sequence[Path]) -> None:
    from action_annot.training.next_action_training import RATE_HZ, live_actions

    clips = [read_clip(path) for subject in UNSEEN for path in sorted(CMU.glob(f"{subject}_*.npz"))]
    forecasters = [Forecaster(folder / FORECASTER.name) for folder in folders]
    heading(
        "Input",
        "Horizon",
        "Error",
        "Constant root velocity",
        "Ratio",
        "Ratio over all frames",
        "Within the radius",
    )
    for name, view in VIEWS.items():
        trials = clips if name == CLEAN else clips[::3]
        for horizon_s in (0.4, 1.0):
            scores = np.mean(
                [trial_scores(forecaster, trials, view, horizon_s) for forecaster in forecasters], axis=0
            )
            (_, ours, theirs, covered), pooled = scores.mean(axis=0), scores[:, 0] @ scores[:, 1:3]
            errors = f"{1000 * ours:.0f} mm", f"{1000 * theirs:.0f} mm"
            row(
                [
                    name,
                    f"{horizon_s} s",
                    *errors,
                    f"{ours / theirs:.3f}",
                    f"{pooled[0] / pooled[1]:.3f}",
                    f"{covered:.1%}",
                ]
            )

    heading("Error in the time to a zone", "Ours", "Constant velocity")
    errors_s = np.mean([zone_errors_s(forecaster, clips) for forecaster in forecasters], axis=0)
    for name, (ours, theirs) in zip(("Entries within 3 s", "Those and false alarms"), errors_s, strict=True):
        row([name, f"{ours:.2f} s", f"{theirs:.2f} s"])

    heading("Before the next action begins", "Changes", "Ours", "Commonest successor", "Our mean probability")
    motions = [
        Motion(forecast_joints(replace(c, joints=c.skeletons, joint_names=JOINT_NAMES))[:, 0], c.fps)
        for c in clips
    ]
    actions = live_actions(motions, Recogniser.load())
    hits = np.mean([next_action_hits(folder, motions, actions, RATE_HZ) for folder in folders], axis=0)
    for lead_s, (count, *shares) in zip(LEADS_S, hits, strict=True):
        row([f"{lead_s} s", int(count), *(f"{share:.0%}" for share in shares)])

    heading("Described as", "Trials", "`turn_left`", "`turn_right`", "`stop`", "`departure`")
    for cells in path_rows(forecasters[0], clips):
        row(cells)

    heading("People", "Prediction, paths and activities, for each person and frame")
    for people in (1, 5):
        row([people, f"{live_cost_ms(read_clip(CMU / '40_02.npz'), people):.2f} ms"])


if __name__ == "__main__":
    main([Path(folder) for folder in sys.argv[1:]] or [SHIPPED])
