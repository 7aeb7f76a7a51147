"""Trains the shipped forecaster and next-action networks on CMU mocap and on the simulator's people.

Usage: python tools/train_forecaster.py CMU_FOLDER [--seed N] [-o FOLDER] [--next-action-only]

The next action is learned from the shipped recogniser's labels, so train it again when that changes.
"""

import argparse
from pathlib import Path

import numpy as np

from action_annot.actions import forecaster, next_action
from action_annot.actions.network import SHIPPED
from action_annot.actions.recogniser import Recogniser
from action_annot.model.clip import Clip
from action_annot.model.skeleton import JOINT_NAMES
from action_annot.sensors.clip_file import read_clip
from action_annot.simulation.body import pick_bodies
from action_annot.simulation.key_poses import Spot
from action_annot.simulation.paths import direction
from action_annot.simulation.script import Script
from action_annot.training.forecast_examples import Motion
from action_annot.training.forecast_training import save_forecaster, train_forecaster
from action_annot.training.next_action_training import (
    changes_of,
    live_actions,
    save_next_action,
    train_next_action,
)

KEPT_OUT = {"13", "16", "40", "41", "86", "113"}
CALIBRATING = {"02", "08", "15", "56", "104", "111", "128"}
"""Subjects that set the radius, and so are not learned from."""
ROUNDS, MIN_TRIAL_S = 20, 0.8
ERRANDS, ERRAND_S, ERRAND_FPS = 40, 15, 15


def cmu_motions(folder: Path) -> dict[str, list[Motion]]:
    """By subject, without those that are kept out."""
    motions: dict[str, list[Motion]] = {}
    for path in sorted(folder.glob("*.npz")):
        if (subject := path.name.partition("_")[0]) not in KEPT_OUT:
            motions.setdefault(subject, []).extend(_motions(read_clip(path)))
    return motions


def errand(rng: np.random.Generator) -> Motion:
    """A simulated person walks about, and does something at each stop."""
    script = Script(Spot(pick_bodies(rng, 1)[0], np.zeros(2), 0)).wait(rng.uniform(0.1, 1))
    while script.duration_s < ERRAND_S:
        headings = script.spot.heading + rng.normal(0, 0.8, rng.integers(1, 5)).cumsum()
        legs = rng.uniform(0.9, 2, (len(headings), 1)) * np.array([direction(h) for h in headings])
        script.walk(list(script.spot.place + legs.cumsum(axis=0)), speed_m_s=rng.uniform(0.6, 1.3))
        hold_s, visits = (
            rng.uniform(0.2, 2),
            (script.wait, script.bend, script.crouch, script.kneel, script.sit),
        )
        if (choice := rng.integers(len(visits) + 3)) < len(visits):
            visits[choice](hold_s)
        elif choice == len(visits):
            script.climb(rng.integers(1, 4), hold_s)
        else:
            script.turn(rng.uniform(-np.pi, np.pi))
    joints = np.array([script(time_s).joints for time_s in np.arange(0, script.duration_s, 1 / ERRAND_FPS)])
    return _motions(Clip(joints[:, None], JOINT_NAMES, ERRAND_FPS))[0]


def _motions(clip: Clip) -> list[Motion]:
    people = forecaster.forecast_joints(clip).astype(np.float32).swapaxes(0, 1)
    return [Motion(joints, clip.fps) for joints in people if clip.duration_s > MIN_TRIAL_S]


def main(cmu: Path, seed: int, output: Path, next_action_only: bool) -> None:
    subjects, rng = cmu_motions(cmu), np.random.default_rng(seed)
    learned, calibrating = (
        [motion for subject, own in subjects.items() if (subject in CALIBRATING) == wanted for motion in own]
        for wanted in (False, True)
    )
    card = {"seed": seed, "data": "CMU Graphics Lab mocap (NSF EIA-0196217)", "kept_out": sorted(KEPT_OUT)}
    path = output / forecaster.FORECASTER.name
    if not next_action_only:
        errands = [errand(rng) for _ in range(ERRANDS)]
        save_forecaster(path, train_forecaster(learned + errands, calibrating, ROUNDS, seed), card)
    motions = learned + calibrating
    changes = changes_of(motions, live_actions(motions, Recogniser.load()), forecaster.Forecaster(path), seed)
    save_next_action(output / next_action.NEXT_ACTION.name, train_next_action(changes, seed), changes, card)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cmu", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--output", "-o", type=Path, default=SHIPPED)
    parser.add_argument("--next-action-only", action="store_true")
    main(**vars(parser.parse_args()))
