"""OpenVINO, which runs the networks on the CPU. Import it from this module only."""

import sys

# Importing OpenVINO reports usage over the network, unless this module cannot be found.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
import openvino as ov  # noqa: E402

__all__ = ["ov"]
