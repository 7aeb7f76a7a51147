"""The recogniser's network: dilated convolutions over time, with one label for a window and one a moment."""

import torch
from torch import Tensor, nn

_WIDTH = 112


def _layer(inputs: int, outputs: int, taps: int, stride: int = 1, dilation: int = 1) -> nn.Module:
    """Time is the width of an image one row high: with channels last, that trains a third faster."""
    padding = 0, dilation * ((taps - 1) // 2)
    convolution = nn.Conv2d(inputs, outputs, (1, taps), (1, stride), padding, (1, dilation), bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class ActionNet(nn.Module):
    def __init__(self, features: int, labels: int) -> None:
        super().__init__()
        self.stem = nn.Sequential(_layer(features, _WIDTH, 1), _layer(_WIDTH, _WIDTH, 4, stride=2))
        self.blocks = nn.ModuleList(_layer(_WIDTH, _WIDTH, 3, dilation=dilation) for dilation in (1, 2, 4))
        self.dropout = nn.Dropout(0.2)
        self.whole = nn.Linear(2 * _WIDTH, labels)
        self.context = nn.Linear(2 * _WIDTH, _WIDTH)
        self.moments = nn.Linear(_WIDTH, labels)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """(windows, people, steps, features) to logits (windows, labels) and (windows, moments, labels)."""
        people = features.shape[1]
        hidden = self.stem(features.flatten(0, 1)[:, None].permute(0, 3, 1, 2))
        for block in self.blocks:
            hidden = hidden + block(hidden)
        hidden = hidden.permute(0, 2, 3, 1)[:, 0]
        if people > 1:  # Neither of a pair comes first.
            hidden = hidden.unflatten(0, (-1, people)).amax(dim=1)
        summary = self.dropout(torch.cat([hidden.mean(dim=1), hidden.amax(dim=1)], dim=1))
        moments = torch.relu(hidden + self.context(summary)[:, None])
        # A softmax ignores the level of its logits. With that taken out, their height tells familiarity.
        whole, moments = self.whole(summary), self.moments(moments)
        return whole - whole.mean(dim=-1, keepdim=True), moments - moments.mean(dim=-1, keepdim=True)
