"""Training the network that tells the next action. Its labels are those that the live recogniser gives."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from action_annot.actions.forecast_features import OPPOSITES, moments_of
from action_annot.actions.forecaster import Forecaster
from action_annot.actions.live_actions import LiveActions
from action_annot.actions.next_action import KIND, ActionHistory, pose_features, slot_of
from action_annot.actions.recogniser import Recogniser
from action_annot.model.arrays import NS_PER_S, Floats, Ints
from action_annot.model.labels import ACTIONS, UNKNOWN
from action_annot.model.settings import RecognitionSettings
from action_annot.model.skeleton import Joint, Skeleton
from action_annot.model.snapshot import PERSON, Entity, Snapshot
from action_annot.training.forecast_examples import Motion, as_tracked
from action_annot.training.network_file import save_network

RATE_HZ, _AT_ONCE = 12, 32
_LEADS = 1, 2, 4, 6, 9, 12, 16, 22, 30, 42
"""In frames before an action begins."""
_HIDDEN, _STEPS, _BATCH = 64, 600, 256


@dataclass(frozen=True, eq=False)
class Changes:
    """Moments before an action began. `targets` are its slots, and `lasts` those of the action before."""

    poses: Floats
    histories: Floats
    lasts: Ints
    targets: Ints

    def successors(self) -> Floats:
        """The share (slots, actions) of each action among those that follow each."""
        counts = np.zeros((len(ACTIONS) + 1, len(ACTIONS)))
        np.add.at(counts, (self.lasts, self.targets), 1)
        counts += len(_LEADS) * (3 * counts.sum(axis=0) / counts.sum() + 0.05)
        return counts / counts.sum(axis=1, keepdims=True)


def live_actions(motions: Sequence[Motion], recogniser: Recogniser) -> list[list[str]]:
    """The action at each `RATE_HZ`th of a second of each motion. Many are played at once, for speed."""
    tracks = [motion.joints[_frames(motion), : len(Joint)].astype(float) for motion in motions]
    actions: list[list[str]] = [[] for _ in motions]
    order = sorted(range(len(tracks)), key=lambda index: len(tracks[index]))
    origin, sure = np.zeros(3), np.ones(len(Joint))
    for first in range(0, len(order), _AT_ONCE):
        stage, group = LiveActions(recogniser, RecognitionSettings()), order[first : first + _AT_ONCE]
        for frame in range(len(tracks[group[-1]])):
            playing = [index for index in group if frame < len(tracks[index])]
            people = (
                Entity(i, PERSON, origin, origin, {}, Skeleton(tracks[i][frame], sure)) for i in playing
            )
            labels = stage.step(Snapshot(frame * NS_PER_S // RATE_HZ, tuple(people)))
            for index in playing:
                actions[index].append(labels[index][0].name if index in labels else UNKNOWN)
    return actions


def changes_of(
    motions: Sequence[Motion], actions: Sequence[Sequence[str]], forecaster: Forecaster, seed: int
) -> Changes:
    rng, parts = np.random.default_rng(seed), []
    for motion, names in zip(motions, actions, strict=True):
        if rows := list(_before_changes(names)):
            frames, histories, lasts, targets = map(np.array, zip(*rows, strict=True))
            seen = as_tracked(motion.joints, motion.fps, rng)
            moments = moments_of(np.arange(len(seen)) / motion.fps, seen, _frames(motion)[frames])
            parts.append((pose_features(moments, forecaster(moments)), histories, lasts, targets))
    return Changes(*map(np.concatenate, zip(*parts, strict=True)))


class NextActionNetwork(nn.Module):
    """Poses (n, 3, 15, 3) and histories to the probability of each action."""

    opposites: Tensor
    flip: Tensor

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.register_buffer("opposites", torch.tensor(OPPOSITES[: len(Joint)]))
        self.register_buffer("flip", torch.tensor([1.0, -1, 1]))
        self.layers = nn.Sequential(nn.Linear(inputs, _HIDDEN), nn.ReLU(), nn.Dropout(0.3))
        self.exit = nn.Linear(_HIDDEN, len(ACTIONS))

    def logits(self, poses: Tensor, histories: Tensor) -> Tensor:
        both = poses, poses[:, :, self.opposites] * self.flip
        hidden = self.layers(
            torch.stack([torch.cat([torch.tanh(3 * p).flatten(1), histories], 1) for p in both])
        )
        return self.exit(hidden.mean(dim=0))

    def forward(self, poses: Tensor, histories: Tensor) -> Tensor:
        return self.logits(poses, histories).softmax(dim=-1)


def train_next_action(changes: Changes, seed: int) -> NextActionNetwork:
    torch.manual_seed(seed)
    poses, histories = (
        torch.tensor(part, dtype=torch.float32) for part in (changes.poses, changes.histories)
    )
    targets, network = torch.tensor(changes.targets), NextActionNetwork(poses[0].numel() + histories.shape[1])
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.3)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=_STEPS)
    for batch in torch.randint(len(targets), (_STEPS, _BATCH)):
        optimiser.zero_grad()
        logits = network.logits(poses[batch], histories[batch])
        torch.autograd.backward(nn.functional.cross_entropy(logits, targets[batch], label_smoothing=0.02))
        optimiser.step()
        schedule.step()
    return network.eval()


def save_next_action(
    path: Path, network: NextActionNetwork, changes: Changes, card: Mapping[str, Any]
) -> None:
    examples = [torch.tensor(part[:2], dtype=torch.float32) for part in (changes.poses, changes.histories)]
    successors = changes.successors().round(5).tolist()
    save_network(path, network, examples, KIND, {**card, "actions": ACTIONS, "successors": successors})


def _frames(motion: Motion) -> Ints:
    return np.arange(0, len(motion.joints) - 1, motion.fps / RATE_HZ).round().astype(int)


def _before_changes(names: Sequence[str]) -> Iterator[tuple[int, Floats, int, int]]:
    """A frame, its history's features, its last action, and the action that began next."""
    history, waiting = ActionHistory(), list[tuple[int, Floats, int]]()
    for frame, name in enumerate(names):
        if name not in (history.current, UNKNOWN):
            for earlier, features, last in (waiting[-lead] for lead in _LEADS if lead <= len(waiting)):
                yield earlier, features, last, slot_of(name)
            waiting = []
        stamp_ns = frame * NS_PER_S // RATE_HZ
        history.note(stamp_ns, name)
        waiting.append((frame, history.features(stamp_ns), slot_of(history.last)))
