"""`train` with default settings on public skeleton sets, and what transfers to another set.

With --ablation, the table of the skeleton transfer paper, on shorter runs.
"""

import sys
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from common import COMMAND, DATA, heading, row, run
from recognition import Labelled, labelled, shared_accuracy, unknown_share

from action_annot.actions.clip_actions import clip_label
from action_annot.actions.recogniser import Recogniser
from action_annot.training.action_examples import Take
from action_annot.training.action_recipe import Recipe
from action_annot.training.action_scores import Confusion
from action_annot.training.action_training import Trainer

SEEDS = 0, 1, 2
ABLATION_STEPS = 500
STRANGE = "hop", "lie_down", "rotate_arms", "elbow_to_knee", "grab_high", "kick"


def trained(name: str, seed: int) -> Recogniser:
    with TemporaryDirectory() as folder:
        model = Path(folder) / "model.onnx"
        run(COMMAND, "train", DATA / "skeletons" / name / "train", "-o", model, "--seed", seed)
        return Recogniser.load(model)


def mean_and_each(shares: list[float]) -> str:
    return f"{np.mean(shares):.1%} ({', '.join(f'{100 * share:.1f}' for share in shares)})"


def _among_own(model: Recogniser, clips: Labelled) -> float:
    choices = sorted({label for label, _ in clips})
    return float(np.mean([clip_label(clip, model, choices)[0] == label for label, clip in clips]))


def defaults() -> None:
    heading("Trained on", "Tested on", "Right, over three seeds")
    for name in "utd_mhad", "sbu", "nw_ucla":
        models, clips = [trained(name, seed) for seed in SEEDS], labelled(f"{name}/test")
        row([name, "its test part", mean_and_each([Confusion.of(one, clips).accuracy for one in models])])
    row([name, "the same, among its labels", mean_and_each([_among_own(one, clips) for one in models])])
    clips = labelled("utkinect/clips")
    row([name, "utkinect, six classes", mean_and_each([shared_accuracy(one, clips) for one in models])])
    clips = [entry for entry in labelled("hdm05") if entry[0] in STRANGE]
    row([name, "other actions, as unknown", mean_and_each([unknown_share(one, clips) for one in models])])


def ablation() -> None:
    heading("Normalisation", "Time augmentation", "Noise", "nw_ucla test", "utkinect")
    takes = [Take(clip, [(label, 0, clip.duration_s)]) for label, clip in labelled("nw_ucla/train")]
    own, other = labelled("nw_ucla/test"), labelled("utkinect/clips")
    for normalise, time, noise in product((False, True), repeat=3):
        scores = []
        for seed in SEEDS:
            switches = {"normalise": normalise, "time_augmentation": time, "noise": noise}
            trainer = Trainer(
                takes, Recipe(**switches, body_augmentation=False, pretrained=False, seed=seed), {}
            )
            trainer.learn(takes, ABLATION_STEPS)
            model = trainer.recogniser
            scores.append((Confusion.of(model, own).accuracy, shared_accuracy(model, other)))
        marks = ("yes" if switch else "" for switch in (normalise, time, noise))
        row([*marks, *(f"{share:.1%}" for share in np.mean(scores, axis=0))])


if __name__ == "__main__":
    ablation() if "--ablation" in sys.argv else defaults()
