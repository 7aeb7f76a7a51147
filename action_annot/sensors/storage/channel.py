"""A topic in one file, and how its bytes become messages."""

from dataclasses import dataclass
from functools import cache
from types import SimpleNamespace
from typing import Any

from backports import zstd
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, TypesysError, get_types_from_msg, get_typestore
from rosbags.typesys.msg import normalize_msgtype
from rosbags.typesys.store import Typestore

from action_annot.model.limits import MAX_UNPACKED_BYTES
from action_annot.wire.bodies import BODIES_FIELDS, BODIES_TYPE

_ZSTD_START = b"\x28\xb5\x2f\xfd"


@dataclass
class Channel:
    """`kind` is the type's name, as in ROS 2. Only ROS 1 needs the type's `definition`."""

    topic: str
    kind: str
    encoding: str
    definition: str = ""

    def __post_init__(self) -> None:
        self.topic = "/" + self.topic.lstrip("/")
        if self.encoding == "ros1":
            self.kind = normalize_msgtype(self.kind)

    def message(self, raw: bytes) -> Any | None:
        """None if it is damaged."""
        try:
            if self.encoding == "ros1":
                return self._from_ros1(memoryview(raw))
            if raw[: len(_ZSTD_START)] == _ZSTD_START:  # CDR never starts so.
                raw = zstd.ZstdDecompressor().decompress(raw, MAX_UNPACKED_BYTES)
            return _ros2_types(self.kind == BODIES_TYPE).deserialize_cdr(memoryview(raw), self.kind)
        except (SerdeError, TypesysError, zstd.ZstdError, LookupError):
            return None

    def _from_ros1(self, raw: memoryview) -> Any:
        message = _ros1_types(self.kind, self.definition).deserialize_ros1(raw, self.kind)
        if self.kind.endswith("/CameraInfo"):
            return SimpleNamespace(**{name.lower(): value for name, value in vars(message).items()})
        return message


@cache
def _ros1_types(kind: str, definition: str) -> Typestore:
    types = get_typestore(Stores.EMPTY)
    types.register(get_types_from_msg(definition, kind))
    return types


@cache
def _ros2_types(with_bodies: bool) -> Typestore:
    """The standard messages read here have one layout in every release, and old bags hold no definitions."""
    types = get_typestore(Stores.ROS2_JAZZY)
    if with_bodies:
        types.register(get_types_from_msg(BODIES_FIELDS, BODIES_TYPE))
    return types
