"""Finding a hand in a small window of one depth image."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from action_annot.model.arrays import Floats, Image, Ints, Mask
from action_annot.model.camera import Camera
from action_annot.model.work_plane import WorkPlane
from action_annot.perception.background import UNLIMITED_MM, Backdrop, grid_stride

SEARCH_M = 0.2

_TO_WRIST_M, _BLOB_M, _LEAD_M, _SHIFTS = 0.07, 0.09, 0.015, 10
_THIN_M, _THIN_SHARE = 0.07, 0.5
_HEAD_M, _HALF_THICKNESS_M, _ON_PLANE_M = 0.115, 0.015, 0.015
_MIN_AREA_M2 = 0.0002
# Depth error grows with the square of the range. The second is millimetres at one metre.
_MIN_MARGIN_MM, _MARGIN_MM = 8, 5


@dataclass(frozen=True, eq=False)
class Others:
    """What a hand must not be mixed up with: the other `hand` and the `head` (3,), NaN if unknown."""

    hand: Floats
    head: Floats
    planes: Sequence[WorkPlane]

    def claim(self, offsets: Floats, origin: Floats) -> Mask:
        """Which of the points at offsets (n, 3) from the hand's guessed place are theirs."""
        hand, head = self.hand - origin, self.head - origin
        claimed = offsets @ hand > hand @ hand / 2
        if np.linalg.norm(head) < SEARCH_M + _HEAD_M:
            claimed |= np.square(offsets - head).sum(axis=1) < _HEAD_M**2
        # Where the background has a hole, as behind someone who stayed put, a bench shows through.
        for plane in self.planes:
            if plane.distances(origin) < 2 * SEARCH_M:
                claimed |= (
                    np.abs(offsets @ plane.normal + (origin - plane.points[0]) @ plane.normal) < _ON_PLANE_M
                )
        return claimed


def find_blob(
    guess: Floats, forearm: Floats, others: Others, camera: Camera, depth_mm: Image, backdrop: Backdrop
) -> Floats | None:
    """The middle (3,) of the hand near a guess (3,), on an arm that points along `forearm` (3,)."""
    # From the wrist the search meets the palm before it meets a tool's head.
    guess = guess - _TO_WRIST_M * forearm
    lens, optical = camera.intrinsics, camera.to_optical(guess[None])
    pixel, range_m = lens.project(optical), optical[0, 2]
    if range_m < SEARCH_M or not lens.contains(pixel)[0]:
        return None
    px_per_m = lens.fx / range_m
    corners = np.maximum(pixel + np.array([[-SEARCH_M], [SEARCH_M]]) * px_per_m, 0).astype(int)
    v, u = _in_front(depth_mm, corners, range_m, backdrop, grid_stride(lens))
    # Over so small a window the rays of any lens change linearly.
    ray, across, down = camera.rays(pixel + np.array([[0, 0], [1, 0], [0, 1]]))
    rays = ray + np.column_stack([u - pixel[0, 0], v - pixel[0, 1]]) @ np.array([across - ray, down - ray])
    offsets = rays * (depth_mm[v, u, None] / 1000) + (camera.position - guess)
    own = ~others.claim(offsets, guess)
    weights = _thickness(v[own] - corners[0, 1], u[own] - corners[0, 0], round(_THIN_M * px_per_m))
    offset = _mean_shift(offsets[own].astype(np.float32), weights / px_per_m**2, forearm)
    if offset is None:
        return None
    # A sensor sees the near side alone.
    sight = guess + offset - camera.position
    return camera.position + sight * (1 + _HALF_THICKNESS_M / np.linalg.norm(sight))


def _in_front(
    depth_mm: Image, corners: Ints, range_m: float, backdrop: Backdrop, stride: int
) -> tuple[Ints, Ints]:
    """The rows and columns, between two corners, of what is at about this range and is not background."""
    (left, top), (right, bottom) = corners
    window = depth_mm[top:bottom, left:right]
    v, u = np.nonzero((window > 1000 * (range_m - SEARCH_M)) & (window < 1000 * (range_m + SEARCH_M)))
    static_mm = backdrop.depth_mm[(v + top) // stride, (u + left) // stride]
    margin_mm = max(_MIN_MARGIN_MM, _MARGIN_MM * range_m**2)
    kept = window[v, u] < np.where(static_mm > 0, static_mm - margin_mm, UNLIMITED_MM)
    return v[kept] + top, u[kept] + left


def _thickness(v: Ints, u: Ints, width_px: int) -> Floats:
    """For each pixel, from 0 on fingers and on a tool's handle to 1 inside the palm."""
    mask = np.zeros((v.max(initial=0) + 1, u.max(initial=0) + 1), np.float32)
    mask[v, u] = 1
    filled = cv2.blur(mask, (width_px | 1, width_px | 1), borderType=cv2.BORDER_CONSTANT)[v, u]
    return np.clip(4 * (filled - _THIN_SHARE), 0, 1)


def _mean_shift(points: Floats, areas_m2: Floats, forearm: Floats) -> Floats | None:
    """From the origin. The ball leads its mean along the forearm, so it comes to rest at the arm's end."""
    points, areas_m2 = points[areas_m2 > 0], areas_m2[areas_m2 > 0].astype(np.float32)
    squares, centre, mean = np.square(points).sum(axis=1), np.zeros(3, np.float32), None
    if not len(points) or squares.min() > SEARCH_M**2:
        return None
    radius_m = np.sqrt(squares.min()) + _BLOB_M
    for _ in range(_SHIFTS):
        inside = areas_m2 * (squares - points @ (2 * centre) < radius_m**2 - centre @ centre)
        if (area_m2 := inside.sum()) < _MIN_AREA_M2:
            return None
        mean = inside @ points / area_m2
        centre, radius_m = (mean + _LEAD_M * forearm).astype(np.float32), _BLOB_M
    return mean
