"""What a topic's name says, by the drivers' conventions."""

import re
from collections.abc import Collection

_TRANSPORTS = ("compressed", "compressedDepth", "zstd")
# Parts of a topic's name that say which stream of a sensor it is, rather than which sensor.
_STREAM_PART = re.compile(
    r"(aligned_)?(depth|rgb|colou?r)(_to_\w+|_registered|_raw|_rect)?|stereo|rect|raw|ir|infra\d?|confidence"
    r"|rgbd|point_?cloud"
)
_VIEWER_STREAM = re.compile(r"/?(device_\d+)/(sensor_\d+/\w+_\d+/\w+/\w+)")
# These share the encodings of depth or colour, and are neither.
_OTHER_STREAM = re.compile(r"(^|_)(ir|infra\d?|infrared|confidence|disparity|amplitude|mask)($|_)")


def sensor_name(topic: str) -> str:
    """The topic's namespace, without the parts that name a stream."""
    return "/".join(_split(topic)[0]) or "camera"


def is_transport(topic: str) -> bool:
    return topic.endswith(_TRANSPORTS)


def names_depth(topic: str) -> bool:
    return bool(re.match(r"(aligned_)?depth|stereo|sensor_\d+_depth", _stream_name(topic)))


def names_other_stream(topic: str) -> bool:
    return bool(_OTHER_STREAM.search(_stream_name(topic)))


def names_rectified(topic: str) -> bool:
    return "rect" in _stream_name(topic)


def colour_rank(topic: str) -> tuple[bool, bool, bool, bool, str]:
    """The lowest is the best of a sensor's colour topics."""
    stream = _stream_name(topic)
    is_other = not re.search("rgb|colou?r", stream)
    return is_other, "_to_depth" in stream, not names_rectified(topic), is_transport(topic), topic


def info_topic(topic: str, infos: Collection[str]) -> str | None:
    """By ROS convention, camera_info stands beside the image. ZED and RealSense Viewer differ."""
    sensor, stream = _split(topic)
    offered = {name.strip("/"): name for name in infos}
    places = stream[:-1], stream, [*stream[:-2], "info"]
    wanted = ("/".join([*sensor, *place, "camera_info"]) for place in places)
    return next((offered[name] for name in wanted if name in offered), None)


def _stream_name(topic: str) -> str:
    return "_".join(_split(topic)[1]).lower()


def _split(topic: str) -> tuple[list[str], list[str]]:
    """A topic's parts: those that name the sensor, and those that name the stream."""
    if viewer := _VIEWER_STREAM.fullmatch(topic):
        return [viewer[1]], viewer[2].split("/")
    parts = topic.strip("/").split("/")
    if len(parts) > 1 and parts[-1] in _TRANSPORTS:
        parts.pop()
    cut = len(parts) - 1
    while cut and _STREAM_PART.fullmatch(parts[cut - 1]):
        cut -= 1
    return parts[:cut], parts[cut:]
