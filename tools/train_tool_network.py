"""Trains the shipped network for tool tasks, on CMU motion capture and on simulated arms.

python tools/train_tool_network.py CMU_FOLDER            writes action_annot/actions/models/tools.onnx
python tools/train_tool_network.py CMU_FOLDER --folds 3  scores each tool trial with a network without it
"""

import argparse
import csv
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d

from action_annot.actions.tools.features import WINDOW, features
from action_annot.actions.tools.fingerprint import ARMS, HAND, HEAD, Fingerprints
from action_annot.actions.tools.offline import windows
from action_annot.actions.tools.tasks import KIND, TASKS, WEIGHTS, may_work
from action_annot.actions.trail import RATE_HZ, trails_of
from action_annot.model.arrays import Floats, Ints
from action_annot.model.settings import ToolSettings
from action_annot.model.work_plane import WorkPlane
from action_annot.sensors.clip_file import read_clip
from action_annot.simulation.practice import DISTRACTIONS, WORK_S, practise
from action_annot.simulation.tool_tasks import TASKS as SIMULATED
from action_annot.training.network_file import save_network

SPANS = Path(__file__).resolve().parents[1] / "benchmarks" / "cmu_tool_trials.csv"
HELD_OUT = {"13", "16", "40", "41", "86", "113"}
# Trials in which someone may be at one of the tasks, or at one much like them.
DOUBTFUL = "wash", "wipe", "drink", "mug", "saw", "mixing", "dough", "painting", "cleaning up", "no movie"
TOOL_DRAWS, SIMULATED_DRAWS, STEPS = 24, 60, 3000
UNSURE = -1
SETTINGS = ToolSettings()


@dataclass(frozen=True)
class Examples:
    """`source` is a CMU trial, or empty for the simulator."""

    source: str
    inputs: Floats
    tasks: Ints


def sensed(arms: Floats, rng: Generator) -> Floats:
    """Arms (n, samples, 5, 3) as motion capture, a near sensor or a far one might give them."""
    count = len(arms)
    blurred = gaussian_filter1d(arms, rng.uniform(0.5, 1.2), axis=1, mode="nearest")
    arms = np.where(rng.random((count, 1, 1, 1)) < 0.25, blurred, arms) * rng.uniform(
        0.88, 1.12, (count, 1, 1, 1)
    )
    sigmas_m = np.repeat(0.016 * rng.random((count, 1, 1, 1)) ** 2, 5, axis=2)
    sigmas_m[:, :, HAND] *= rng.choice([0.3, 1], (count, 1, 1))
    white = rng.normal(size=arms.shape)
    drift = 2.5 * gaussian_filter1d(rng.normal(size=arms.shape), rng.uniform(1.5, 4), axis=1)
    share = rng.random((count, 1, 1, 1))
    arms = arms + sigmas_m * (share * white + (1 - share) * drift + rng.normal(size=(count, 1, 5, 3)))
    arms[:, :, :HAND] += rng.normal(0, 0.015, (count, 1, HAND, 3))
    arms[rng.random(count) < 0.2, :, HEAD:] = np.nan
    arms[rng.random(count) < 0.1, :, HEAD + 1] = np.nan
    return arms


def restyled(arms: Floats, rng: Generator) -> Floats:
    """Arms (n, samples, 5, 3) that work a little elsewhere, with larger or smaller strokes."""
    strokes = arms[:, :, HAND] - arms[:, :, HAND].mean(axis=1, keepdims=True)
    change = strokes * rng.uniform(-0.25, 0.35, (len(arms), 1, 1)) + rng.normal(0, 0.025, (len(arms), 1, 3))
    others = rng.normal(0, 0.1, (len(arms), 1, 3))
    return arms + np.stack([0 * change, change / 2, change, 0 * change, 0 * change + others], axis=2)


def examples_of(
    source: str, arms: Floats, tasks: Ints, rng: Generator, planes: tuple[WorkPlane, ...] = ()
) -> Iterator[Examples]:
    kept = (tasks != UNSURE) & may_work(arms := sensed(arms, rng))
    if kept.any():
        yield Examples(
            source, features(Fingerprints(arms[kept], planes, SETTINGS.plane_range_m)), tasks[kept]
        )


def tasks_by_share(shares: Floats, label: str) -> Ints:
    return np.select([shares >= 0.72, shares <= 0.35], [TASKS.index(label), 0], UNSURE)


def captured(folder: Path, rng: Generator) -> Iterator[Examples]:
    with SPANS.open() as spans_file, (folder / "trials.tsv").open() as trials_file:
        spans, trials = list(csv.DictReader(spans_file)), list(csv.DictReader(trials_file, delimiter="\t"))
    for trial in trials:
        name = trial["trial"]
        own = [span for span in spans if span["trial"] == name]
        is_doubtful = not own and any(word in trial["description"].lower() for word in DOUBTFUL)
        if name.split("_")[0] in HELD_OUT or is_doubtful or float(trial["seconds"]) < 2:
            continue
        clip = read_clip(folder / f"{name}.npz")
        draws = TOOL_DRAWS if own or "wav" in trial["description"].lower() else 1
        for pace in np.exp(rng.normal(0, 0.15, draws)):
            for trail in trails_of(replace(clip, fps=clip.fps * pace)):
                samples = windows(trail)[1]
                samples = samples[rng.permutation(len(samples))[:30]]
                for side, points in zip(("left", "right"), ARMS, strict=True):
                    tasks = np.zeros(len(samples), int)
                    if own:
                        tasks = captured_tasks(samples * pace / RATE_HZ, own, side)
                    arms = trail.points[samples[..., None], points]
                    yield from examples_of(name, restyled(arms, rng) if draws > 1 else arms, tasks, rng)


