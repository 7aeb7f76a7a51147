"""Colours as RGB from 0 to 255, the same in every picture."""

from action_annot.model import labels
from action_annot.model.interval import POSTURES
from action_annot.model.skeleton import Joint
from action_annot.model.snapshot import PERSON

Rgb = tuple[int, int, int]

PERSON_RGB, OBJECT_RGB = (220, 40, 40), (40, 110, 235)
FORECAST_RGB = (200, 120, 255)
ZONE_RGB = 240, 200, 0
LEFT_RGB, RIGHT_RGB, MIDDLE_RGB = (255, 200, 0), (0, 225, 225), (255, 255, 255)

# Okabe and Ito's palette, which colour-blind readers can tell apart.
POSTURE_RGB: dict[str, Rgb] = dict(
    zip(
        POSTURES,
        [
            (86, 180, 233),
            (0, 158, 115),
            (230, 159, 0),
            (240, 228, 66),
            (204, 121, 167),
            (213, 94, 0),
            (40, 40, 40),
            (0, 114, 178),
        ],
        strict=True,
    )
)

# Pale, since names are written on them.
KIND_RGB: dict[str, Rgb] = {
    labels.ACTION: (190, 222, 245),
    labels.TOOL: (250, 215, 160),
    labels.PAIR: (235, 195, 220),
    labels.TAUGHT: (185, 230, 200),
    labels.MOTION: (225, 225, 225),
    labels.ACTIVITY: (215, 200, 245),
    labels.HANDLING: (211, 211, 211),
}


# Neighbouring ids are far apart in hue, so that a swap shows as a change of colour.
_PEOPLE_RGB = (255, 95, 86), (88, 214, 141), (205, 140, 255), (255, 160, 60), (255, 130, 190), (190, 220, 70)
_THING_RGB = 80, 150, 255


def track_rgb(track_id: int, label: str) -> Rgb:
    """For a dark ground."""
    return _PEOPLE_RGB[(track_id - 1) % len(_PEOPLE_RGB)] if label == PERSON else _THING_RGB


def bone_rgb(end: Joint) -> Rgb:
    return {"LEFT": LEFT_RGB, "RIGHT": RIGHT_RGB}.get(end.name.partition("_")[0], MIDDLE_RGB)


def class_rgb(label: str) -> Rgb:
    return PERSON_RGB if label == PERSON else OBJECT_RGB
