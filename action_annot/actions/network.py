"""Running a trained network. It is ONNX, which holds no code and starts without torch's two seconds."""

import json
from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from action_annot.model.arrays import Floats
from action_annot.model.device import Device, chosen_device
from action_annot.model.errors import WeightsError
from action_annot.perception.cuda import load_on_gpu
from action_annot.perception.runtime import ov

FORMAT_VERSION = 1
CARD_KEY = "action_annot"
SHIPPED = Path(__file__).parent / "models"
_KEPT = 8

_Runner = Callable[..., Sequence[Floats]]


class Network:
    """`card` is what training stored with it. `kind` says what it is for. Each thread needs its own."""

    def __init__(self, path: Path, kind: str) -> None:
        try:
            self.card, new_runner = _load(path.read_bytes(), chosen_device())
        except OSError as error:
            raise WeightsError(f"Cannot read the model {path}: {error.strerror}.") from error
        except (RuntimeError, ValueError) as error:
            raise WeightsError(
                f"{path} is not a model, or is damaged. Give one that `train` wrote."
            ) from error
        if self.card["format_version"] > FORMAT_VERSION:
            raise WeightsError(f"{path} was written by a newer action_annot. Upgrade to use it.")
        if self.card["kind"] != kind:
            raise WeightsError(f"{path} is a {self.card['kind']}. A {kind} is needed here.")
        self._run = new_runner()

    def __call__(self, *batches: Floats) -> tuple[Floats, ...]:
        return tuple(self._run(*(np.ascontiguousarray(batch, np.float32) for batch in batches)))


@lru_cache(maxsize=_KEPT)
def _load(content: bytes, device: Device) -> tuple[dict[str, Any], Callable[[], _Runner]]:
    """The card, and a maker of runners that share one compiled model."""
    core = ov.Core()
    # From bytes, so that the file cannot name others to be read.
    model = core.read_model(content)
    card = json.loads(model.get_rt_info(["framework", CARD_KEY]).astype(str))
    if device == Device.CUDA:
        return card, cache(lambda: load_on_gpu(content))
    options = {"INFERENCE_NUM_THREADS": 1, "ENABLE_CPU_PINNING": False, "INFERENCE_PRECISION_HINT": "f32"}
    compiled = cache(lambda: core.compile_model(model, "CPU", options))

    def new_runner() -> _Runner:
        request = compiled().create_infer_request()
        return lambda *batches: request.infer(batches).to_tuple()

    return card, new_runner
