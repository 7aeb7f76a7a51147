"""Furniture, vehicles and loads. Each stands on z = 0 around the origin and faces +x."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from scipy.spatial.transform import Rotation

from action_annot.model.arrays import Floats
from action_annot.model.transforms import rigid
from action_annot.simulation.mesh import Colour, Mesh, box, cylinder, merge

SEAT_HEIGHT_M = 0.44
STEP_HEIGHT_M = 0.22
STEP_DEPTH_M = 0.14
LADDER_STEPS = 3
RAIL_Y_M = 0.28
RAIL_SLOPE = 0.3
"""How far the ladder's front rails go ahead for each metre up."""
HANDLE_RISE_M = 0.08
CART_HANDLE_Z_M = 1.08

STEEL = (0.68, 0.70, 0.73)
RUBBER = (0.10, 0.10, 0.11)
WOOD = (0.70, 0.54, 0.34)
CARDBOARD = (0.72, 0.56, 0.38)
BLUE = (0.16, 0.32, 0.55)
PAINTS = (BLUE, (0.62, 0.13, 0.13), (0.2, 0.2, 0.23), (0.2, 0.45, 0.35), (0.75, 0.76, 0.78))


def placed(mesh: Mesh, place: Floats | tuple[float, float], heading: float) -> Mesh:
    return mesh.moved(on_floor(place, heading))


def on_floor(place: Floats | tuple[float, float], heading: float) -> Floats:
    """The pose (4, 4) of something upright."""
    return rigid([*place, 0], Rotation.from_euler("z", heading))


def chair() -> Mesh:
    """The origin is under the hips of someone who sits on it."""
    seat = box((0.02, 0, SEAT_HEIGHT_M - 0.025), (0.42, 0.44, 0.05), BLUE)
    posts = [box((-0.2, y, 0.6), (0.025, 0.025, 0.4), STEEL) for y in (-0.18, 0.18)]
    back = box((-0.19, 0, 0.76), (0.03, 0.42, 0.2), BLUE)
    return merge([seat, back, *posts, *_legs(0.19, 0.19, SEAT_HEIGHT_M - 0.05, 0.025, STEEL)])


def step_ladder() -> Mesh:
    """Climbed along +x. The origin is under the ankle of a foot on the first step."""
    parts = [
        box((0.06 + k * STEP_DEPTH_M, 0, (k + 1) * STEP_HEIGHT_M - 0.015), (0.2, 0.54, 0.03), STEEL)
        for k in range(LADDER_STEPS)
    ]
    return merge([*parts, _ladder_frame()])


def portable_ladder() -> Mesh:
    """The step ladder with narrow treads, which lie under the balls of the feet and clear the shins."""
    parts = [_ladder_frame()]
    for k in range(LADDER_STEPS):
        z = (k + 1) * STEP_HEIGHT_M - 0.015
        parts.append(box((0.135 + k * STEP_DEPTH_M, 0, z), (0.09, 0.54, 0.03), STEEL))
        front = RAIL_SLOPE * z
        parts += [
            box(((front + 0.59) / 2, y, z), (0.59 - front, 0.02, 0.04), STEEL) for y in (-RAIL_Y_M, RAIL_Y_M)
        ]
    return merge(parts)


def _ladder_frame() -> Mesh:
    parts = []
    slope = Rotation.from_euler("y", np.arctan2(RAIL_SLOPE, 1.0))
    for y in (-RAIL_Y_M, RAIL_Y_M):
        parts.append(box((0, 0, 1.0), (0.05, 0.03, 2.0), (0.85, 0.65, 0.10)).moved(rigid([0, y, 0], slope)))
        parts.append(box((0.59, y, 0.95), (0.03, 0.03, 1.9), STEEL))
    return merge([*parts, box((0.58, 0, 1.9), (0.05, 0.59, 0.04), STEEL)])


def workbench() -> Mesh:
    top = box((0, 0, 0.87), (0.6, 1.6, 0.05), WOOD)
    shelf = box((0, 0, 0.25), (0.5, 1.5, 0.03), BLUE)
    toolbox = box((-0.05, 0.4, 0.99), (0.24, 0.45, 0.19), (0.7, 0.12, 0.1))
    tin = cylinder((0, -0.45, 0.98), 0.09, 0.17, STEEL)
    return merge([top, shelf, toolbox, tin, *_legs(0.26, 0.75, 0.85, 0.05, BLUE)])


def shelves(rng: np.random.Generator) -> Mesh:
    parts = _legs(0.19, 0.8, 1.9, 0.04, BLUE)
    for z in (0.15, 0.7, 1.25):
        parts.append(box((0, 0, z), (0.4, 1.6, 0.03), STEEL))
        for y in (-0.52, 0, 0.52):
            width, height = rng.uniform(0.25, 0.45), rng.uniform(0.15, 0.42)
            colour = (CARDBOARD, CARDBOARD, BLUE, (0.8, 0.8, 0.78))[rng.integers(4)]
            parts.append(box((0, y, z + 0.015 + height / 2), (0.32, width, height), colour))
    return merge([*parts, box((0, 0, 1.8), (0.4, 1.6, 0.03), STEEL)])


