"""Running a trained network. It is ONNX, which holds no code and starts without torch's two seconds."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from action_annot.model.arrays import Floats
from action_annot.model.errors import WeightsError
from action_annot.perception.runtime import ov

FORMAT_VERSION = 1
CARD_KEY = "action_annot"
SHIPPED = Path(__file__).parent / "models"


class Network:
    """`card` is what training stored with it. `kind` says what it is for."""

    def __init__(self, path: Path, kind: str) -> None:
        core = ov.Core()
        try:
            # From bytes, so that the file cannot name others to be read.
            model = core.read_model(path.read_bytes())
            self.card: dict[str, Any] = json.loads(model.get_rt_info(["framework", CARD_KEY]).astype(str))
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
        options = {"INFERENCE_NUM_THREADS": 1, "ENABLE_CPU_PINNING": False, "INFERENCE_PRECISION_HINT": "f32"}
        self._request = core.compile_model(model, "CPU", options).create_infer_request()

    def __call__(self, *batches: Floats) -> tuple[Floats, ...]:
        return self._request.infer([np.ascontiguousarray(batch, np.float32) for batch in batches]).to_tuple()
