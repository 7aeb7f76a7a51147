"""Collecting live frames to learn a scene from."""

from collections import defaultdict
from dataclasses import replace

from action_annot.model.arrays import NS_PER_S
from action_annot.model.camera import Sensor
from action_annot.model.frames import Frame, FrameSet
from action_annot.model.series import spread
from action_annot.model.settings import BackgroundSettings
from action_annot.sensors.placement import Placement

_MIN_FRAMES = 3
_CHECK_S = 0.5


class SceneLesson:
    def __init__(self, settings: BackgroundSettings) -> None:
        self._settings = settings
        self._frames: dict[str, list[Frame]] = defaultdict(list)
        self._first_ns: int | None = None

    def step(self, frame_set: FrameSet, *, is_check: bool) -> bool:
        """True once there is enough: to learn a background from, or only to check a given one against."""
        self._first_ns = self._first_ns or frame_set.stamp_ns
        needed_s = _CHECK_S if is_check else self._settings.learn_s
        share = (frame_set.stamp_ns - self._first_ns) / NS_PER_S / needed_s
        for name, frame in frame_set.frames.items():
            if len(self._frames[name]) <= min(share * self._settings.samples, self._settings.samples - 1):
                self._frames[name].append(frame)
        return share >= 1 and any(len(frames) >= _MIN_FRAMES for frames in self._frames.values())

    def seen(self, placement: Placement) -> Placement:
        """Without the sensors that gave too little."""
        sensors = (sensor for sensor in placement.sensors if len(self._frames[sensor.name]) >= _MIN_FRAMES)
        return replace(placement, sensors=tuple(sensors))

    def sample(self, sensor: Sensor, count: int) -> list[Frame]:
        frames = self._frames[sensor.name]
        return [frames[index] for index in spread(len(frames), count)]
