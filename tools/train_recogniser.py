"""Trains the shipped action recogniser on CMU mocap and on simulated stick figures.

Usage: python tools/train_recogniser.py CMU_FOLDER [--seed N] [-o MODEL]

cmu_actions.csv is model-labelled: from CMU's descriptions, pictures of the trials and the pelvis's speed.
"""

import argparse
import csv
from collections import defaultdict
from pathlib import Path

import numpy as np

from action_annot.actions.recogniser import SHIPPED_RECOGNISER
from action_annot.actions.windows import resample
from action_annot.model.arrays import Floats
from action_annot.model.clip import Clip
from action_annot.model.labels import UNKNOWN
from action_annot.model.skeleton import JOINT_NAMES
from action_annot.sensors.clip_file import read_clip
from action_annot.simulation.puppet import FPS, Puppet
from action_annot.simulation.puppet_takes import standing_take, walking_take
from action_annot.training.action_examples import Take
from action_annot.training.action_recipe import Recipe
from action_annot.training.action_training import Trainer

KEPT_OUT = {"13", "16", "40", "41", "86", "113"}
STEPS = 7000
STANDING_TAKES, WALKING_TAKES, ACTIONS_PER_TAKE = 1200, 1200, 4
BACKDROPS = {UNKNOWN: 5, "walk": 2}
CALIBRATION_STRIDE = 12


def cmu_takes(folder: Path) -> list[Take]:
    parts = defaultdict(list)
    with Path(__file__).with_name("cmu_actions.csv").open() as file:
        for trial, label, start_s, end_s in list(csv.reader(file))[1:]:
            parts[trial].append((label, float(start_s), float(end_s)))
    assert not KEPT_OUT & {trial.partition("_")[0] for trial in parts}
    clips = {trial: read_clip(folder / f"{trial}.npz") for trial in parts}
    return [
        Take(Clip(clip.skeletons[:, :1], JOINT_NAMES, clip.fps), parts[trial], "cmu")
        for trial, clip in clips.items()
    ]


def simulated_takes(cmu: list[Take], rng: np.random.Generator) -> list[Take]:
    takes = [_take(standing_take(rng, ACTIONS_PER_TAKE)) for _ in range(STANDING_TAKES)]
    walks = [(take.clip, *part[1:]) for take in cmu for part in take.parts if part[0] == "walk"]
    walks = [(clip, start_s, end_s) for clip, start_s, end_s in walks if end_s - start_s > 2]
    for index in rng.integers(len(walks), size=WALKING_TAKES):
        clip, start_s, end_s = walks[index]
        start_s = rng.uniform(start_s, max(start_s, end_s - 6))
        at_s = np.arange(start_s, min(end_s, start_s + 6), 1 / FPS)
        legs = resample(np.arange(len(clip.joints)) / clip.fps, clip.joints[:, 0], at_s)
        takes.append(_take(walking_take(rng, legs), legs))
    return takes


def _take(puppet: Puppet, legs: Floats | None = None) -> Take:
    return Take(Clip(puppet.skeletons(legs)[:, None], JOINT_NAMES, FPS), puppet.parts, "simulated")


def train(cmu: list[Take], seed: int, steps: int = STEPS) -> Trainer:
    rng = np.random.default_rng(seed)
    takes = cmu + simulated_takes(cmu, rng)
    trainer = Trainer(takes, Recipe(pretrained=False, steps=steps, seed=seed), BACKDROPS)
    held_out = takes[::CALIBRATION_STRIDE]
    trainer.learn([take for take in takes if take not in held_out], steps)
    trainer.calibrate(held_out)
    return trainer


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cmu", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--output", "-o", type=Path, default=SHIPPED_RECOGNISER)
    options = parser.parse_args()
    train(cmu_takes(options.cmu), options.seed).save(options.output)
