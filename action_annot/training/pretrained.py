"""Starting a recogniser from the shipped one, which already knows how bodies move."""

import onnx
import torch
from torch import nn

from action_annot.actions.recogniser import SHIPPED_RECOGNISER
from action_annot.training.action_net import ActionNet

_FILTER_NORM = 2.0
"""Batch normalisation undoes a filter's size, which so decides only how fast training turns it."""


@torch.no_grad()
def take_shipped_filters(net: ActionNet) -> None:
    """Sets the convolutions. The features of a partner, which the shipped model lacks, stay as they are."""
    stored = {tensor.name: tensor for tensor in onnx.load(SHIPPED_RECOGNISER).graph.initializer}
    for name, layer in net.named_modules():
        if isinstance(layer, nn.Conv2d):
            filters = torch.tensor(onnx.numpy_helper.to_array(stored[f"{name}.weight"]))
            norms = torch.linalg.vector_norm(filters, dim=(1, 2, 3), keepdim=True)
            layer.weight[:, : filters.shape[1]] = filters * _FILTER_NORM / norms
