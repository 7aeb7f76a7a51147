"""Distances to a robot's surface. Each solid's are worked out once, on a grid in its own frame."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from action_annot.model.arrays import Floats, Ints, Mask
from action_annot.model.cell import RobotEntry
from action_annot.model.errors import CellFileError
from action_annot.model.frames import RobotPoses
from action_annot.model.kernel import kernel
from action_annot.sensors.mesh_file import read_mesh
from action_annot.sensors.urdf import Solid, Urdf

_CELL_M = 0.02
_MAX_SOLID_M, _MAX_CELLS = 30, 30_000_000
# Depth error grows with the square of the range. This is in metres at one metre.
_NOISE_M, _MAX_NOISE_M = 0.003, 0.1


class RobotBody:
    def __init__(self, entry: RobotEntry) -> None:
        urdf = Urdf(entry)
        self.links, self._margin_m = urdf.links, entry.margin_m
        pad_m = entry.margin_m + _MAX_NOISE_M + _CELL_M
        self._solids = [(urdf.links.index(s.link), s.origin, *_field(s, pad_m)) for s in urdf.solids]

    def distances(self, poses: Floats, points: Floats, within_m: float = np.inf) -> tuple[Floats, Ints]:
        """For points (n, 3): metres to the robot, 0 inside and at most `within_m`, and the nearest link.

        Beyond a grid, they err towards too little.
        """
        points = np.ascontiguousarray(points, np.float32)
        nearest_m, links = np.full(len(points), within_m), np.zeros(len(points), np.int64)
        for link, origin, bounds, corner, field in self._solids:
            to_solid = np.ascontiguousarray(np.linalg.inv(poses[link] @ origin))
            _lower(points, to_solid, bounds, corner, field, link, nearest_m, links)
        return nearest_m, links

    def covers(self, poses: Floats, points: Floats, sensor: Floats) -> Mask:
        """Which of the points (n, 3), measured from a sensor at this place (3,), are the robot's own."""
        distances_m = self.distances(poses, points, self._margin_m + _MAX_NOISE_M)[0]
        own = distances_m < self._margin_m + _MAX_NOISE_M
        own[own] = distances_m[own] < self._margin_m + _NOISE_M * ((points[own] - sensor) ** 2).sum(axis=1)
        return own


def bodies_of(entries: Mapping[str, RobotEntry]) -> dict[str, RobotBody]:
    return {name: _body(entry.model_dump_json()) for name, entry in entries.items()}


def on_robots(bodies: Mapping[str, RobotBody], poses: RobotPoses, points: Floats, sensor: Floats) -> Mask:
    """As `RobotBody.covers`, for all robots whose pose is known."""
    own = np.zeros(len(points), bool)
    for name, links in poses.items():
        own |= bodies[name].covers(links, points, sensor)
    return own


@lru_cache(maxsize=16)
def _body(entry: str) -> RobotBody:
    return RobotBody(RobotEntry.model_validate_json(entry))


def _field(solid: Solid, pad_m: float) -> tuple[Floats, Floats, Floats]:
    """The solid's bounds (2, 3), the place (3,) of its grid's first cell, and the distances on that grid."""
    import open3d  # Slow to import, and few cells need it.

    mesh = _mesh(solid, open3d)
    bounds = np.array([mesh.get_min_bound(), mesh.get_max_bound()])
    if (size := bounds[1] - bounds[0]).max() > _MAX_SOLID_M or np.prod(size / _CELL_M) > _MAX_CELLS:
        raise CellFileError(f"A shape of {solid.link} is {size.max():.0f} m long. Scale it to metres.")
    axes = [np.arange(low - pad_m, high + pad_m + _CELL_M, _CELL_M) for low, high in bounds.T]
    scene = open3d.t.geometry.RaycastingScene()
    scene.add_triangles(open3d.t.geometry.TriangleMesh.from_legacy(mesh))
    cells = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).astype(np.float32)
    # Several rays vote on what is inside, since CAD meshes have holes.
    signed = scene.compute_signed_distance(open3d.core.Tensor.from_numpy(cells), nsamples=3).numpy()
    return bounds, bounds[0] - pad_m, np.maximum(signed, 0)


def _mesh(solid: Solid, open3d: Any) -> Any:
    meshes = open3d.geometry.TriangleMesh
    if solid.file:
        return read_mesh(solid.file).transform(np.diag([*solid.size, 1]))
    if min(solid.size) <= 0:
        raise CellFileError(f"A {solid.kind} of {solid.link} has no size. Correct the URDF.")
    if solid.kind == "box":
        return meshes.create_box(*solid.size).translate(np.divide(solid.size, -2))
    return (
        meshes.create_cylinder(*solid.size) if solid.kind == "cylinder" else meshes.create_sphere(*solid.size)
    )


@kernel("void(f4[:, ::1], f8[:, ::1], f8[:, ::1], f8[::1], f4[:, :, ::1], i8, f8[::1], i8[::1])")
def _lower(
    points: Floats,
    to_solid: Floats,
    bounds: Floats,
    corner: Floats,
    field: Floats,
    link: int,
    nearest_m: Floats,
    links: Ints,
) -> None:
    """Lowers `nearest_m` where this solid is nearer."""
    place, cell = np.empty(3), np.empty(3, np.int64)
    for index in range(len(points)):
        to_box_m2 = 0.0
        for axis in range(3):
            place[axis] = to_solid[axis, 3]
            for other in range(3):
                place[axis] += to_solid[axis, other] * points[index, other]
            to_box_m2 += max(bounds[0, axis] - place[axis], place[axis] - bounds[1, axis], 0.0) ** 2
        if to_box_m2 >= nearest_m[index] ** 2:
            continue
        to_grid_m2 = 0.0
        for axis in range(3):
            steps = (place[axis] - corner[axis]) / _CELL_M
            held = min(max(steps, 0.0), field.shape[axis] - 1.0)
            cell[axis] = round(held)
            to_grid_m2 += ((steps - held) * _CELL_M) ** 2
        distance_m = np.sqrt(max(to_box_m2, to_grid_m2 + field[cell[0], cell[1], cell[2]] ** 2))
        if distance_m < nearest_m[index]:
            nearest_m[index], links[index] = distance_m, link
