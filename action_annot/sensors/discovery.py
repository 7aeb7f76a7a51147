"""Which topics make up which sensor."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from contextlib import suppress
from typing import Any

from action_annot.model.cell import Cell, SensorEntry
from action_annot.model.errors import BagError, CellFileError, MessageError
from action_annot.model.limits import MAX_SENSORS
from action_annot.sensors import topic_names
from action_annot.sensors.cloud_lens import MIN_POINTS, readings
from action_annot.sensors.source import Source, frame_of, is_calibrated, is_cloud, source_of
from action_annot.sensors.topic_names import info_topic, is_transport, sensor_name
from action_annot.wire.geometry import intrinsics_from
from action_annot.wire.images import decode_colour, decode_depth, image_kind, is_compressed

IMAGE_TYPES = ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage", "sensor_msgs/msg/PointCloud2")
INFO_TYPE = "sensor_msgs/msg/CameraInfo"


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
    frames = {frame_of(images[t]) for depths, _ in offers.values() for t in depths if not is_cloud(images[t])}
    sources, notes = [], []
    for name, (depths, colours) in offers.items():
        source, own_notes = source_of(
            name, depths, colours, images, infos, cell.sensors.get(name, SensorEntry())
        )
        if frames and is_cloud(images[depths[0]]) and name not in cell.sensors:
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
        return is_calibrated(intrinsics_from(message, rectified=False))
    with suppress(MessageError):
        if is_cloud(message):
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
    for topic in sorted(images.keys() - named, key=lambda topic: (is_cloud(images[topic]), topic)):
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
        in_same_frame = [t for t in spare if frame_of(images[t]) == frame_of(images[depths[0]])]
        colours = offered[name, "colour"] or [
            t for t in in_same_frame if sensor_name(t).startswith(f"{name}/")
        ]
        found[name] = (
            depths,
            [entry.color_topic] if entry.color_topic else sorted(colours, key=topic_names.colour_rank),
        )
    return found
