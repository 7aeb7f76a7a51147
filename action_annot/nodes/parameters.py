"""ROS parameters, declared from the typed settings."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.exceptions import InvalidParameterValueException
from rclpy.node import Node

from action_annot.model.cell import Cell
from action_annot.model.cell_file import load_cell, with_settings
from action_annot.model.errors import CellFileError


def declare_path(node: Node, name: str, description: str) -> Path | None:
    text = node.declare_parameter(
        name, "", ParameterDescriptor(description=description, read_only=True)
    ).value
    return Path(text).expanduser() if text else None


def declare_cell(node: Node, sections: Collection[str]) -> Cell:
    """The cell file, with its settings of these sections overridden by parameters like `tracking.voxel_m`."""
    path = declare_path(node, "cell", "The cell file.")
    cell, given = load_cell(path) if path else Cell(), {}
    if "recognition" in sections:
        model = declare_path(node, "model", "A recogniser from `train`.")
        cell = cell.with_actions(model, declare_path(node, "examples", "A folder of example clips."))
    for section in sections:
        values = getattr(cell.settings, section)
        for name, schema in values.model_json_schema()["properties"].items():
            try:
                parameter = node.declare_parameter(
                    f"{section}.{name}", getattr(values, name), _descriptor(schema)
                )
            except InvalidParameterValueException as error:
                raise CellFileError(f"A parameter is out of bounds: {error}") from error
            given[section, name] = parameter.value
    return with_settings(cell, given)


def _descriptor(schema: dict[str, Any]) -> ParameterDescriptor:
    # Dynamic typing lets 2 stand for 2.0. The settings check the type.
    descriptor = ParameterDescriptor(description=schema["description"], read_only=True, dynamic_typing=True)
    low, high = schema.get("minimum", schema.get("exclusiveMinimum", 0)), schema.get("maximum", 0)
    if schema["type"] == "integer":
        descriptor.integer_range = [IntegerRange(from_value=low, to_value=high)]
    elif schema["type"] == "number":
        descriptor.floating_point_range = [FloatingPointRange(from_value=float(low), to_value=float(high))]
    return descriptor
