"""Ray casting. A camera sees the room once; after that, rays go only into each actor's image window."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import open3d as o3d

from action_annot.model.arrays import Floats, Image, Ints, Mask
from action_annot.model.camera import Camera
from action_annot.model.kernel import kernel
from action_annot.model.snapshot import PixelBox
from action_annot.simulation.mesh import Mesh, merge
from action_annot.simulation.room import wear

AMBIENT = 0.5
LIGHTS = np.array([[0.25, 0.15, 0.36], [-0.26, 0.12, 0.14], [0.02, -0.24, 0.1]])
"""Each row points to a distant light, and is as long as the light is strong."""

GRAZING_COSINES = (0.08, 0.25)
"""Depth is always lost below the first cosine of incidence, and not for this cause above the second."""

NOTHING = -1


@dataclass(frozen=True, eq=False)
class View:
    """Perfect images (height, width): `depth` in metres, `colour` as RGB bytes, `dropout` as the chance of
    getting no depth, and `owner` as the index of the mesh in front, or NOTHING."""

    depth: Image
    colour: Image
    dropout: Image
    owner: Image

    def box(self, owner: int) -> PixelBox | None:
        """Around the pixels that show a mesh. Right and bottom lie just outside them."""
        shown = self.owner == owner
        columns, rows = np.flatnonzero(shown.any(axis=0)), np.flatnonzero(shown.any(axis=1))
        if not len(rows):
            return None
        return int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1


class Stage:
    """Meshes, lit and ready for the rays of any camera."""

    def __init__(self, meshes: Sequence[Mesh]) -> None:
        whole = merge(meshes)
        self.bounds = [mesh.bounds for mesh in meshes]
        self._faces = whole.faces.astype(np.int64, copy=False)
        self._owners = np.repeat(np.arange(len(meshes)), [len(mesh.faces) for mesh in meshes])
        light = AMBIENT + np.maximum(whole.normals @ LIGHTS.T, 0).sum(axis=1, keepdims=True)
        self._surface = np.column_stack([255 * whole.colours * light, whole.dropout]).astype(np.float32)
        self._scene = o3d.t.geometry.RaycastingScene()
        self._scene.add_triangles(_tensor(whole.vertices, np.float32), _tensor(whole.faces, np.uint32))
        # Open3D builds its search tree at the first ray, which several threads must not do at once.
        self._scene.cast_rays(_tensor(np.ones((1, 6)), np.float32))

    def cast(self, rays: Floats, nearer_than: Floats) -> tuple[Mask, Floats, Floats, Floats, Ints]:
        """Which rays (..., 6) hit within a depth (...); for those, depth, colour, dropout and owner."""
        rays = np.ascontiguousarray(rays, np.float32)
        found = {
            name: tensor.numpy() for name, tensor in self._scene.cast_rays(_tensor(rays, np.float32)).items()
        }
        hit = found["t_hit"] < nearer_than
        faces = found["primitive_ids"][hit]
        surface, cosines = _shaded(
            np.flatnonzero(hit),
            self._faces.take(faces, axis=0),
            found["primitive_uvs"].reshape(-1, 2),
            found["primitive_normals"].reshape(-1, 3),
            rays.reshape(-1, 6),
            self._surface,
        )
        dropout = np.maximum(surface[:, 3], np.interp(cosines, GRAZING_COSINES, [1, 0]))
        return hit, found["t_hit"][hit], surface[:, :3], dropout, self._owners[faces]


@kernel("Tuple((f4[:, ::1], f4[::1]))(i8[::1], i8[:, ::1], f4[:, ::1], f4[:, ::1], f4[:, ::1], f4[:, ::1])")
def _shaded(
    hits: Ints, faces: Ints, places: Floats, normals: Floats, rays: Floats, at_vertices: Floats
) -> tuple[Floats, Floats]:
    """For the rays that hit these `faces` (n, 3): the vertices' values there, and the cosine of incidence."""
    values = np.empty((len(hits), at_vertices.shape[1]), np.float32)
    cosines = np.empty(len(hits), np.float32)
    for index, ray in enumerate(hits):
        u, v, (first, second, third) = places[ray, 0], places[ray, 1], faces[index]
        for k in range(values.shape[1]):
            values[index, k] = (
                (np.float32(1) - u - v) * at_vertices[first, k]
                + u * at_vertices[second, k]
                + v * at_vertices[third, k]
            )
        x, y, z = rays[ray, 3], rays[ray, 4], rays[ray, 5]
        length = np.sqrt(x * x + y * y + z * z)
        cosines[index] = abs(
            normals[ray, 0] * (x / length) + normals[ray, 1] * (y / length) + normals[ray, 2] * (z / length)
        )
    return values, cosines


class Renderer:
    """One camera in a closed room."""

    def __init__(self, camera: Camera, room: Stage) -> None:
        self._camera = camera
        shape = camera.intrinsics.height, camera.intrinsics.width
        directions = camera.rays(np.indices(shape)[::-1].reshape(2, -1).T.astype(float))
        # Directions have unit depth, not unit length, so the distance along a ray is its depth.
        rays = np.column_stack([np.broadcast_to(camera.position, directions.shape), directions])
        self._rays = rays.astype(np.float32).reshape(*shape, 6)

        self._room = View(
            np.full(shape, 100, np.float32),
            np.zeros((*shape, 3), np.uint8),
            np.ones(shape, np.float32),
            np.full(shape, NOTHING, np.int16),
        )
        hit, depth, colour, dropout, _ = room.cast(self._rays, self._room.depth)
        points = camera.position + directions[hit.ravel()] * depth[:, None]
        self._room.depth[hit] = depth
        self._room.colour[hit] = (colour * wear(points)[:, None]).clip(0, 255)
        self._room.dropout[hit] = dropout

    def render(self, actors: Stage | None) -> View:
        room = self._room
        if actors is None:
            return room
        view = View(room.depth.copy(), room.colour.copy(), room.dropout.copy(), room.owner.copy())
        for low, high in actors.bounds:
            window = self._window(low, high)
            if view.depth[window].size:
                hit, depth, colour, dropout, owner = actors.cast(self._rays[window], view.depth[window])
                view.depth[window][hit] = depth
                view.colour[window][hit] = colour.clip(0, 255)
                view.dropout[window][hit] = dropout
                view.owner[window][hit] = owner
        return view

    def _window(self, low: Floats, high: Floats) -> tuple[slice, slice]:
        """The rows and columns that a world-aligned box can cover."""
        pixels = self._camera.project(np.array(list(product(*np.linspace(low, high, 3).T))))
        if np.isnan(pixels).any():  # Partly behind the camera, so it may be anywhere in the image.
            return np.s_[:, :]
        left, top = np.maximum(pixels.min(axis=0) - 2, 0).astype(int)
        right, bottom = np.maximum(pixels.max(axis=0) + 3, 0).astype(int)
        return np.s_[top:bottom, left:right]


def _tensor(array: Image, dtype: type) -> o3d.core.Tensor:
    return o3d.core.Tensor.from_numpy(np.ascontiguousarray(array, dtype))
