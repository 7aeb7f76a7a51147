"""Made-up annotations with a bag. Colour is a chequerboard of single pixels, so that any blur shows."""

import numpy as np
from paper_cell import FRAMES, RATE_HZ, at, walk, write_annotation
from scenery import LENS, RIG, flat

from action_annot.annotation.editor import Editor
from action_annot.annotation.store import BACKGROUND
from action_annot.perception.background import Backdrop, grid_rays
from action_annot.perception.background_file import save_background
from action_annot.sensors.bag_writer import BagWriter

CAMERA = RIG.sensors[0].view
WALL_MM = 9000
CHEQUERS = (255 * (np.indices((LENS.height, LENS.width, 3))[:2].sum(axis=0) % 2)).astype(np.uint8)

LABEL = '=1+1, "a" <b>&/../../检查 ü%41'
ITEM = "../=лестница,'<x>\""
NAME = '=día, "1" <记录>%'
TRACKS = {
    1: ("person", walk(-0.6)),
    2: ("person", walk(0.6, 0, 3) | walk(0.6, 4)),
    3: ("object", walk(1.6, 1, 7)),
}
INTERVALS = [
    (1, "action", "wave", 1, 3),
    (1, "action", "carry", 3.1, 6),
    (1, "handling", "carry", 3, 6, 3),
    (1, "action", "unknown", 6.1, 7.9),
    (1, "tool", "hammer", 6.5, 7),
    (1, "tool", "pry", 6.8, 7.5),
    (1, "pair", "approach", 0, 0.9, 2),
    (2, "action", "wave", 0, 2),
]
_PARTS = {"person": [(0.7, (0.2, 0.35, 1.4)), (1.62, (0.16, 0.16, 0.2))], "object": [(0.2, (0.4, 0.4, 0.4))]}


def depth_of(things):
    """Of pairs of a class and a place, before a wall."""
    depth_mm, rays = flat(WALL_MM), grid_rays(CAMERA)
    for label, place in things:
        for height, size in _PARTS[label]:
            ends = [
                ((*place, height) + sign * np.array(size) / 2 - CAMERA.position) / rays for sign in (-1, 1)
            ]
            near, far = np.minimum(*ends).max(axis=2), np.maximum(*ends).min(axis=2)
            depth_mm = np.where(near < far, np.minimum(1000 * near, depth_mm), depth_mm).astype(np.uint16)
    return depth_mm


def write_film(path, tracks=TRACKS, without_colour=(), delay_ns=0, **options):
    """Each message is logged `delay_ns` after its stamp."""
    with BagWriter(path, RIG.sensors, raw=True, **options) as bag:
        for frame in range(FRAMES):
            depth_mm = depth_of((label, own[frame]) for label, own in tracks.values() if frame in own)
            stamp_ns = at(frame / RATE_HZ)
            colour = None if frame in without_colour else CHEQUERS
            bag.write_encoded(stamp_ns + delay_ns, bag.encode("cam1", stamp_ns, depth_mm, colour))
    return path


def write_filmed(folder, bag, tracks=TRACKS, intervals=INTERVALS, doubts=()):
    write_annotation(folder, tracks, intervals, doubts, bag=bag)
    save_background(folder / BACKGROUND, {"cam1": Backdrop(flat(WALL_MM), flat(WALL_MM - 100))})
    return folder


def write_edited(folder, bag):
    """A person has named the item, labelled person 2 from 5 s to 7 s, and accepted that track."""
    with Editor(write_filmed(folder, bag)) as editor:
        editor.set_class(3, ITEM)
        editor.add_interval(2, LABEL, at(5), at(7))
        editor.accept_tracks([2])
    return folder


def is_blurred(image, place):
    """Whether the chequers around a world point (3,) are gone."""
    column, row = CAMERA.project(np.array([place], float))[0].round().astype(int)
    around = image[row - 2 : row + 3, column - 2 : column + 3].astype(float)
    assert around.shape[:2] == (5, 5)
    return np.abs(np.diff(around, axis=1)).mean() < 30
