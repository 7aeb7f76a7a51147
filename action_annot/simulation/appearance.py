"""Dresses a body: seeded skin, hair, face, clothes and shoes, as vertex colours and a little thickness."""

import numpy as np

from action_annot.model.arrays import Floats
from action_annot.model.skeleton import Joint
from action_annot.simulation.body import Body, Segment
from action_annot.simulation.mesh import Mesh, vertex_normals

SKINS = ((0.93, 0.75, 0.65), (0.87, 0.67, 0.54), (0.78, 0.57, 0.42), (0.62, 0.43, 0.30), (0.45, 0.30, 0.22))
HAIRS = ((0.07, 0.06, 0.06), (0.16, 0.10, 0.07), (0.33, 0.21, 0.12), (0.62, 0.48, 0.27), (0.55, 0.54, 0.53))
TOPS = (
    (0.72, 0.16, 0.15),
    (0.15, 0.33, 0.66),
    (0.16, 0.48, 0.30),
    (0.90, 0.90, 0.88),
    (0.95, 0.50, 0.10),
    (0.25, 0.26, 0.29),
    (0.88, 0.78, 0.22),
    (0.45, 0.65, 0.80),
)
TROUSERS = (
    (0.16, 0.22, 0.38),
    (0.13, 0.13, 0.15),
    (0.27, 0.37, 0.54),
    (0.50, 0.43, 0.30),
    (0.30, 0.31, 0.33),
)
SHOES = ((0.08, 0.08, 0.08), (0.28, 0.17, 0.10), (0.88, 0.88, 0.88))

DARK_HAIR_DROPOUT = 0.45


def dress(body: Body, rng: np.random.Generator) -> Mesh:
    """The body at rest, as it looks."""
    skin, hair, top, trousers, shoes = (
        rng.choice(np.array(palette)) for palette in (SKINS, HAIRS, TOPS, TROUSERS, SHOES)
    )
    x, y, z = body.vertices.T
    arms = body.weights[:, Segment.LEFT_UPPER_ARM : Segment.RIGHT_HAND + 1].sum(axis=1) > 0.5
    neck_and_head = body.weights[:, [Segment.NECK, Segment.HEAD]].sum(axis=1)
    from_shoulder = np.linalg.norm(np.column_stack([x, abs(y), z]) - body.joints[Joint.LEFT_SHOULDER], axis=1)
    sleeve_m = rng.choice([0.35, 0.93]) * body.arm_m
    hem_z = body.joints[Joint.PELVIS, 2] + rng.uniform(0.0, 0.07)
    shirt = np.where(arms, _fade(from_shoulder, sleeve_m), np.interp(neck_and_head, [0.2, 0.5], [1, 0]))
    sleeves = arms * shirt

    folds = np.sin(body.vertices @ rng.normal(0, 35, (3, 6)) + rng.uniform(0, 6, 6)).mean(axis=1)
    colours = np.tile(skin, (len(z), 1))
    _paint(colours, shirt, top * (1 + 0.16 * folds[:, None]))
    _paint(colours, ~arms * _fade(z, hem_z), trousers * (1 + 0.16 * folds[:, None]))
    _paint(colours, _fade(z, body.ankle_height_m + 0.02), shoes)
    _paint_face(colours, body, hair)
    hairy = _hair(body, long=body.female and rng.random() < 0.8) * (neck_and_head > 0.35)
    _paint(colours, hairy, hair * (1 + 0.3 * folds[:, None]))

    normals = vertex_normals(body.vertices, body.faces)
    loose_leg = np.interp(z, [body.ankle_height_m, body.ankle_height_m + 0.05, 0.35], [0, 0.012, 0])
    thickness = 0.013 * hairy + 0.008 * sleeves + 0.004 * folds * shirt * (z > 0.15) + loose_leg
    vertices = body.vertices + thickness[:, None] * normals
    dropout = hairy * np.interp(hair.mean(), [0.1, 0.4], [DARK_HAIR_DROPOUT, 0.05])
    return Mesh(vertices, body.faces, vertex_normals(vertices, body.faces), colours.clip(0, 1), dropout)


def _fade(values_m: Floats, edge_m: float) -> Floats:
    """1 below an edge and 0 above it. A sharp change would show the triangles as a ragged line."""
    return np.interp(values_m, [edge_m - 0.012, edge_m + 0.012], [1, 0])


def _paint(colours: Floats, cover: Floats, colour: Floats) -> None:
    colours += cover[:, None] * (colour - colours)


def _paint_face(colours: Floats, body: Body, hair: Floats) -> None:
    x, y, z = body.vertices.T
    eye_x, eye_y, eye_z = body.left_eye

    def patch(at_y: float, at_z: float, half_width: float, half_height: float, colour: Floats) -> None:
        radius = np.hypot((abs(y) - at_y) / half_width, (z - at_z) / half_height)
        _paint(colours, np.interp(radius, [0.7, 1.2], [1, 0]) * (x > eye_x - 0.025), colour)

    skin = colours[np.argmax(z)].copy()
    patch(eye_y, eye_z, 0.020, 0.010, 0.55 * skin)
    patch(eye_y + 0.003, eye_z + 0.019, 0.024, 0.005, 0.6 * hair)
    patch(0, body.nose[2] - 0.034, 0.026, 0.009, skin * (0.8, 0.5, 0.55))
    patch(0, body.nose[2] - 0.011, 0.016, 0.004, 0.6 * skin)
    colours[body.eyeballs] = 0.85
    patch(eye_y, eye_z, 0.008, 0.008, np.array([0.08, 0.06, 0.05]))


def _hair(body: Body, long: bool) -> Floats:
    """How much hair covers each vertex (n,), from 0 to 1: everything above a line from brow to nape."""
    forward = body.vertices[:, 0] - body.joints[Joint.HEAD, 0]
    above_eyes = body.vertices[:, 2] - body.left_eye[2]
    heights = [-0.16, -0.10, -0.06, 0.03, 0.06] if long else [-0.08, -0.04, 0.015, 0.03, 0.065]
    hairline = np.interp(forward, [-0.06, -0.025, -0.005, 0.045, 0.075], heights)
    return np.interp(above_eyes - hairline, [-0.004, 0.008], [0, 1])
