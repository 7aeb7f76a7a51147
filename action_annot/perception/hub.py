"""Loading a network with `transformers`, from the model hub or from a folder."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from action_annot.model.errors import WeightsError

T = TypeVar("T")


def load_network(model: str, task: str, extra: str, load: Callable[[str], T]) -> T:
    """`load` imports `transformers`, and takes a name or a folder. `extra` brings what the task needs."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    try:
        import torch
        from huggingface_hub import try_to_load_from_cache

        torch.set_num_threads(1)  # More would spin on the cores that the stages need.
        # Given a name, it asks the hub first, and retries for over a minute where there is no network.
        with suppress(OSError, ValueError):
            if isinstance(config := try_to_load_from_cache(model, "config.json"), str):
                return load(str(Path(config).parent))
        return load(model)
    except ImportError as error:
        raise WeightsError(
            f"{model} needs this package's `{extra}` extra: pip install '.[{extra}]'."
        ) from error
    except (OSError, ValueError) as error:
        raise WeightsError(
            f"Cannot load {model} for {task}. Check its name and the network, or give a folder with it."
        ) from error
