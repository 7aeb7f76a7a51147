"""A trained action recogniser: from windows of skeletons to calibrated probabilities."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from action_annot.actions.network import SHIPPED, Network
from action_annot.actions.window_features import features
from action_annot.actions.windows import STEPS, with_partners
from action_annot.model.arrays import Floats, Ints, Mask
from action_annot.model.skeleton import JOINT_NAMES

KIND = "recogniser"
SHIPPED_RECOGNISER = SHIPPED / "recogniser.onnx"
MOMENTS = STEPS // 2
"""The network labels every second step of a window, ending with the last."""


@dataclass(frozen=True, eq=False)
class Beliefs:
    """For (windows, people): the probabilities of the labels over the `whole` window and at its `moments`,
    whether the person was `seen` at those, and the `partners` they were judged with, or -1."""

    whole: Floats
    moments: Floats
    seen: Mask
    partners: Ints


class Recogniser:
    """`network` gives logits for whole windows and for moments. The last of the `labels` is `unknown`."""

    def __init__(self, network: Callable[[Floats], tuple[Floats, ...]], card: Mapping[str, Any]) -> None:
        self._network, self.card = network, card
        self.labels: tuple[str, ...] = tuple(card["labels"])
        self.window_s: float = card["window_s"]
        self.is_for_pairs: bool = card["people"] == 2
        self._unused = ~np.isin(JOINT_NAMES, card["joints"])

    @classmethod
    def load(cls, path: Path | None = None) -> Self:
        """A model that `train` wrote, or the shipped one."""
        network = Network(path or SHIPPED_RECOGNISER, KIND)
        return cls(network, network.card)

    def sees(self, known: Mask) -> Mask:
        """Whether the known joints (15, ...) are at least half of those that it was trained on."""
        return known[~self._unused].mean(axis=0) >= 0.5

    def __call__(self, windows: Floats, spans_s: Floats) -> Beliefs:
        count, people = windows.shape[2:4]
        windows = np.where(self._unused.reshape(-1, 1, 1, 1, 1), np.float32("nan"), windows)
        seen = self.sees(np.isfinite(windows[:, 0, ..., 1::2]))
        if self.is_for_pairs:
            windows, partners = with_partners(windows)
        else:
            windows, partners = windows.reshape(-1, 3, count * people, 1, STEPS), np.full((count, people), -1)
        logits = self._network(features(windows, spans_s.repeat(people), self.card["normalise"]))
        whole, moments = (
            calibrated(part, *self.card["calibration"][name]).reshape(count, people, *part.shape[1:])
            for name, part in zip(("whole", "moments"), logits, strict=True)
        )
        if self.card["needs_partner"]:
            whole[partners < 0] = moments[partners < 0] = np.arange(len(self.labels)) == len(self.labels) - 1
        return Beliefs(whole, moments, seen, partners)


def calibrated(logits: Floats, temperature: float, familiar: float) -> Floats:
    """Probabilities (..., labels). What no label scores as high as `familiar` goes to `unknown`."""
    scores = logits.astype(float)
    scores[..., -1] = np.maximum(scores[..., -1], familiar)
    odds = np.exp((scores - scores.max(axis=-1, keepdims=True)) / temperature)
    return odds / odds.sum(axis=-1, keepdims=True)
