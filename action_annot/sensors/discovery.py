"""Which topics make up which sensor."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

from action_annot.model.camera import Intrinsics
from action_annot.model.cell import Cell, LensEntry, SensorEntry
from action_annot.model.errors import CellFileError, MessageError
from action_annot.wire.geometry import intrinsics_from
from action_annot.wire.images import decode_colour, decode_depth, image_kind

IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage")
INFO_TYPE = "sensor_msgs/msg/CameraInfo"

_TRANSPORTS = ("compressed", "compressedDepth")
# Parts of a topic's name that say which stream of a sensor it is, rather than which sensor.
_STREAM_PART = re.compile(
    r"(aligned_)?(depth|rgb|colou?r)(_to_\w+|_registered|_raw|_rect)?|stereo|rect|raw|ir|infra\d?|confidence"
)
# These share the encodings of depth or colour, and are neither.
_OTHER_STREAM = re.compile(r"(^|_)(ir|infra\d?|confidence|disparity|amplitude|mask)($|_)")


@dataclass(frozen=True)
class Stream:
    topic: str
    frame_id: str
    intrinsics: Intrinsics


@dataclass(frozen=True)
class Source:
    """A sensor's topics, before it has a place in the world."""

    name: str
    depth: Stream
    colour: Stream | None

    @property
    def streams(self) -> list[Stream]:
        return [self.depth, self.colour] if self.colour else [self.depth]


def find_sources(
    images: Mapping[str, Any], infos: Mapping[str, Any], cell: Cell, *, skip_absent: bool = False
) -> tuple[list[Source], list[str]]:
    """The usable sensors, from one message of each topic, and notes on what was left out.

    A sensor of the cell file that has no topics is refused, unless `skip_absent`: live, it may yet come.
    """
    sources, notes = [], []
    if skip_absent:
        cell = _without_absent(cell, images)
    for name, (depth_topic, colour_topic) in sorted(_topics_by_sensor(images, cell).items()):
        entry = cell.sensors.get(name, SensorEntry())
        colour = None
        try:
            if colour_topic:
                colour = _stream(colour_topic, images[colour_topic], infos, entry.intrinsics)
        except MessageError as error:
            notes.append(f"{name} is used without colour. {colour_topic}: {error}.")
        try:
            sources.append(Source(name, _depth_stream(depth_topic, images, infos, entry, colour), colour))
        except MessageError as error:
            notes.append(f"{name} is left out. {depth_topic}: {error}.")
    return sources, notes


def is_duplicate(topic: str, offered: Collection[str], cell: Cell) -> bool:
    """Whether a topic is a compressed copy of another. To subscribe would make its driver compress."""
    return _is_transport(topic) and topic.rpartition("/")[0] in offered and topic not in _named_topics(cell)


def _named_topics(cell: Cell) -> set[str | None]:
    return {topic for entry in cell.sensors.values() for topic in (entry.depth_topic, entry.color_topic)}


def _without_absent(cell: Cell, images: Mapping[str, Any]) -> Cell:
    with_depth = {sensor_name(topic) for topic, message in images.items() if image_kind(message) == "depth"}
    sensors = {}
    for name, entry in cell.sensors.items():
        has_depth = entry.depth_topic in images if entry.depth_topic else name in with_depth
        is_there = has_depth and (not entry.color_topic or entry.color_topic in images)
        sensors[name] = entry if is_there else SensorEntry(enabled=False)
    return cell.model_copy(update={"sensors": sensors})


def sensor_name(topic: str) -> str:
    """The topic's namespace, without the parts that name a stream."""
    return "/".join(_split(topic)[0]) or "camera"


def _split(topic: str) -> tuple[list[str], list[str]]:
    """A topic's parts: those that name the sensor, and those that name the stream."""
    parts = topic.strip("/").split("/")
    if len(parts) > 1 and parts[-1] in _TRANSPORTS:
        parts.pop()
    cut = len(parts) - 1
    while cut and _STREAM_PART.fullmatch(parts[cut - 1]):
        cut -= 1
    return parts[:cut], parts[cut:]


