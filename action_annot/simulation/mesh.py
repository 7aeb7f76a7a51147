"""Coloured triangle meshes, and the few shapes that props are built from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from action_annot.model.arrays import Floats, Ints
from action_annot.model.transforms import apply
from action_annot.model.vectors import unit

Colour = tuple[float, float, float]
"""Red, green and blue from 0 to 1."""


@dataclass(frozen=True, eq=False)
class Mesh:
    """`vertices`, `normals` and `colours` are (n, 3); `faces` is (m, 3).

    `dropout` (n,) is the share of pixels at which the surface returns no depth.
    """

    vertices: Floats
    faces: Ints
    normals: Floats
    colours: Floats
    dropout: Floats

    @cached_property
    def bounds(self) -> tuple[Floats, Floats]:
        """The lowest and the highest corner (3,) of the world-aligned box around the mesh."""
        axes = np.ascontiguousarray(self.vertices.T)
        return axes.min(axis=1), axes.max(axis=1)

    def moved(self, transform: Floats) -> Self:
        """The mesh after a (4, 4) rigid transform."""
        vertices, normals = apply(transform, self.vertices), self.normals @ transform[:3, :3].T
        return replace(self, vertices=vertices, normals=normals)


def merge(meshes: Iterable[Mesh]) -> Mesh:
    parts = list(meshes)
    starts = np.cumsum([0] + [len(part.vertices) for part in parts[:-1]])
    return Mesh(
        np.concatenate([part.vertices for part in parts]),
        np.concatenate([part.faces + start for part, start in zip(parts, starts, strict=True)]),
        np.concatenate([part.normals for part in parts]),
        np.concatenate([part.colours for part in parts]),
        np.concatenate([part.dropout for part in parts]),
    )


def vertex_normals(vertices: Floats, faces: Ints) -> Floats:
    """Area-weighted normals (n, 3) of a mesh whose faces wind anticlockwise."""
    first, second, third = vertices[faces.T]
    normals = np.zeros_like(vertices)
    np.add.at(normals, faces, np.cross(second - first, third - first)[:, None])
    return unit(normals)


def box(centre: Sequence[float], size: Sequence[float], colour: Colour) -> Mesh:
    corners = np.array([[-1.0, -1], [1, -1], [1, 1], [-1, 1]]) * size[:2] / 2
    return _prism(centre, corners, size[2], colour)


def cylinder(centre: Sequence[float], radius: float, height: float, colour: Colour) -> Mesh:
    """An upright cylinder."""
    angles = np.linspace(0, 2 * np.pi, 20, endpoint=False)
    return _prism(centre, radius * np.column_stack([np.cos(angles), np.sin(angles)]), height, colour)


def _prism(centre: Sequence[float], outline: Floats, height: float, colour: Colour) -> Mesh:
    """An upright prism over a convex, anticlockwise outline (n, 2). Unshared vertices keep edges sharp."""
    low, high = (np.column_stack([outline, np.full(len(outline), z)]) for z in (-height / 2, height / 2))
    triangles = [(low[i - 1], low[i], high[i]) for i in range(len(outline))]
    triangles += [(low[i - 1], high[i], high[i - 1]) for i in range(len(outline))]
    triangles += [(high[0], high[i - 1], high[i]) for i in range(2, len(outline))]
    triangles += [(low[0], low[i], low[i - 1]) for i in range(2, len(outline))]
    vertices = np.reshape(triangles, (-1, 3)) + np.array(centre)
    faces = np.arange(len(vertices)).reshape(-1, 3)
    colours = np.tile(np.array(colour, float), (len(vertices), 1))
    return Mesh(vertices, faces, vertex_normals(vertices, faces), colours, np.zeros(len(vertices)))
