"""ONNX Runtime, which runs the networks on a GPU. It comes with the `cuda` extra."""

import os
from collections.abc import Callable
from typing import Any

from action_annot.model.arrays import Floats
from action_annot.model.errors import DeviceError

PROVIDER = "CUDAExecutionProvider"
# The default search times every way to convolve, for each new batch size. TF32 would keep three digits.
OPTIONS = {"cudnn_conv_algo_search": "HEURISTIC", "use_tf32": "0"}


def load_on_gpu(model: bytes) -> Callable[..., list[Floats]]:
    """An ONNX model as a function of its inputs, in order."""
    runtime = _runtime()
    options = runtime.SessionOptions()
    options.use_deterministic_compute, options.intra_op_num_threads = True, 1
    remedy = "Check the GPU with `nvidia-smi`, or use --device cpu."
    try:
        session = runtime.InferenceSession(model, options, [(PROVIDER, OPTIONS)], enable_fallback=False)
    except Exception as error:  # Its errors share no narrower class.
        raise DeviceError(f"ONNX Runtime cannot use a GPU ({str(error).strip()}). {remedy}") from error
    # Where CUDA's libraries fail to load, it goes on with the CPU.
    if session.get_providers()[0] != PROVIDER:
        raise DeviceError(f"ONNX Runtime could not start CUDA. {remedy}")
    names = [one.name for one in session.get_inputs()]
    return lambda *batches: session.run(None, dict(zip(names, batches, strict=True)))


def _runtime() -> Any:
    refusal = DeviceError(
        "--device cuda needs an NVIDIA GPU, and ONNX Runtime's build for it: pip uninstall onnxruntime, and "
        "then pip install '.[cuda]'. Without a GPU, use --device cpu."
    )
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    try:
        import onnxruntime
    except ImportError as error:
        raise refusal from error
    if PROVIDER not in onnxruntime.get_available_providers():
        raise refusal
    onnxruntime.preload_dlls()
    return onnxruntime
