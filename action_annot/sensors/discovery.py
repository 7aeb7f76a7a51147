"""Which topics make up which sensor."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from action_annot.model.arrays import Floats
from action_annot.model.camera import Intrinsics
from action_annot.model.cell import Cell, LensEntry, SensorEntry
from action_annot.model.errors import BagError, CellFileError, MessageError
from action_annot.model.limits import MAX_SENSORS
from action_annot.sensors import topic_names
from action_annot.sensors.cloud_lens import MIN_POINTS, readings, view_of
from action_annot.sensors.cloud_view import CloudView
from action_annot.sensors.topic_names import info_topic, is_transport, sensor_name
from action_annot.wire.clouds import has_colours
from action_annot.wire.geometry import intrinsics_from
from action_annot.wire.images import decode_colour, decode_depth, image_kind, is_compressed

IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage", "sensor_msgs/msg/PointCloud2")
INFO_TYPE = "sensor_msgs/msg/CameraInfo"

_MAX_FOCAL_RATIO = 3
_MAX_BEND = 0.3


@dataclass(frozen=True)
class Stream:
    """`cloud` is there if the topic holds point clouds."""

    topic: str
    frame_id: str
    intrinsics: Intrinsics
    cloud: CloudView | None = None

    @property
    def mount(self) -> Floats:
        """The optical frame's pose (4, 4) in `frame_id`."""
        return np.array(self.cloud.mount) if self.cloud else np.eye(4)


@dataclass(frozen=True)
class Source:
    """A sensor's topics, before it has a place in the world."""

    name: str
    depth: Stream
    colour: Stream | None

    @property
    def colour_topic(self) -> str | None:
        """None also where the colour is in the cloud."""
        return self.colour.topic if self.colour and not self.colour.cloud else None

    @property
    def streams(self) -> list[Stream]:
        """One for each topic."""
        return [self.depth, self.colour] if self.colour and self.colour_topic else [self.depth]

    def images(self, depth: Any, colour: Any = None) -> tuple[Any, Any | None]:
        """Depth and colour, from a message of each topic."""
        if not (self.depth.cloud and depth):
            return depth, colour
        depth, own_colour = self.depth.cloud.images(depth)
        return depth, own_colour if self.colour and self.colour.cloud else colour


def find_sources(
    images: Mapping[str, Any], infos: Mapping[str, Any], cell: Cell, *, skip_absent: bool = False
) -> tuple[list[Source], list[str]]:
    """The usable sensors, from one message of each topic, and notes on what was left out.

    A sensor of the cell file that has no topics is refused, unless `skip_absent`: live, it may yet come.
    """
    if skip_absent:
        cell = _without_absent(cell, images)
    offers = _topics_by_sensor(images, cell)
    # Beside depth images, a cloud is mostly a lidar's, or a copy of one of them.
    frames = {
        _frame_id(images[t]) for depths, _ in offers.values() for t in depths if not _is_cloud(images[t])
    }
    sources, notes = [], []
    for name, (depths, colours) in offers.items():
        source, own_notes = _source(
            name, depths, colours, images, infos, cell.sensors.get(name, SensorEntry())
        )
        if frames and _is_cloud(images[depths[0]]) and name not in cell.sensors:
            view = source and source.depth.frame_id not in frames and source.depth.cloud
            if not (view and view.is_on_pixels):
                continue
        sources += [source] if source else []
        notes += own_notes
    if len(sources) > MAX_SENSORS:
        raise BagError(
            f"There are {len(sources)} sensors, and the limit is {MAX_SENSORS}. Disable some in a cell file."
        )
    lone = {sensor_name(topic): topic for topic in infos if topic_names.names_depth(topic)}
    notes += [
        f"{name} is left out. It has {topic}, but no depth images; check its driver."
        for name, topic in sorted(lone.items())
        if name not in offers
        and name not in cell.sensors
        and topic not in _infos_of(_named_topics(cell), infos)
    ]
    return sources, notes