def _topics_by_sensor(images: Mapping[str, Any], cell: Cell) -> dict[str, tuple[str, str | None]]:
    named = _named_topics(cell)
    if absent := sorted(topic for topic in named if topic and topic not in images):
        raise CellFileError(
            f"The cell file names {', '.join(absent)}, but the image topics are: {', '.join(images)}."
        )
    offered: dict[tuple[str, str | None], list[str]] = defaultdict(list)
    for topic, message in images.items():
        kind, stream = image_kind(message), "_".join(_split(topic)[1])
        is_picture_of_depth = kind == "colour" and re.match("(aligned_)?depth|stereo", stream)
        if topic not in named and not is_picture_of_depth and not _OTHER_STREAM.search(stream):
            offered[sensor_name(topic), kind].append(topic)

    names = {name for name, kind in offered if kind == "depth"}
    found = {}
    for name in sorted(names | set(cell.sensors)):
        entry = cell.sensors.get(name, SensorEntry())
        if not entry.enabled:
            continue
        if name not in names and not entry.depth_topic:
            raise CellFileError(
                f"The cell file's sensor {name} has no depth here; the sensors found are: "
                f"{', '.join(sorted(names)) or 'none'}. Rename it, give its depth_topic, or set "
                "enabled: false."
            )
        colour = entry.color_topic or min(offered[name, "colour"], key=_colour_rank, default=None)
        colour_frame = images[colour].header.frame_id if colour else None
        depth = entry.depth_topic or min(
            offered[name, "depth"],
            key=lambda topic: (images[topic].header.frame_id != colour_frame, _is_transport(topic), topic),
        )
        found[name] = depth, colour
    return found


def _colour_rank(topic: str) -> tuple[bool, bool, bool, str]:
    stream = "_".join(_split(topic)[1])
    return not re.search("rgb|colou?r", stream), "_to_depth" in stream, _is_transport(topic), topic


def _is_transport(topic: str) -> bool:
    return topic.endswith(_TRANSPORTS)


def _depth_stream(
    topic: str, images: Mapping[str, Any], infos: Mapping[str, Any], entry: SensorEntry, colour: Stream | None
) -> Stream:
    message = images[topic]
    has_own_lens = entry.depth_intrinsics or (_info_topic(topic, infos) and not entry.intrinsics)
    if colour and colour.frame_id == _frame_id(message) and not has_own_lens:
        # Registered depth is seen through the colour lens, whose override it shares.
        height, width = decode_depth(message).shape
        return replace(colour, topic=topic, intrinsics=colour.intrinsics.resized(width, height))
    return _stream(topic, message, infos, entry.depth_intrinsics or (None if colour else entry.intrinsics))


def _stream(topic: str, message: Any, infos: Mapping[str, Any], override: LensEntry | None) -> Stream:
    height, width = (decode_depth if image_kind(message) == "depth" else decode_colour)(message).shape[:2]
    if override:
        lens = override.intrinsics()
    elif info_topic := _info_topic(topic, infos):
        lens = intrinsics_from(infos[info_topic], rectified="rect" in "_".join(_split(topic)[1]))
    else:
        raise MessageError("it has no camera_info; record that, or give intrinsics in the cell file")
    if not lens.plausible:
        raise MessageError("its camera_info holds no calibration; give intrinsics in the cell file")
    return Stream(topic, _frame_id(message), lens.resized(width, height))


def _frame_id(message: Any) -> str:
    return message.header.frame_id.lstrip("/")


def _info_topic(topic: str, infos: Mapping[str, Any]) -> str | None:
    """By ROS convention, camera_info stands beside the image."""
    sensor, stream = _split(topic)
    wanted = "/".join([*sensor, *stream[:-1], "camera_info"])
    return next((name for name in infos if name.strip("/") == wanted), None)
