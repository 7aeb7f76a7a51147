"""A folder of image files with a description, read as if drivers had published them."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from decimal import Decimal
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from action_annot.model.arrays import NS_PER_S
from action_annot.model.cell import LensEntry, PoseEntry
from action_annot.model.cell_file import load_section
from action_annot.model.errors import BagError
from action_annot.model.section import Section
from action_annot.sensors.pose_tree import PoseTree
from action_annot.sensors.storage.part import Logged

DESCRIPTION = "recording.yaml"

_NUMBER = re.compile(r"\d+(?:\.\d+)?")
# Since 1970, in seconds, no time has more digits. A longer one is in ms, µs or ns.
_MAX_SECONDS = 5 * 10**9

Pattern = Annotated[str, Field(pattern=r"^[^/]")]


class FolderSensor(Section):
    """`depth` and `color` are patterns of file names, from the description's folder."""

    depth: Pattern
    color: Pattern | None = None
    depth_unit_m: float | None = Field(default=None, gt=0, le=1)
    intrinsics: LensEntry
    depth_intrinsics: LensEntry | None = None
    pose: PoseEntry | None = None
    depth_pose: PoseEntry | None = None


class Description(Section):
    """A file's name ends in its number if there is a `rate_hz`, and else in its time."""

    version: Literal[1] = 1
    rate_hz: float | None = Field(default=None, ge=0.01, le=1000)
    sensors: dict[Annotated[str, Field(pattern=r"^\w+$")], FolderSensor] = Field(min_length=1)


class ImageFolder:
    def __init__(self, description: Path) -> None:
        self._description = load_section(description, Description)
        self.files = [description]
        self.types: dict[str, str] = {}
        self.poses = PoseTree()
        self._messages: list[tuple[int, str, Callable[[], dict[str, Any]]]] = []
        for name, sensor in self._description.sensors.items():
            self._add_sensor(name, sensor, description)
        self._messages.sort(key=lambda message: message[0])
        self._stamps_ns = np.array([message[0] for message in self._messages])
        if self._stamps_ns[0] < NS_PER_S:  # To ROS, a stamp of 0 is none.
            self._stamps_ns += NS_PER_S
        self.counts = Counter(message[1] for message in self._messages)
        self.span_ns = int(self._stamps_ns[0]), int(self._stamps_ns[-1])

    def read(self, topics: Collection[str], start_ns: int, stop_ns: int) -> Iterator[Logged]:
        for row in range(*np.searchsorted(self._stamps_ns, [start_ns, stop_ns])):
            stamp_ns, (_, topic, fields) = int(self._stamps_ns[row]), self._messages[row]
            if topic in topics:
                stamp = SimpleNamespace(sec=stamp_ns // NS_PER_S, nanosec=stamp_ns % NS_PER_S)
                header = SimpleNamespace(stamp=stamp, frame_id=topic.rpartition("/")[0])
                yield Logged(topic, stamp_ns, SimpleNamespace(header=header, **fields()))

    def _add_sensor(self, name: str, sensor: FolderSensor, description: Path) -> None:
        view, depth = f"{name}/color", f"{name}/depth"
        if sensor.pose:
            self.poses.link("world", view, sensor.pose.matrix())
        if sensor.depth_pose and not sensor.pose:
            raise BagError(f"{description} gives {name} a depth_pose. Give its pose too.")
        if sensor.depth_pose:
            self.poses.link("world", depth, sensor.depth_pose.matrix())
        else:
            self.poses.link(view, depth, np.eye(4))
        read_depth = partial(_image, "16UC1", sensor.depth_unit_m or 0)
        self._add(depth, sensor.depth, sensor.depth_intrinsics or sensor.intrinsics, read_depth, description)
        if sensor.color:
            self._add(view, sensor.color, sensor.intrinsics, partial(_image, "bgr8", 0), description)

    def _add(
        self, frame: str, pattern: str, lens: LensEntry, read: Callable[[Path], Any], description: Path
    ) -> None:
        try:
            files = [file for file in sorted(description.parent.glob(pattern)) if file.is_file()]
        except ValueError as error:
            raise BagError(f"{description} names the files {pattern}. {error}.") from error
        if not (files := [file for file in files if not file.name.startswith(".")]):
            raise BagError(f"{description} names the files {pattern}, and there are none in its folder.")
        stamps_ns = [self._stamp_ns(file, description) for file in files]
        if len(set(stamps_ns)) < len(files):
            raise BagError(f"Some of the files {pattern} end in the same number. Give each its own.")
        if not self._description.rate_hz and len(files) > 1 and not any(t % NS_PER_S for t in stamps_ns):
            raise BagError(f"The files {pattern} are numbered. Give their rate_hz in {description}.")
        image, info = f"/{frame}/image", f"/{frame}/camera_info"
        self.files += files
        self.types |= {image: "sensor_msgs/msg/CompressedImage", info: "sensor_msgs/msg/CameraInfo"}
        self._messages.append((min(stamps_ns), info, partial(_info, lens)))
        self._messages += [
            (at, image, partial(read, file)) for at, file in zip(stamps_ns, files, strict=True)
        ]

    def _stamp_ns(self, file: Path, description: Path) -> int:
        if not (numbers := _NUMBER.findall(file.stem)):
            raise BagError(f"{file} has no number or time in its name. Leave it out in {description}.")
        seconds = Decimal(numbers[-1]) / Decimal(str(self._description.rate_hz or 1))
        while seconds > _MAX_SECONDS:
            seconds /= 1000
        return round(seconds * NS_PER_S)


def _image(encoding: str, unit_m: float, file: Path) -> dict[str, Any]:
    layout = f"{encoding}; {file.suffix[1:]} compressed"
    return {"format": layout, "data": np.fromfile(file, np.uint8), "depth_units": unit_m}


def _info(entry: LensEntry) -> dict[str, Any]:
    lens = entry.intrinsics()
    return {
        "width": lens.width,
        "height": lens.height,
        "k": lens.matrix.ravel(),
        "d": lens.distortion,
        "distortion_model": lens.ros_model,
        "roi": SimpleNamespace(width=0, height=0),
    }