def is_telling(message: Any) -> bool:
    """False for the zeros and damage that a driver may send at its start. A later message may do better."""
    if hasattr(message, "distortion_model"):
        return intrinsics_from(message, rectified=False).plausible
    with suppress(MessageError):
        if _is_cloud(message):
            return len(readings(message)[0]) >= MIN_POINTS
        if kind := image_kind(message):
            (decode_depth if kind == "depth" else decode_colour)(message)
        return True
    return False


def is_duplicate(topic: str, offered: Collection[str], cell: Cell) -> bool:
    """Whether a topic is a compressed copy of another. To subscribe would make its driver compress."""
    return is_transport(topic) and topic.rpartition("/")[0] in offered and topic not in _named_topics(cell)


def _named_topics(cell: Cell) -> set[str]:
    return {
        topic for entry in cell.sensors.values() for topic in (entry.depth_topic, entry.color_topic) if topic
    }


def _infos_of(topics: Collection[str], infos: Collection[str]) -> set[str | None]:
    return {info_topic(topic, infos) for topic in topics}


def _is_cloud(message: Any) -> bool:
    return image_kind(message) == "cloud"


def _role(topic: str, message: Any) -> str | None:
    """Whether it may be a sensor's depth or its colour."""
    if topic_names.names_other_stream(topic) or not (kind := image_kind(message)):
        return None
    if kind == "colour" and topic_names.names_depth(topic):
        # A picture of depth. A compressed one may be depth all the same, or have been meant as that.
        return "depth" if is_compressed(message) else None
    return "colour" if kind == "colour" else "depth"


def _without_absent(cell: Cell, images: Mapping[str, Any]) -> Cell:
    with_depth = {sensor_name(topic) for topic, message in images.items() if _role(topic, message) == "depth"}
    sensors = {}
    for name, entry in cell.sensors.items():
        has_depth = entry.depth_topic in images if entry.depth_topic else name in with_depth
        is_there = has_depth and (not entry.color_topic or entry.color_topic in images)
        sensors[name] = entry if is_there else SensorEntry(enabled=False)
    return cell.model_copy(update={"sensors": sensors})


def _topics_by_sensor(images: Mapping[str, Any], cell: Cell) -> dict[str, tuple[list[str], list[str]]]:
    """Those that may be its depth, with clouds last, and those that may be its colour, the best first."""
    named = _named_topics(cell)
    if absent := sorted(named - images.keys()):
        entries = ((name, key, topic) for name, entry in cell.sensors.items() for key, topic in entry)
        keys = next(("sensors", name, key) for name, key, topic in entries if topic == absent[0])
        cause = f"it names {absent[0]}, but the image topics are: {', '.join(images)}"
        raise CellFileError(cell.lines.blame(keys, cause))
    offered: dict[tuple[str, str | None], list[str]] = defaultdict(list)
    for topic in sorted(images.keys() - named, key=lambda topic: (_is_cloud(images[topic]), topic)):
        offered[sensor_name(topic), _role(topic, images[topic])].append(topic)

    names = {name for name, role in offered if role == "depth"}
    spare = [
        t
        for (name, role), topics in offered.items()
        for t in topics
        if role == "colour" and name not in names
    ]
    found = {}
    for name in sorted(names | set(cell.sensors)):
        entry = cell.sensors.get(name, SensorEntry())
        if not entry.enabled:
            continue
        if name not in names and not entry.depth_topic:
            cause = (
                f"the sensor {name} has no depth here; the sensors found are: "
                f"{', '.join(sorted(names)) or 'none'}. Rename it, give its depth_topic, or set "
                "enabled: false"
            )
            raise CellFileError(cell.lines.blame(("sensors", name), cause))
        depths = [entry.depth_topic] if entry.depth_topic else offered[name, "depth"]
        # Such as a stereo camera's left image.
        in_same_frame = [t for t in spare if _frame_id(images[t]) == _frame_id(images[depths[0]])]
        colours = offered[name, "colour"] or [
            t for t in in_same_frame if sensor_name(t).startswith(f"{name}/")
        ]
        found[name] = (
            depths,
            [entry.color_topic] if entry.color_topic else sorted(colours, key=topic_names.colour_rank),
        )
    return found