def loaded_agv() -> Mesh:
    return merge(
        [
            box((0, 0, 0.09), (0.84, 0.52, 0.12), RUBBER),
            box((0, 0, 0.23), (0.88, 0.56, 0.16), (0.95, 0.55, 0.08)),
            box((0, 0, 0.325), (0.8, 0.5, 0.03), STEEL),
            cylinder((0.35, 0, 0.38), 0.05, 0.08, RUBBER),
            box((-0.08, 0, 0.49), (0.52, 0.42, 0.3), CARDBOARD),
            box((-0.14, 0.02, 0.73), (0.32, 0.3, 0.18), BLUE),
        ]
    )


def rolling_cabinet() -> Mesh:
    """About as tall and as wide as a person."""
    shell = box((0, 0, 0.92), (0.42, 0.52, 1.62), (0.36, 0.45, 0.52))
    drawers = [box((0.215, 0, z), (0.02, 0.46, 0.27), (0.62, 0.15, 0.13)) for z in np.arange(0.3, 1.6, 0.31)]
    return merge([shell, *drawers, *_legs(0.16, 0.21, 0.11, 0.07, RUBBER)])


def paint(rng: np.random.Generator) -> Colour:
    return PAINTS[rng.integers(len(PAINTS))]


def case(size: tuple[float, float, float], colour: Colour, handles_x: Sequence[float]) -> Mesh:
    """A suitcase or a long crate, with handles HANDLE_RISE_M above its lid."""
    length, width, height = size
    parts = [
        box((0, 0, height / 2), size, colour),
        box((0, 0, 0.7 * height), (length + 0.006, width + 0.006, 0.02), RUBBER),
    ]
    for x in handles_x:
        parts.append(box((x, 0, height + HANDLE_RISE_M), (0.18, 0.025, 0.02), RUBBER))
        for end in (x - 0.08, x + 0.08):
            parts.append(box((end, 0, height + HANDLE_RISE_M / 2), (0.02, 0.025, HANDLE_RISE_M), RUBBER))
    return merge(parts)


def parcel(size: tuple[float, float, float]) -> Mesh:
    """A taped box. The origin is its centre."""
    tape = box((0, 0, 0), (size[0] + 0.002, 0.06, size[2] + 0.002), (0.5, 0.34, 0.18))
    return merge([box((0, 0, 0), size, CARDBOARD), tape])


def cart(rng: np.random.Generator) -> Mesh:
    """A trolley with two decks and a load. The origin is under the middle of its handle."""
    colour, load_m = paint(rng), rng.uniform(0.2, 0.45)
    frame = [box((0, 0, z), (0.75, 0.52, 0.04), colour) for z in (0.17, 0.72)]
    frame += [*_legs(0.35, 0.24, 0.7, 0.03, STEEL), *_legs(0.32, 0.22, 0.14, 0.09, RUBBER)]
    frame.append(box((0.06, 0, 0.74 + load_m / 2), (0.45, 0.4, load_m), CARDBOARD))
    frame.append(box((0, 0, 0.32), (0.55, 0.38, 0.26), paint(rng)))
    handle = [box((0, 0, CART_HANDLE_Z_M), (0.03, 0.55, 0.03), RUBBER)]
    for y in (-0.26, 0.26):
        handle.append(box((0.13, y, CART_HANDLE_Z_M), (0.26, 0.025, 0.025), STEEL))
        handle.append(box((0.25, y, CART_HANDLE_Z_M - 0.18), (0.025, 0.025, 0.36), STEEL))
    return merge([placed(merge(frame), (0.6, 0), 0), *handle])


def machine(rng: np.random.Generator) -> Mesh:
    """A machine tool, 0.9 m deep, 1.6 m wide and taller than anyone who kneels."""
    height = rng.uniform(1.6, 1.8)
    return merge(
        [
            box((0, 0, 0.3), (0.9, 1.6, 0.6), paint(rng)),
            box((0, 0, 0.3 + height / 2), (0.88, 1.58, height - 0.6), (0.82, 0.83, 0.8)),
            box((0, -0.2, 1.1), (0.89, 0.8, 0.55), (0.15, 0.2, 0.25)),
            box((0, 0.55, 1.2), (0.9, 0.28, 0.4), STEEL),
            cylinder((0, 0.6, height + 0.07), 0.04, 0.14, (0.2, 0.7, 0.25)),
        ]
    )


def _legs(x: float, y: float, height: float, width: float, colour: Colour) -> list[Mesh]:
    return [box((*at, height / 2), (width, width, height), colour) for at in product((-x, x), (-y, y))]
