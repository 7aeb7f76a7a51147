"""Finding benches, boards and walls in the background."""

from collections.abc import Iterator

import cv2
import numpy as np

from action_annot.model.arrays import Floats, Image, Mask
from action_annot.model.camera import Camera
from action_annot.model.frames import Rig
from action_annot.model.work_plane import WorkPlane
from action_annot.perception.background import Backdrop, Background, grid_points

_BLOCK = 4
_WORKING_HEIGHTS_M = 0.3, 2.2
_ON_PLANE_M, _ALIKE = 0.02, np.cos(np.radians(20))
_MAX_PLANES, _GUESSES, _REFITS = 24, 32, 3
_GRAZING = np.cos(np.radians(78))
_MIN_POINTS = 12
_CELL_M, _MIN_AREA_M2, _MIN_WIDTH_M = 0.08, 0.08, 0.2


def find_work_planes(rig: Rig, background: Background) -> list[WorkPlane]:
    """Flat patches at the height of hands, by RANSAC over all sensors' points and their normals."""
    surfaces = np.concatenate([_surface(s.depth, background[s.name]) for s in rig.sensors])
    if rig.floor_known:
        surfaces = surfaces[
            (surfaces[:, 2] > _WORKING_HEIGHTS_M[0]) & (surfaces[:, 2] < _WORKING_HEIGHTS_M[1])
        ]
    rng, planes = np.random.default_rng(0), list[WorkPlane]()
    for _ in range(_MAX_PLANES):
        if len(surfaces) < _MIN_POINTS:
            break
        guesses = rng.choice(surfaces, _GUESSES)
        members = max(_on_planes(surfaces, guesses[:, :3], guesses[:, 3:]), key=np.count_nonzero)
        for _ in range(_REFITS):
            if members.sum() < _MIN_POINTS:
                break
            centre = surfaces[members, :3].mean(axis=0)
            axes = np.linalg.eigh(np.cov(surfaces[members, :3].T))[1].T[::-1]
            members = _on_planes(surfaces, centre[None], axes[2:])[0]
        if members.sum() >= _MIN_POINTS:
            planes += _patches((surfaces[members, :3] - centre) @ axes[:2].T, centre, axes[:2])
            surfaces = surfaces[~members]
    return planes


def _surface(camera: Camera, backdrop: Backdrop) -> Floats:
    """Points with their normals (n, 6), one for each block of pixels, which evens out the noise."""
    points: Image = grid_points(camera, backdrop.depth_mm).astype(np.float32)
    points = cv2.resize(points, None, fx=1 / _BLOCK, fy=1 / _BLOCK, interpolation=cv2.INTER_AREA)
    normals = np.cross(*np.gradient(points, axis=(0, 1)))
    normals /= np.maximum(np.linalg.norm(normals, axis=2, keepdims=True), 1e-12)
    # Across an edge, the steps from near to far make a false surface along the line of sight.
    rays = points - camera.position
    is_faced = np.abs((normals * rays).sum(axis=2)) > _GRAZING * np.linalg.norm(rays, axis=2)
    return np.dstack([points, normals])[is_faced]


def _on_planes(surfaces: Floats, places: Floats, normals: Floats) -> Mask:
    """(planes, n)."""
    offsets = normals @ surfaces[:, :3].T - (places * normals).sum(axis=1, keepdims=True)
    return (np.abs(offsets) < _ON_PLANE_M) & (np.abs(normals @ surfaces[:, 3:].T) > _ALIKE)


def _patches(flat: Floats, centre: Floats, axes: Floats) -> Iterator[WorkPlane]:
    """A rectangle for each connected part of points (n, 2), so that two benches leave their aisle free."""
    rows, columns = ((flat - flat.min(axis=0)) / _CELL_M).astype(int).T
    cells = np.zeros((rows.max() + 1, columns.max() + 1), np.uint8)
    cells[rows, columns] = 1
    count, parts = cv2.connectedComponents(cv2.dilate(cells, np.ones((2, 2), np.uint8)))
    for part in range(1, count):
        rectangle = cv2.minAreaRect(flat[parts[rows, columns] == part].astype(np.float32))
        if cells[parts == part].sum() * _CELL_M**2 >= _MIN_AREA_M2 and min(rectangle[1]) >= _MIN_WIDTH_M:
            yield WorkPlane(points=(centre + cv2.boxPoints(rectangle)[:3] @ axes).round(3).tolist())
