"""Training a recogniser: learn from most of the takes, calibrate on the others, then learn from all."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from action_annot.actions.recogniser import KIND, MOMENTS, Recogniser, calibrated
from action_annot.model.arrays import Floats, Ints
from action_annot.model.labels import UNKNOWN
from action_annot.model.skeleton import JOINT_NAMES
from action_annot.training.action_examples import UNLABELLED, Examples, Take, people_in
from action_annot.training.action_net import ActionNet
from action_annot.training.action_recipe import Recipe
from action_annot.training.network_file import save_network
from action_annot.training.pretrained import take_shipped_filters

_BATCH, _LEARNING_RATE, _WEIGHT_DECAY, _SMOOTHING = 48, 5e-3, 0.1, 0.1
_LAST_MOMENT_WEIGHT, _MIXUP = 4, 0.3
_CALIBRATION_WINDOWS = 1024
_TEMPERATURES = np.geomspace(0.4, 3, 30)
_UNFAMILIAR_PERCENT = {"whole": 1, "moments": 3}


class Trainer:
    """`takes` are all that there are: they decide the labels, the joints and whether it is for pairs."""

    def __init__(self, takes: Sequence[Take], recipe: Recipe, backdrops: Mapping[str, float]) -> None:
        self._recipe, self._backdrops = recipe, backdrops
        counts = [len(people_in(take.clip)) for take in takes]
        shown = np.mean([np.isfinite(take.clip.skeletons[..., 0]).any(axis=(0, 1)) for take in takes], axis=0)
        self.card: dict[str, Any] = asdict(recipe) | {
            "labels": [*sorted({part[0] for take in takes for part in take.parts} - {UNKNOWN}), UNKNOWN],
            "joints": np.array(JOINT_NAMES)[shown >= 0.2 * shown.max()].tolist(),
            "people": min(max(counts), 2),
            "needs_partner": min(counts) > 1,
            "calibration": dict.fromkeys(_UNFAMILIAR_PERCENT, (1.0, 0.0)),
        }
        self._sample = torch.from_numpy(self._examples(takes[:1]).draw(2).features.copy())
        self._device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self._rng = np.random.default_rng(recipe.seed)
        torch.manual_seed(recipe.seed)
        self._net = ActionNet(self._sample.shape[3], len(self.card["labels"]))
        if recipe.pretrained:
            take_shipped_filters(self._net)
        self._net.to(self._device)

    @property
    def recogniser(self) -> Recogniser:
        """As trained so far."""
        return Recogniser(self._logits, self.card)

    def learn(self, takes: Sequence[Take], steps: int, on_step: Callable[[], object] = lambda: None) -> None:
        examples, net = self._examples(takes), self._net.train()
        self.card["symmetric"] = bool(examples.may_mirror.all())
        optimiser = torch.optim.AdamW(net.parameters(), weight_decay=_WEIGHT_DECAY, fused=True)
        # Live, only the last moment is used.
        weights = torch.tensor([1.0] * (MOMENTS - 1) + [_LAST_MOMENT_WEIGHT], device=self._device)
        for step in range(steps):
            done = (step + 0.5) / steps
            optimiser.param_groups[0]["lr"] = _LEARNING_RATE * min(done / 0.1, (1 - done) / 0.9)
            batch = examples.draw(_BATCH)
            # Mixup: each window is blended with the next, and so are their labels.
            inputs, own = self._tensor(batch.features), float(self._rng.beta(_MIXUP, _MIXUP))
            whole, moments = net(torch.lerp(inputs.roll(1, 0), inputs, own))
            loss = torch.zeros((), device=self._device)
            for share, shift in (own, 0), (1 - own, 1):
                of_moments = (
                    self._losses(moments, np.roll(batch.moments, shift, 0)) * weights / weights.mean()
                )
                of_whole = self._losses(whole, np.roll(batch.whole, shift))
                loss = loss + share * (of_whole.mean() + 0.5 * of_moments.mean())
            optimiser.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            optimiser.step()
            on_step()

    def calibrate(self, held_out: Sequence[Take]) -> None:
        batch = self._examples(held_out).draw(_CALIBRATION_WINDOWS)
        for (name, percent), logits, truth in zip(
            _UNFAMILIAR_PERCENT.items(),
            self._logits(batch.features),
            (batch.whole, batch.moments),
            strict=True,
        ):
            logits, truth = logits[truth != UNLABELLED], truth[truth != UNLABELLED]
            best = logits[(logits.argmax(axis=1) == truth) & (truth < logits.shape[1] - 1)].max(axis=1)
            familiar = float(np.percentile(best, percent)) if len(best) else 0.0
            fits = [
                np.log(calibrated(logits, temperature, familiar)[np.arange(len(truth)), truth]).sum()
                for temperature in _TEMPERATURES
            ]
            self.card["calibration"][name] = float(_TEMPERATURES[np.argmax(fits)]), familiar

    def learn_on(self, takes: Sequence[Take], steps: int, on_step: Callable[[], object]) -> None:
        """After calibrating. Learning changes the size of the logits, and the calibration follows it."""
        windows = self._examples(takes).draw(_CALIBRATION_WINDOWS).features

        def sizes() -> Floats:
            return np.array([np.median(logits.max(axis=-1)) for logits in self._logits(windows)])

        before = sizes()
        self.learn(takes, steps, on_step)
        calibration = self.card["calibration"]
        for name, growth in zip(calibration, (sizes() / before).tolist(), strict=True):
            calibration[name] = tuple(growth * value for value in calibration[name])

    def save(self, path: Path) -> None:
        save_network(path, self._net, [self._sample], KIND, self.card)
        self._net.to(self._device)

    def _examples(self, takes: Sequence[Take]) -> Examples:
        card = self.card
        return Examples(takes, card["labels"], card["people"], card["joints"], self._recipe, self._backdrops)

    def _losses(self, logits: torch.Tensor, truth: Ints) -> torch.Tensor:
        flat = logits.flatten(0, -2), self._tensor(truth).flatten()
        losses = cross_entropy(*flat, ignore_index=UNLABELLED, reduction="none", label_smoothing=_SMOOTHING)
        return losses.reshape(truth.shape)

    def _logits(self, features: Floats) -> tuple[Floats, ...]:
        with torch.no_grad():
            return tuple(part.cpu().numpy() for part in self._net.eval()(self._tensor(features)))

    def _tensor(self, array: Floats | Ints) -> torch.Tensor:
        return torch.from_numpy(np.ascontiguousarray(array)).to(self._device)
