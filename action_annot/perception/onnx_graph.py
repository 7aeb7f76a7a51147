"""From OpenVINO's reading of BlazePose, whose files are TensorFlow Lite, to ONNX that takes batches."""

from typing import Any

import numpy as np
from onnx import ValueInfoProto, helper, numpy_helper

_OPSET, _IR_VERSION = 18, 8
_PLAIN = {"Add": "Add", "Multiply": "Mul", "Result": "Identity", "Sigmoid": "Sigmoid", "Subtract": "Sub"}

Step = tuple[str, list[Any], dict[str, Any]]
"""An ONNX operator, its inputs as names or values, and its attributes."""


def to_onnx(model: Any) -> bytes:
    """It knows the operators of these two networks only."""
    nodes, constants = list[Any](), list[Any]()

    def named(value: Any) -> str:
        if isinstance(value, str):
            return value
        constants.append(numpy_helper.from_array(np.asarray(value), f"constant {len(constants)}"))
        return constants[-1].name

    values: dict[str, Any] = {}
    for node in model.get_ordered_ops():
        name, kind = node.get_name(), node.get_type_name()
        values[name] = node.get_data().copy() if kind == "Constant" else name
        if kind not in ("Constant", "Parameter"):
            inputs = [values[one.get_node().get_name()] for one in node.input_values()]
            if kind == "GroupConvolution":
                # ONNX has the groups along the first axis of the weights.
                shape = np.array([-1, *list(node.get_input_shape(1))[2:]])
                nodes.append(
                    helper.make_node("Reshape", [named(inputs[1]), named(shape)], [f"{name} weights"])
                )
                inputs[1] = f"{name} weights"
            operator, inputs, attributes = _step(node, inputs)
            nodes.append(helper.make_node(operator, list(map(named, inputs)), [name], **attributes))
    ends = (list(map(_batched, part)) for part in (model.get_parameters(), model.get_results()))
    graph = helper.make_graph(nodes, "network", *ends, constants)
    opsets = [helper.make_opsetid("", _OPSET)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION).SerializeToString()


def _step(node: Any, inputs: list[Any]) -> Step:
    kind, given, first = node.get_type_name(), node.get_attributes(), inputs[0]
    match kind:
        case "Convolution" | "GroupConvolution":
            groups = node.get_input_shape(1)[0] if kind == "GroupConvolution" else 1
            return "Conv", inputs, _window(given) | {"group": groups}
        case "MaxPool":
            return "MaxPool", inputs, _window(given) | {"kernel_shape": given["kernel"]}
        case "Clamp":
            return "Clip", [first, np.float32(given["min"]), np.float32(given["max"])], {}
        case "Concat":
            return "Concat", inputs, {"axis": given["axis"]}
        case "Convert":
            return "Cast", inputs, {"to": _element_type(node)}
        case "DepthToSpace":
            return "DepthToSpace", inputs, {"blocksize": given["block_size"]}
        case "Interpolate":
            scales = np.divide(
                list(node.get_output_shape(0)), list(node.get_input_shape(0)), dtype=np.float32
            )
            return "Resize", [first, "", scales], {"mode": "linear"}
        case "Pad":
            return "Pad", [first, np.concatenate(inputs[1:3], dtype=np.int64)], {}
        case "Reshape":
            return "Reshape", [first, np.array([-1, *list(node.get_output_shape(0))[1:]])], {}
        case "Transpose":
            return "Transpose", [first], {"perm": inputs[1].tolist()}
        case "Unsqueeze":
            return "Unsqueeze", [first, inputs[1].astype(np.int64)], {}
    return _PLAIN[kind], inputs, {}


def _window(given: dict[str, Any]) -> dict[str, Any]:
    return {
        "strides": given["strides"],
        "dilations": given["dilations"],
        "pads": [*given["pads_begin"], *given["pads_end"]],
    }


def _element_type(node: Any) -> int:
    return helper.np_dtype_to_tensor_dtype(node.get_output_element_type(0).to_dtype())


def _batched(node: Any) -> ValueInfoProto:
    shape = ["batch", *list(node.get_output_shape(0))[1:]]
    return helper.make_tensor_value_info(node.get_name(), _element_type(node), shape)
