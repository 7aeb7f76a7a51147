"""Separation against the true distance, in simulated scenes: python benchmarks/separation.py [SEED...]"""

import sys

import numpy as np
from common import heading, row, simulated
from separation_trial import all_sensors, dropping_out, only, trial

from action_annot.perception.blazepose import BlazePose
from action_annot.perception.separation import Source

CONDITIONS = {"all four": all_sensors, "dropping out": dropping_out}
SCENES = {
    "robots_alone": CONDITIONS,
    "robots": CONDITIONS,
    "kneel": CONDITIONS | {f"{name} alone": only(name) for name in ("cam1", "cam2", "cam3", "cam4")},
    "crowd": CONDITIONS,
}


def main(seeds: list[str]) -> None:
    network = BlazePose()
    heading(
        "Scene",
        "Sensors",
        "Distances",
        "Too far",
        "Least slack (m)",
        "Median (m)",
        "95% (m)",
        "Most (m)",
        "Hidden",
        "Unknown",
    )
    for scene, conditions in SCENES.items():
        bags = [
            [simulated("--scene", name, "--seed", seed, "--layout", "varied") for name in (scene, "empty")]
            for seed in seeds
        ]
        for name, running in conditions.items():
            trials = [trial(bag, empty, running, network) for bag, empty in bags]
            slack_m = np.percentile(np.concatenate([one.slack_m for one in trials]), [0, 50, 95, 100])
            shares = [
                np.mean([one.share(source) for one in trials]) for source in (Source.HIDDEN, Source.UNKNOWN)
            ]
            counts = sum(one.people_m.size for one in trials), sum(one.violations for one in trials)
            row([f"`{scene}`", name, *counts, *(f"{m:.2f}" for m in slack_m), *(f"{s:.0%}" for s in shares)])


if __name__ == "__main__":
    main(sys.argv[1:] or ["100"])
