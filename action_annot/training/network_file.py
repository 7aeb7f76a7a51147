"""Saving a trained network, for `actions.network` to run."""

import json
import logging
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch

from action_annot.actions.network import CARD_KEY, FORMAT_VERSION
from action_annot.model.staging import staged


def save_network(
    path: Path, module: torch.nn.Module, examples: Sequence[torch.Tensor], kind: str, card: Mapping[str, Any]
) -> None:
    """`examples` are a batch of at least two for each input. The first axis stays free."""
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module.cpu().eval(),
            tuple(example.cpu() for example in examples),
            dynamo=True,
            verbose=False,
            dynamic_shapes=tuple({0: "batch"} for _ in examples),
        )
    assert program
    model = program.model_proto
    graph = model.graph
    # The exporter notes the source line of each step, with this computer's paths.
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer):
        part.ClearField("metadata_props")
    text = json.dumps({**card, "kind": kind, "format_version": FORMAT_VERSION})
    model.metadata_props.add(key=CARD_KEY, value=text)
    with staged(path) as draft:
        draft.write_bytes(model.SerializeToString())
