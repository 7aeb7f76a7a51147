"""The forecasting network. It treats left and right alike, which halves its weights and doubles its data."""

import numpy as np
import torch
from scipy.interpolate import BSpline
from torch import Tensor, nn

from action_annot.actions.forecast_features import (
    FEATURES,
    NAMES,
    NEWCOMER,
    OPPOSITES,
    STRETCH,
    VELOCITY,
    mirroring,
)
from action_annot.actions.forecaster import HORIZONS_S, PATH_HORIZONS_S

_KNOTS_S = 0, 0, 0, 0, 0.15, 0.35, 0.65, 1, 1, 1, 1
_TYPICAL_MOVES_M = 0.02, 0.04, 0.08, 0.15, 0.2, 0.25, 0.25
"""One for each coefficient of the spline."""


class _Block(nn.Module):
    """Works on (2, batch, width): what a mirror leaves as it is, and what it negates."""

    def __init__(self, width: int, hidden: int, dropout: float) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.up = nn.Parameter(torch.randn(2, width, 2 * hidden) / (2 * width) ** 0.5)
        self.bias = nn.Parameter(torch.zeros(2 * hidden))
        self.down = nn.Parameter(torch.randn(2, hidden, width) * 0.2 / hidden**0.5)

    def forward(self, state: Tensor) -> Tensor:
        even, odd = (state * torch.rsqrt(state.square().mean(dim=(0, 2), keepdim=True) + 0.1)) @ self.up
        gate, value = _sum_and_difference(even + self.bias, odd).chunk(2, dim=-1)
        return state + _sum_and_difference(*self.dropout(nn.functional.silu(gate) * value)) @ self.down


class ForecastNetwork(nn.Module):
    """Features (n, FEATURES) to what lies ahead, in the person's frame.

    The joints' moves (n, horizons, 19, 3), their radii (n, horizons, 19), and the later path (n, 4, 2).
    """

    order: Tensor
    signs: Tensor
    opposites: Tensor
    flip: Tensor
    spline: Tensor
    typical_m: Tensor
    horizons_s: Tensor
    path_horizons_s: Tensor
    margins: Tensor

    def __init__(self, width: int = 128, hidden: int = 192, depth: int = 3, dropout: float = 0.1) -> None:
        super().__init__()
        order, signs = mirroring()
        constants = {
            "signs": signs,
            "flip": np.array([1, -1, 1, 1]),
            "spline": BSpline.design_matrix(HORIZONS_S, _KNOTS_S, 3).toarray(),
            "typical_m": np.array(_TYPICAL_MOVES_M)[:, None, None],
            "horizons_s": HORIZONS_S,
            "margins": np.zeros((4, 3)),
            "path_horizons_s": PATH_HORIZONS_S,
        }
        for name, values in constants.items():
            self.register_buffer(name, torch.tensor(values, dtype=torch.float32))
        self.register_buffer("order", torch.tensor(order))
        self.register_buffer("opposites", torch.tensor([*OPPOSITES, len(NAMES)]))
        self.entry = nn.Linear(FEATURES, width)
        self.blocks = nn.Sequential(*(_Block(width, hidden, dropout) for _ in range(depth)))
        # For each joint, and for all together: x, y, z and the logarithm of the radius.
        self._shape = len(_TYPICAL_MOVES_M), len(NAMES) + 1, 4
        self.exit = nn.Linear(width, int(np.prod(self._shape)))
        self.path = nn.Linear(width, 2 * len(PATH_HORIZONS_S))
        for weights in (*self.exit.parameters(), *self.path.parameters()):
            nn.init.zeros_(weights)

    def forward(
        self, features: Tensor, horizons: Tensor | slice = slice(None)
    ) -> tuple[Tensor, Tensor, Tensor]:
        """`horizons` (n, k) picks among `HORIZONS_S`."""
        both = self.entry(torch.stack([features, features[:, self.order] * self.signs]))
        both = _sum_and_difference(*self.blocks(_sum_and_difference(*both))) / 2
        own, mirrored = self.exit(both).unflatten(-1, self._shape)
        spline = own + mirrored.index_select(2, self.opposites) * self.flip
        spline = spline[:, :, :-1] + spline[:, :, -1:]
        moves, radii = spline[..., :3] * self.typical_m, spline[..., 3] + self.typical_m[..., 0].log()
        basis, velocity = self.spline[horizons], features[:, None, VELOCITY : VELOCITY + 2]
        coasted = nn.functional.pad(velocity * self.horizons_s[horizons][..., None] / 2, (0, 1))
        moves = (basis @ moves.flatten(2)).unflatten(-1, (len(NAMES), 3)) + coasted[:, :, None]
        own, mirrored = self.path(both).unflatten(-1, (-1, 2))
        path = (own + mirrored * self.flip[:2]) * self.path_horizons_s[:, None] / 3 + velocity / 2
        return moves, (basis @ radii + self.widening(features, horizons, self.margins)).exp(), path

    def widening(self, features: Tensor, horizons: Tensor | slice, margins: Tensor) -> Tensor:
        """Of the radii's logarithms (n, horizons, 1): quadratic in time, linear in a few features."""
        speeds = features[:, VELOCITY : VELOCITY + 2].square().sum(dim=1).sqrt().clamp(max=1.5)
        cues = torch.stack(
            [torch.ones_like(speeds), speeds, features[:, NEWCOMER], features[:, STRETCH].clamp(0.4, 1.2)], 1
        )
        ahead_s = self.horizons_s[horizons]
        return (
            torch.stack([torch.ones_like(ahead_s), ahead_s, ahead_s * ahead_s], -1)
            @ (cues @ margins)[..., None]
        )


def _sum_and_difference(one: Tensor, other: Tensor) -> Tensor:
    return torch.stack([one + other, one - other])
