"""The plant's CAD meshes as a shaded picture."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from action_annot.model.arrays import Floats, Image
from action_annot.model.camera import Camera
from action_annot.model.cell import MeshEntry
from action_annot.model.errors import CellFileError
from action_annot.sensors.mesh_file import read_mesh

_STEEL_RGB = 135, 160, 190
_AMBIENT = 0.35
_MAX_SIZE_M = 200


class Plant:
    def __init__(self, meshes: Iterable[MeshEntry]) -> None:
        import open3d  # Slow to import, and few cells need it.

        self._scene: Any = open3d.t.geometry.RaycastingScene()
        for entry in meshes:
            mesh = read_mesh(entry.file).transform(entry.matrix() @ np.diag([*[entry.scale] * 3, 1]))
            if (size_m := (mesh.get_max_bound() - mesh.get_min_bound()).max()) > _MAX_SIZE_M:
                raise CellFileError(
                    f"{entry.file} is {size_m:.0f} m long. For millimetres, give it `scale: 0.001`."
                )
            self._scene.add_triangles(open3d.t.geometry.TriangleMesh.from_legacy(mesh))

    def seen_by(self, camera: Camera) -> tuple[Image, Floats]:
        """RGB (height, width, 3), and depth, which is infinite where there is no mesh."""
        shape = camera.intrinsics.height, camera.intrinsics.width
        rays = camera.rays(np.indices(shape)[::-1].reshape(2, -1).T.astype(float))
        hits = self._scene.cast_rays(
            np.hstack([np.broadcast_to(camera.position, rays.shape), rays]).astype(np.float32)
        )
        facing = np.abs((hits["primitive_normals"].numpy() * rays).sum(axis=1)) / np.linalg.norm(rays, axis=1)
        colours = np.outer(_AMBIENT + (1 - _AMBIENT) * facing, _STEEL_RGB).astype(np.uint8)
        # A copy, since Open3D fails the process if one of its tensors is still there at the exit.
        return colours.reshape(*shape, 3), hits["t_hit"].numpy().reshape(shape).copy()