def captured_tasks(times_s: Floats, spans: list[dict[str, str]], side: str) -> Ints:
    """Nothing is learned from the helping hand, nor from the handling of the tool around the spans."""
    during = np.zeros(times_s.shape, bool)
    for span in spans:
        during |= (
            (times_s >= float(span["start_s"])) & (times_s <= float(span["end_s"])) & (span["side"] == side)
        )
    tasks = tasks_by_share(during.mean(axis=1), spans[0]["label"])
    return np.where(tasks == 0, UNSURE, tasks)


def simulated(rng: Generator) -> Iterator[Examples]:
    for task in (*SIMULATED.values(), SIMULATED["wipe"], *DISTRACTIONS) * SIMULATED_DRAWS:
        clip, plane = practise(task, rng)
        (trail,) = trails_of(clip)
        samples = windows(trail)[1]
        shares = ((samples >= WORK_S[0] * RATE_HZ) & (samples <= WORK_S[1] * RATE_HZ)).mean(axis=1)
        arms, tasks = trail.points[samples[..., None], ARMS[1]], tasks_by_share(shares, task.label)
        for planes in ((), (plane,)):
            yield from examples_of("", arms, tasks, rng, planes)


class TaskNetwork(torch.nn.Module):
    def __init__(self, inputs: torch.Tensor) -> None:
        super().__init__()
        self.register_buffer("mean", inputs.mean(dim=0))
        self.register_buffer("scale", inputs.std(dim=0) + 1e-3)
        self.layers = torch.nn.Sequential(
            *(torch.nn.Linear(inputs.shape[1], 128), torch.nn.SiLU(), torch.nn.Dropout(0.1)),
            *(torch.nn.Linear(128, 64), torch.nn.SiLU(), torch.nn.Linear(64, len(TASKS))),
        )

    def scores(self, inputs: torch.Tensor, jitter: float = 0) -> torch.Tensor:
        standard = ((inputs - self.mean) / self.scale).clamp(-5, 5)
        return self.layers(standard + jitter * torch.randn_like(standard) if jitter else standard)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return self.scores(inputs).softmax(dim=1)


def train(examples: list[Examples]) -> TaskNetwork:
    torch.manual_seed(0)
    inputs = torch.tensor(np.concatenate([one.inputs for one in examples]), dtype=torch.float32)
    tasks = torch.tensor(np.concatenate([one.tasks for one in examples]))
    network = TaskNetwork(inputs)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 8e-3, total_steps=STEPS)
    for batch in torch.randint(len(tasks), (STEPS, 256)):
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(network.scores(inputs[batch], jitter=0.2), tasks[batch]).backward()
        optimiser.step()
        schedule.step()
    return network.eval()


def cross_validate(examples: list[Examples], folds: int) -> None:
    """Prints what each tool trial is taken for, and how many windows of other trials get a task."""
    labels = {one.source: TASKS[one.tasks[0]] for one in examples if one.source}
    trials, false = sorted(labels, key=lambda trial: (labels[trial], trial)), []
    for fold in range(folds):
        network = train([one for one in examples if one.source not in trials[fold::folds]])
        for trial in trials[fold::folds]:
            inputs = np.concatenate([one.inputs for one in examples if one.source == trial])
            chances = network(torch.tensor(inputs, dtype=torch.float32)).detach().numpy()
            found = np.where(chances.max(axis=1) > SETTINGS.min_confidence, chances.argmax(axis=1), 0)
            if labels[trial] == TASKS[0]:
                false += list(found > 0)
            else:
                forced = TASKS[1 + chances[:, 1:].sum(axis=0).argmax()]
                print(trial, labels[trial], "as", forced, dict(Counter(TASKS[task] for task in found)))
    print(f"A task in {np.mean(false):.1%} of the other trials' windows that may be work.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cmu", type=Path)
    parser.add_argument("--folds", type=int)
    arguments, rng = parser.parse_args(), np.random.default_rng(0)
    examples = [*captured(arguments.cmu, rng), *simulated(rng)]
    if arguments.folds:
        cross_validate(examples, arguments.folds)
    else:
        save(train(examples))


def save(network: TaskNetwork) -> None:
    card = {"labels": TASKS, "window_s": WINDOW / RATE_HZ, "data": "CMU motion capture and simulated arms"}
    save_network(WEIGHTS, network, [torch.zeros(2, len(network.mean))], KIND, card)


if __name__ == "__main__":
    main()
