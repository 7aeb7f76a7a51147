"""The colours of foreground points."""

import numpy as np

from action_annot.model.arrays import Floats, Image
from action_annot.model.camera import Intrinsics
from action_annot.model.frames import Foreground, Rig

GREY = 160


def colours_at(image: Image, lens: Intrinsics, pixels: Floats, outside: int = GREY) -> Image:
    """BGR (n, 3) at the nearest of the image's pixels; `outside` for those (n, 2) that are not in it."""
    columns, rows = (np.nan_to_num(pixels) + 0.5).astype(int).T
    colours = image.reshape(-1, 3).take(rows * image.shape[1] + columns, axis=0, mode="clip")
    return np.where(lens.contains(pixels)[:, None], colours, np.uint8(outside))


def packed_colours(foreground: Foreground, rig: Rig) -> Floats:
    """For each point (n,), a float32 whose bytes are blue, green, red and 0, as RViz reads `rgb`."""
    colours = np.full((len(foreground.points), 4), (GREY, GREY, GREY, 0), np.uint8)
    for index, sensor in enumerate(rig.sensors):
        own = (foreground.sensors == index) & sensor.view.intrinsics.contains(foreground.pixels)
        if own.any() and (image := foreground.colours[sensor.name]()) is not None:
            colours[own, :3] = colours_at(image, sensor.view.intrinsics, foreground.pixels[own])
    return colours.view(np.float32)[:, 0]
