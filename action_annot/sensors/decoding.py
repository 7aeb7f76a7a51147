"""From grouped messages to frames."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any

from action_annot.model.arrays import Image
from action_annot.model.camera import Camera, Sensor
from action_annot.model.errors import MessageError
from action_annot.model.frames import Frame, FrameSet, LazyColour
from action_annot.sensors.source import Source, Stream
from action_annot.sensors.sync import Group
from action_annot.wire.images import decode_colour, decode_depth

_decode_depth = partial(decode_depth, one_of_many=True)


class _LazyFrames(Mapping[str, Frame]):
    def __init__(self, names: list[str], decode: Callable[[str], Mapping[str, Frame]]) -> None:
        self._names, self._decode = names, decode

    def __getitem__(self, name: str) -> Frame:
        return self._decode(name)[name]

    def __iter__(self) -> Iterator[str]:
        return (name for name in self._names if name in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)


class Decoder:
    """A damaged image counts as absent, and is noted in `losses`. A function may stand for a message."""

    def __init__(self, sensors: Sequence[Sensor | Source]) -> None:
        self._sensors = sensors
        self._damaged: Counter[str] = Counter()
        self._covered: Counter[str] = Counter()

    def decode(self, group: Group) -> FrameSet:
        """Depth at once, and colour on demand."""
        frames = {}
        for sensor in self._sensors:
            depth, colour = group.messages.get(sensor.name, (None, None))
            if (
                depth_mm := self._decode(f"{sensor.name} depth", sensor.depth, _decode_depth, depth)
            ) is not None:
                frames[sensor.name] = Frame(depth_mm, self._lazy_colour(sensor, colour), group.robots)
                self._covered[sensor.name] += not frames[sensor.name].has_depth
        return FrameSet(group.stamp_ns, frames)

    def lazily(self, stamp_ns: int, depths: Mapping[str, Any]) -> FrameSet:
        """Depth alone, each image decoded when its frame is first asked for."""
        decode = cache(lambda name: self.decode(Group(stamp_ns, {name: (depths.get(name), None)})).frames)
        return FrameSet(stamp_ns, _LazyFrames(list(depths), decode))

    def colours(self, messages: Mapping[str, Any]) -> dict[str, LazyColour]:
        """By sensor, also for one that has no message."""
        return {sensor.name: self._lazy_colour(sensor, messages.get(sensor.name)) for sensor in self._sensors}

    def _lazy_colour(self, sensor: Sensor | Source, message: Any) -> LazyColour:
        return cache(partial(self._decode, f"{sensor.name} colour", sensor.colour, decode_colour, message))

    def losses(self) -> list[str]:
        return [f"{stream}: skipped {count} damaged images." for stream, count in self._damaged.items()] + [
            f"{sensor} sees nothing in {count} depth images. Is it covered or dazzled, or its unit wrong?"
            for sensor, count in self._covered.items()
            if count
        ]

    def _decode(
        self, name: str, camera: Camera | Stream | None, decode: Callable[[Any], Image], message: Any
    ) -> Image | None:
        message = message() if callable(message) else message
        if camera is None or message is None:
            return None
        with suppress(MessageError):
            if (image := decode(message)).shape[:2] == (camera.intrinsics.height, camera.intrinsics.width):
                return image
        self._damaged[name] += 1
        return None
