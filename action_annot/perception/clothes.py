"""The colours that someone wears, to know them again."""

from collections import deque

import cv2
import numpy as np

from action_annot.model.arrays import Floats, Image
from action_annot.model.camera import Camera
from action_annot.model.skeleton import HIPS, KNEES, SHOULDERS
from action_annot.perception.sighting import Sighting

ALIKE, UNLIKE = 1.0, 4.0
"""An `unlikeness` under the first is surely of the same clothes, and one over the second of others."""
SWERVE_M = 0.25
"""Clothes change with the light too. A change counts only where a track is this far off course."""

_ALONG = np.linspace(0.25, 0.75, 4)[:, None, None]
_MIN_VISIBILITY = 0.6
_SIGMAS = np.array([20, 8, 8] * 2)
_LATELY_LOOKS, _USUAL_LOOKS = 4, 32


def clothes_of(sighting: Sighting, camera: Camera, image: Image) -> Floats:
    """CIELAB of the trunk and then of the thighs (6,); NaN for a part that is not clearly seen."""
    colours = np.full((2, 3), np.nan)
    for colour, (upper, lower) in zip(colours, ((SHOULDERS, HIPS[::-1]), (HIPS, KNEES)), strict=True):
        places = sighting.joints[upper] * (1 - _ALONG) + sighting.joints[lower] * _ALONG
        pixels = camera.project(places.reshape(-1, 3))
        if (
            sighting.visibility[upper + lower].mean() >= _MIN_VISIBILITY
            and camera.intrinsics.contains(pixels).all()
        ):
            columns, rows = np.floor(pixels + 0.5).astype(int).T
            bgr = np.median(image[rows, columns], axis=0).astype(np.float32) / 255
            colour[:] = cv2.cvtColor(bgr[None, None], cv2.COLOR_BGR2Lab)[0, 0]
    return colours.ravel()


def typical(clothes: Floats) -> Floats:
    """The median (6,) of what was seen in several looks (n, 6)."""
    ordered, seen = np.sort(clothes, axis=0), np.isfinite(clothes).sum(axis=0)
    return ordered[[(seen - 1) // 2, seen // 2], np.arange(len(seen))].mean(axis=0)


def unlikeness(one: Floats, other: Floats) -> float:
    """In squared sigmas; NaN if no part is seen in both."""
    squares = ((one - other) / _SIGMAS)[np.isfinite(one + other)] ** 2
    return float(squares.mean()) if len(squares) else np.nan


class Wardrobe:
    """What a track has worn `lately`, which is since `lately_since_ns`, and its `usual` clothes before."""

    def __init__(self) -> None:
        self._lately: deque[tuple[int, Floats]] = deque()
        self._before: deque[Floats] = deque(maxlen=_USUAL_LOOKS)
        self.lately: Floats | None = None
        self.usual: Floats | None = None
        self.lately_since_ns = 0

    def add(self, clothes: Floats, stamp_ns: int) -> None:
        self._lately.append((stamp_ns, clothes))
        if len(self._lately) > _LATELY_LOOKS:
            self._before.append(self._lately.popleft()[1])
        if len(self._lately) == _LATELY_LOOKS:
            self.lately = typical(np.array([one for _, one in self._lately]))
            self.lately_since_ns = self._lately[0][0]
        if len(self._before) >= _LATELY_LOOKS:
            self.usual = typical(np.array(self._before))

    def forget_lately(self) -> None:
        self._lately.clear()
        self.lately = None
