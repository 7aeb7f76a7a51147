"""The colours that someone wears, to know them again."""

import cv2
import numpy as np

from action_annot.model.arrays import Floats, Image
from action_annot.model.camera import Camera
from action_annot.model.skeleton import HIPS, KNEES, SHOULDERS
from action_annot.perception.sighting import Sighting

_ALONG = np.linspace(0.25, 0.75, 4)[:, None, None]
_MIN_VISIBILITY = 0.6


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
