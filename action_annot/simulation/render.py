"""Ray casting. A camera sees the room once; after that, rays go only into each actor's image window."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import open3d as o3d

from action_annot.model.arrays import Floats, Image, Ints, Mask
from action_annot.model.camera import Camera
from action_annot.model.snapshot import PixelBox
from action_annot.simulation.mesh import Mesh, merge, unit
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
        self._faces = whole.faces
        self._owners = np.repeat(np.arange(len(meshes)), [len(mesh.faces) for mesh in meshes])
        light = AMBIENT + np.maximum(whole.normals @ LIGHTS.T, 0).sum(axis=1, keepdims=True)
        self._surface = np.column_stack([255 * whole.colours * light, whole.dropout]).astype(np.float32)
        self._scene = o3d.t.geometry.RaycastingScene()
        self._scene.add_triangles(_tensor(whole.vertices, np.float32), _tensor(whole.faces, np.uint32))
        # Open3D builds its search tree at the first ray, which several threads must not do at once.
        self._scene.cast_rays(_tensor(np.ones((1, 6)), np.float32))

    def cast(self, rays: Floats, nearer_than: Floats) -> tuple[Mask, Floats, Floats, Floats, Ints]:
        """Which rays (..., 6) hit within a depth (...); for those, depth, colour, dropout and owner."""
        found = self._scene.cast_rays(_tensor(rays, np.float32))
        depth = found["t_hit"].numpy()
        hit = depth < nearer_than
        faces = found["primitive_ids"].numpy()[hit]
        u, v = found["primitive_uvs"].numpy()[hit].T
        shares = np.column_stack([1 - u - v, u, v])
        surface = np.einsum("nk,nkc->nc", shares, self._surface[self._faces[faces]])
        cosine = abs((found["primitive_normals"].numpy()[hit] * unit(rays[hit][:, 3:])).sum(axis=1))
        dropout = np.maximum(surface[:, 3], np.interp(cosine, GRAZING_COSINES, [1, 0]))
        return hit, depth[hit], surface[:, :3], dropout, self._owners[faces]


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