def _source(
    name: str,
    depths: list[str],
    colours: list[str],
    images: Mapping[str, Any],
    infos: Mapping[str, Any],
    entry: SensorEntry,
) -> tuple[Source | None, list[str]]:
    colour, lack = _first_usable(
        colours, lambda t: _stream(t, images[t], decode_colour, infos, entry.intrinsics)
    )

    def rank(topic: str) -> tuple[bool, bool, bool, bool]:
        is_registered = bool(colour and colour.frame_id == _frame_id(images[topic]))
        return (
            _is_cloud(images[topic]),
            image_kind(images[topic]) == "colour",
            not is_registered,
            is_transport(topic),
        )

    depth, why = _first_usable(sorted(depths, key=rank), partial(_depth_stream, images, infos, entry, colour))
    if not depth:
        return None, [f"{name} is left out. {why}."]
    if not colour and depth.cloud and has_colours(images[depth.topic]):
        return Source(name, depth, depth), []
    return Source(name, depth, colour), [f"{name} is used without colour. {lack}."] if lack else []


def _first_usable(topics: list[str], make: Callable[[str], Stream]) -> tuple[Stream | None, str]:
    """Or else what is wrong with the first."""
    faults = []
    for topic in topics:
        try:
            return make(topic), ""
        except MessageError as error:
            faults.append(f"{topic}: {error}")
    return None, next(iter(faults), "")


def _depth_stream(
    images: Mapping[str, Any], infos: Mapping[str, Any], entry: SensorEntry, colour: Stream | None, topic: str
) -> Stream:
    message, frame = images[topic], _frame_id(images[topic])
    override = entry.depth_intrinsics or (None if colour else entry.intrinsics)
    if _is_cloud(message):
        own = [info for name, info in infos.items() if sensor_name(name) == sensor_name(topic)]
        lenses = (
            intrinsics_from(info, rectified=is_rectified) for info in own for is_rectified in (False, True)
        )
        view = view_of(message, filter(_is_calibrated, lenses), override.intrinsics() if override else None)
        return Stream(topic, frame, view.lens, view)
    beside = info_topic(topic, infos)
    has_own_lens = override or (beside and _frame_id(infos[beside]) in (frame, "") and not entry.intrinsics)
    if colour and colour.frame_id == frame and not has_own_lens:
        # Registered depth is seen through the colour lens, whose override it shares.
        height, width = decode_depth(message).shape
        return replace(colour, topic=topic, intrinsics=colour.intrinsics.resized(width, height))
    return _stream(topic, message, decode_depth, infos, override)


def _stream(
    topic: str,
    message: Any,
    decode: Callable[[Any], Any],
    infos: Mapping[str, Any],
    override: LensEntry | None,
) -> Stream:
    if _is_cloud(message):
        raise MessageError("it holds clouds, whose colour is used by itself")
    height, width = decode(message).shape[:2]
    if override:
        lens = override.intrinsics()
    elif beside := info_topic(topic, infos):
        lens = intrinsics_from(infos[beside], rectified=topic_names.names_rectified(topic))
        lens = lens if lens.width and lens.height else replace(lens, width=width, height=height)
        if not _is_calibrated(lens):
            raise MessageError("its camera_info holds no calibration; give intrinsics in the cell file")
    else:
        raise MessageError("it has no camera_info; record that, or give intrinsics in the cell file")
    return Stream(topic, _frame_id(message), lens.resized(width, height))


def _is_calibrated(lens: Intrinsics) -> bool:
    """Also false for garbage that is finite."""
    if not (lens.plausible and 1 / _MAX_FOCAL_RATIO < lens.fx / lens.fy < _MAX_FOCAL_RATIO):
        return False
    offset = np.array([lens.width, lens.height]) / 8
    with np.errstate(all="ignore"):
        ray = lens.rays((offset + np.array([lens.cx, lens.cy]))[None])
        is_mild = np.abs(ray[0, :2] * (lens.fx, lens.fy) / offset - 1).max() < _MAX_BEND
        return bool(is_mild and np.abs(lens.project(ray) - offset - (lens.cx, lens.cy)).max() < 1)


def _frame_id(message: Any) -> str:
    return message.header.frame_id.lstrip("/")
