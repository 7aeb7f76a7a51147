"""ROS 2 message classes without ROS, with the default values that `wire` counts on."""

from functools import cache, partial
from types import SimpleNamespace
from typing import Any

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from action_annot.model.errors import ExportError
from action_annot.model.shared_files import shared_file

_PACKAGES = "builtin_interfaces", "std_msgs", "geometry_msgs", "sensor_msgs", "visualization_msgs", "tf2_msgs"
_OWN = "action_annot"


@cache
def message_types() -> tuple[Typestore, SimpleNamespace]:
    """Jazzy's and ours. A default part of a message is shared, so it must not be changed."""
    if not (folder := shared_file("msg")).is_dir():
        raise ExportError(f"The message definitions are not in {folder}. Install action_annot again.")
    store, own = get_typestore(Stores.ROS2_JAZZY), dict[str, Any]()
    for path in folder.glob("*.msg"):
        own |= get_types_from_msg(path.read_text(encoding="utf-8"), f"{_OWN}/msg/{path.stem}")
    store.register(own)
    names = [name for package in (*_PACKAGES, _OWN) for name in store.types if name.startswith(f"{package}/")]
    return store, SimpleNamespace(**{name.rpartition("/")[2]: _maker(store, name) for name in names})


def _maker(store: Typestore, name: str) -> Any:
    kind, (constants, fields) = store.types[name], store.fielddefs[name]
    defaults = {field: _default(store, *description) for field, description in fields}
    if name == "geometry_msgs/msg/Quaternion":
        defaults["w"] = 1.0
    arrays = {field: value.dtype for field, value in defaults.items() if isinstance(value, np.ndarray)}

    def with_arrays(**values: Any) -> Any:
        return kind(**values | {field: np.asarray(values[field], dtype) for field, dtype in arrays.items()})

    maker = partial(with_arrays if arrays else kind, **defaults)
    vars(maker).update({constant: value for constant, _, value in constants})
    return maker


def _default(store: Typestore, node: Nodetype, details: Any) -> Any:
    if node == Nodetype.NAME:
        return _maker(store, details)()
    if node == Nodetype.BASE:
        return "" if details[0] == "string" else 0
    (inner, inner_details), length = details[0], details[1] if node == Nodetype.ARRAY else 0
    if inner == Nodetype.BASE and inner_details[0] != "string":
        return np.zeros(
            length, {"byte": "u1", "octet": "u1", "char": "u1"}.get(inner_details[0], inner_details[0])
        )
    return [_default(store, inner, inner_details)] * length
