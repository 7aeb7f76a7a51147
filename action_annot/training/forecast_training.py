"""Training the forecasting network."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from action_annot.actions.forecast_features import FEATURES
from action_annot.actions.forecaster import KIND
from action_annot.training.forecast_examples import Examples, Motion, draw_examples
from action_annot.training.forecast_network import ForecastNetwork
from action_annot.training.network_file import save_network

COVERAGE = 0.95

_PIECES, _EACH, _BATCH, _STEPS = 1200, 40, 768, 50
_PATH_WEIGHT, _LEAST_RADIUS_M = 0.1, 0.008
_RATE, _MATRIX_RATE, _DECAY, _MOMENTUM = 4e-3, 0.03, 0.1, 0.9


def train_forecaster(
    motions: Sequence[Motion], calibrating: Sequence[Motion], rounds: int, seed: int
) -> ForecastNetwork:
    """Each round draws new examples, and takes `_STEPS` steps on them. `calibrating` sets the radius."""
    torch.manual_seed(seed)
    rng, network = np.random.default_rng(seed), ForecastNetwork()
    matrices = [network.entry.weight, *(weights for weights in network.parameters() if weights.ndim == 3)]
    others = [weights for weights in network.parameters() if all(weights is not other for other in matrices)]
    adam, momenta = (
        torch.optim.Adam(others, betas=(0.9, 0.98), fused=True),
        list(map(torch.zeros_like, matrices)),
    )
    for done in range(rounds):
        examples = draw_examples(motions, _PIECES, _EACH, rng)
        features, horizons, moves, paths = map(torch.from_numpy, vars(examples).values())
        batches = np.resize(rng.permutation(len(features)), (_STEPS, _BATCH))
        for step, batch in enumerate(torch.from_numpy(batches), done * _STEPS):
            network.zero_grad()
            given = network(features[batch], horizons[batch])
            loss = _loss(given, moves[batch], paths[batch], network.horizons_s[horizons[batch]])
            torch.autograd.backward(loss)
            pace = min((step + 1) / 30, 1, 1.4 * (1 - step / (rounds * _STEPS)))
            adam.param_groups[0]["lr"] = _RATE * pace
            adam.step()
            _orthogonal_step(matrices, momenta, _MATRIX_RATE * pace)
    _calibrate(network.eval(), draw_examples(calibrating, 2 * _PIECES, _EACH // 5, rng))
    return network


def save_forecaster(path: Path, network: ForecastNetwork, card: Mapping[str, Any]) -> None:
    save_network(path, network, [torch.zeros(2, FEATURES)], KIND, card)


def _calibrate(network: ForecastNetwork, examples: Examples) -> None:
    """Errors are larger on people that it has not learned from, so the radii are widened to cover those."""
    features, horizons, true_moves, _ = map(torch.from_numpy, vars(examples).values())
    with torch.no_grad():
        moves, radii_m, _ = network(features, horizons)
    errors_m, known = _distances(moves, true_moves)
    margins = torch.zeros_like(network.margins, requires_grad=True)
    optimiser = torch.optim.LBFGS([margins], max_iter=60, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        widened_m = radii_m * network.widening(features, horizons, margins).exp()
        torch.autograd.backward(total := (_pinball(errors_m, widened_m) * known).mean())
        return total.detach()

    optimiser.step(loss)  # type: ignore[no-untyped-call]
    network.margins[:] = margins.detach()


def _loss(given: Sequence[Tensor], true_moves: Tensor, true_paths: Tensor, horizons_s: Tensor) -> Tensor:
    moves, radii_m, paths = given
    errors_m, known = _distances(moves, true_moves)
    path_errors_m, path_known = _distances(paths, true_paths)
    typical_m = 0.05 + 0.15 * horizons_s[..., None]
    joints = ((errors_m / typical_m + _pinball(errors_m, radii_m)) * known).mean()
    return joints + _PATH_WEIGHT * (path_errors_m * path_known).mean()


def _pinball(errors_m: Tensor, radii_m: Tensor) -> Tensor:
    """It is least where the radius is the wanted quantile of the error."""
    excess = errors_m.detach().clamp(min=_LEAST_RADIUS_M).log() - radii_m.log()
    return torch.maximum(COVERAGE * excess, (COVERAGE - 1) * excess)


def _distances(points: Tensor, truth: Tensor) -> tuple[Tensor, Tensor]:
    """And which of them are known."""
    return ((points - truth.nan_to_num()).square().sum(dim=-1) + 1e-6).sqrt(), truth[..., 0].isfinite()


@torch.no_grad()
def _orthogonal_step(matrices: Sequence[Tensor], momenta: Sequence[Tensor], rate: float) -> None:
    """The Muon optimiser (Jordan et al. 2024). Torch's own works in bfloat16, which most CPUs emulate."""
    for weights, momentum in zip(matrices, momenta, strict=True):
        assert weights.grad is not None
        step = weights.grad.lerp(momentum.lerp_(weights.grad, 1 - _MOMENTUM), _MOMENTUM)
        is_tall = step.shape[-2] > step.shape[-1]
        step = step.mT if is_tall else step
        step = step / (step.norm(dim=(-2, -1), keepdim=True) + 1e-12)
        for _ in range(5):
            gram = step @ step.mT
            step = 3.4445 * step + (2.0315 * gram @ gram - 4.775 * gram) @ step
        weights.mul_(1 - rate * _DECAY).sub_(step.mT if is_tall else step, alpha=rate)
