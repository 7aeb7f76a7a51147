"""Cuts on CMU's subject 86, beside ruptures: `python benchmarks/segmentation.py`."""

import csv
from collections.abc import Callable, Sequence
from dataclasses import replace
from math import ceil

import numpy as np
import ruptures
from common import DATA, heading, row
from scipy.ndimage import uniform_filter1d
from spotting import snapshots

from action_annot.actions.proposals import MotionProposer
from action_annot.actions.temporal_cut import LIVE_LAG_S, find_cuts
from action_annot.model.clip import Clip
from action_annot.model.settings import MotionSettings
from action_annot.model.skeleton import HIPS, Joint
from action_annot.sensors.clip_file import read_clip

CMU = DATA / "skeletons" / "cmu"
TUNING_TRIALS, OTHER_TRIALS = ("86_01", "86_09"), ("86_05", "86_10")
MARGIN_S = 0.5


def labelled(trial: str) -> list[dict[str, str]]:
    return list(csv.DictReader((CMU / f"{trial}.cuts.csv").read_text().splitlines()))


def cut_f1(method: Callable[[Clip], list[float]], trials: Sequence[str]) -> float:
    """Over all these trials' cuts. Each labelled range takes one cut."""
    hits = total = 0
    for trial in trials:
        cuts = method(read_clip(CMU / f"{trial}.npz"))
        rows = labelled(trial)[:-1]
        total += len(cuts) + len(rows)
        for truth in rows:
            early_s, late_s = (
                float(truth["end_earliest_s"]) - MARGIN_S,
                float(truth["end_latest_s"]) + MARGIN_S,
            )
            if near := [cut for cut in cuts if early_s <= cut <= late_s]:
                cuts.remove(near[0])
                hits += 1
    return 2 * hits / total


def offline(clip: Clip) -> list[float]:
    return find_cuts(clip, MotionSettings())


def online(clip: Clip) -> list[float]:
    return find_cuts(clip, MotionSettings(), LIVE_LAG_S)


def noisy(clip: Clip) -> list[float]:
    joints = np.random.default_rng(0).normal(clip.joints[::2], 0.015)
    return offline(replace(clip, joints=joints, fps=clip.fps / 2))


def by_ruptures(penalty: float) -> Callable[[Clip], list[float]]:
    """Kernel change points on the mean and spread of the pose in each second."""

    def method(clip: Clip) -> list[float]:
        joints = clip.skeletons[:, 0] - clip.skeletons[:, 0, Joint.PELVIS, None]
        flat = joints[..., 0] + 1j * joints[..., 1]
        flat *= np.exp(-1j * np.angle(flat[:, HIPS[:1]]))
        pose, second = np.hstack([flat.real, flat.imag, joints[..., 2]]), round(clip.fps)
        mean, square = (uniform_filter1d(pose**power, second, axis=0) for power in (1, 2))
        features = np.hstack([mean, 2 * np.sqrt(np.abs(square - mean**2))])
        ends = ruptures.KernelCPD("rbf", min_size=3 * second).fit(features).predict(pen=penalty)
        return [end / clip.fps for end in ends[:-1]]

    return method


def grouping(live: bool) -> tuple[float, float]:
    """Over pairs of seconds in all trials: the share with one name that have one label, and the reverse."""
    proposer, names, labels = MotionProposer(MotionSettings()), [], []
    for trial in TUNING_TRIALS + OTHER_TRIALS:
        clip, rows = read_clip(CMU / f"{trial}.npz"), labelled(trial)
        if live:
            shown = [proposer.step(snapshot).get(0) for snapshot in snapshots(clip)][:: round(clip.fps)]
            named = {second: one[0].name for second, one in enumerate(shown) if one}
        else:
            parts = proposer.divide(clip)
            named = {
                second: one.name for one in parts for second in range(ceil(one.start_s), ceil(one.end_s))
            }
        names += named.values()
        labels += [next(one["label"] for one in rows if second <= float(one["end_s"])) for second in named]
    same_name, same_label = (np.array(values)[:, None] == values for values in (names, labels))
    return same_label[same_name].mean(), same_name[same_label].mean()


def main() -> None:
    every = TUNING_TRIALS + OTHER_TRIALS
    penalty = max((5, 10, 15, 20, 30, 40, 60), key=lambda penalty: cut_f1(by_ruptures(penalty), every))
    heading("Method", "Cut F1, four trials", " and ".join(TUNING_TRIALS), " and ".join(OTHER_TRIALS))
    for title, method in {
        "offline (`segment`)": offline,
        "online": online,
        "offline, 12 Hz, 15 mm noise": noisy,
        f"ruptures, at its best penalty for the four ({penalty})": by_ruptures(penalty),
    }.items():
        row([title, *(f"{cut_f1(method, trials):.3f}" for trials in (every, TUNING_TRIALS, OTHER_TRIALS))])
    heading("Grouping", "Precision", "Recall")
    for title, live in {"offline": False, "live": True}.items():
        row([title, *(f"{share:.2f}" for share in grouping(live))])


if __name__ == "__main__":
    main()
