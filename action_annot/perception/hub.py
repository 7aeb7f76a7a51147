"""Loading a network with `transformers`, from the model hub or from a folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from action_annot.model.errors import WeightsError


@contextmanager
def loading(model: str, task: str, extra: str) -> Iterator[None]:
    """Import `transformers` inside. `extra` is the one of this package that brings what the task needs."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    try:
        import torch

        torch.set_num_threads(1)  # More would spin on the cores that the stages need.
        yield
    except ImportError as error:
        raise WeightsError(
            f"{model} needs this package's `{extra}` extra: pip install '.[{extra}]'."
        ) from error
    except (OSError, ValueError) as error:
        raise WeightsError(
            f"Cannot load {model} for {task}. Check its name and the network, or give a folder with it."
        ) from error
