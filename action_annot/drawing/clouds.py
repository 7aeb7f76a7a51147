"""The colours of foreground points."""

import numpy as np

from action_annot.model.arrays import Floats
from action_annot.model.frames import Foreground, Rig

_GREY = 160


def packed_colours(foreground: Foreground, rig: Rig) -> Floats:
    """For each point (n,), a float32 whose bytes are blue, green, red and 0, as RViz reads `rgb`."""
    colours = np.full((len(foreground.points), 4), (_GREY, _GREY, _GREY, 0), np.uint8)
    for index, sensor in enumerate(rig.sensors):
        own = (foreground.sensors == index) & sensor.view.intrinsics.contains(foreground.pixels)
        if own.any() and (image := foreground.colours[sensor.name]()) is not None:
            columns, rows = np.floor(foreground.pixels[own] + 0.5).astype(int).T
            colours[own, :3] = image[rows, columns]
    return colours.view(np.float32)[:, 0]
