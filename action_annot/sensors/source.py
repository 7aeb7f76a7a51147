"""A sensor's topics, and the lenses behind them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from action_annot.model.arrays import Floats
from action_annot.model.camera import Intrinsics
from action_annot.model.cell import LensEntry, SensorEntry
from action_annot.model.errors import MessageError
from action_annot.sensors import topic_names
from action_annot.sensors.cloud_lens import view_of
from action_annot.sensors.cloud_view import CloudView
from action_annot.sensors.topic_names import info_topic, is_transport, sensor_name
from action_annot.wire.clouds import has_colours
from action_annot.wire.geometry import intrinsics_from
from action_annot.wire.images import decode_colour, decode_depth, image_kind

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


def source_of(
    name: str,
    depths: list[str],
    colours: list[str],
    images: Mapping[str, Any],
    infos: Mapping[str, Any],
    entry: SensorEntry,
) -> tuple[Source | None, list[str]]:
    """From the first usable of its topics, with notes on what is lacking. Messages are by topic."""
    colour, lack = _first_usable(
        colours, lambda t: _stream(t, images[t], decode_colour, infos, entry.intrinsics)
    )

    def rank(topic: str) -> tuple[bool, bool, bool, bool]:
        is_registered = bool(colour and colour.frame_id == frame_of(images[topic]))
        return (
            is_cloud(images[topic]),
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
    message, frame = images[topic], frame_of(images[topic])
    override = entry.depth_intrinsics or (None if colour else entry.intrinsics)
    if is_cloud(message):
        own = [info for name, info in infos.items() if sensor_name(name) == sensor_name(topic)]
        lenses = (
            intrinsics_from(info, rectified=is_rectified) for info in own for is_rectified in (False, True)
        )
        view = view_of(message, filter(is_calibrated, lenses), override.intrinsics() if override else None)
        return Stream(topic, frame, view.lens, view)
    beside = info_topic(topic, infos)
    has_own_lens = override or (beside and frame_of(infos[beside]) in (frame, "") and not entry.intrinsics)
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
    if is_cloud(message):
        raise MessageError("it holds clouds, whose colour is used by itself")
    height, width = decode(message).shape[:2]
    if override:
        lens = override.intrinsics()
    elif beside := info_topic(topic, infos):
        lens = intrinsics_from(infos[beside], rectified=topic_names.names_rectified(topic))
        lens = lens if lens.width and lens.height else replace(lens, width=width, height=height)
        if not is_calibrated(lens):
            raise MessageError("its camera_info holds no calibration; give intrinsics in the cell file")
    else:
        raise MessageError("it has no camera_info; record that, or give intrinsics in the cell file")
    return Stream(topic, frame_of(message), lens.resized(width, height))


def is_calibrated(lens: Intrinsics) -> bool:
    """Also false for garbage that is finite."""
    if not (lens.plausible and 1 / _MAX_FOCAL_RATIO < lens.fx / lens.fy < _MAX_FOCAL_RATIO):
        return False
    offset = np.array([lens.width, lens.height]) / 8
    with np.errstate(all="ignore"):
        ray = lens.rays((offset + np.array([lens.cx, lens.cy]))[None])
        is_mild = np.abs(ray[0, :2] * (lens.fx, lens.fy) / offset - 1).max() < _MAX_BEND
        return bool(is_mild and np.abs(lens.project(ray) - offset - (lens.cx, lens.cy)).max() < 1)


def frame_of(message: Any) -> str:
    return message.header.frame_id.lstrip("/")


def is_cloud(message: Any) -> bool:
    return image_kind(message) == "cloud"
