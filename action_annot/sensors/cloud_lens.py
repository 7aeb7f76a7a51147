"""Working out, from one point cloud, the camera that made it."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from math import ceil
from typing import Any

import cv2
import numpy as np
from scipy.spatial import KDTree

from action_annot.model.arrays import Floats, Ints
from action_annot.model.camera import Intrinsics
from action_annot.model.errors import MessageError
from action_annot.model.transforms import LINK_FROM_OPTICAL
from action_annot.sensors.cloud_view import CloudView
from action_annot.wire.clouds import cloud_axes
from action_annot.wire.images import check_size

MIN_POINTS = 500

_SAMPLES, _SEARCHED = 2000, 300
_MAX_TANGENT = np.tan(np.radians(72))
_MIN_SHARE_AHEAD = 0.98
_MIN_SPACING_M, _MAX_RANGE_M = 0.001, 65
_MAX_FIT_ERROR_PX = 0.5
_MIN_COHERENCE = 0.5
_FOCAL_RANGE = 0.75, 1.35
_MAX_FOCAL_PX = 2000
_SEARCH_STEP_PX = 0.2
_SIDE_STEP_PX = 8
_MIN_ASPECT = 0.5
_MIN_FILLED_SHARE = 0.92


def view_of(cloud: Any, lenses: Iterable[Intrinsics], stated: Intrinsics | None) -> CloudView:
    """`lenses` are those of the sensor's camera_info, of which one may fit. `stated` is the cell file's."""
    points, pixels = readings(cloud)
    if len(points) < MIN_POINTS:
        raise MessageError(f"its clouds hold under {MIN_POINTS} points; record them unfiltered")
    some = np.random.default_rng(0).permutation(len(points))[:_SAMPLES]
    is_organised = min(cloud.height, cloud.width) > 1
    # Most clouds are in the optical frame. ZED's and Gazebo's are in the body frame.
    mounts = [np.eye(4), LINK_FROM_OPTICAL]
    if is_organised:
        check_size(cloud.width, cloud.height)
        mounts += _resected(points[some], pixels[some])
    for mount in mounts if is_organised else []:
        if (rays := _rays(points[some], mount, 1)) is not None and (
            lens := _fitted_lens(rays, pixels[some], cloud.width, cloud.height)
        ):
            return CloudView(lens, _frozen(mount), is_organised=True)
    for mount in mounts:
        if (rays := _rays(points, mount, _MIN_SHARE_AHEAD)) is not None:
            lens, is_on_pixels = _lens_over(rays, lenses, stated)
            check_size(lens.width, lens.height)
            return CloudView(lens, _frozen(mount), False, 0 if is_on_pixels else _spacing_m(points, some))
    raise MessageError(
        "its points do not lie ahead of its frame's origin; record each camera's cloud in its own frame, in "
        "metres"
    )


def readings(cloud: Any) -> tuple[Floats, Floats]:
    """The valid points (n, 3), and their columns and rows (n, 2)."""
    points = np.stack(cloud_axes(cloud), axis=-1)
    rows, columns = np.nonzero(np.isfinite(points).all(axis=-1) & points.any(axis=-1))
    return points[rows, columns].astype(float), np.column_stack([columns, rows]).astype(float)


def _spacing_m(points: Floats, some: Ints) -> float:
    """Where the cloud is dense. A voxel filter leaves that much everywhere."""
    gaps_m = KDTree(points, balanced_tree=False).query(points[some], k=5)[0][:, -1]
    return max(float(np.percentile(gaps_m, 10)), _MIN_SPACING_M)


def _frozen(mount: Floats) -> tuple[tuple[float, ...], ...]:
    return tuple(map(tuple, mount.tolist()))


def _rays(points: Floats, mount: Floats, min_share: float) -> Floats | None:
    """x / z and y / z (n, 2) of the points that a camera so mounted could see; None if too few."""
    optical = (points - mount[:3, 3]) @ mount[:3, :3]
    is_ahead = (np.abs(optical[:, :2]).max(axis=1) < _MAX_TANGENT * optical[:, 2]) & (optical[:, 2] > 0)
    if is_ahead.mean() < min_share or np.median(optical[:, 2]) > _MAX_RANGE_M:
        return None
    return optical[is_ahead, :2] / optical[is_ahead, 2:]


def _resected(points: Floats, pixels: Floats) -> Iterator[Floats]:
    """The mount of an organised cloud that was moved to another frame, by the direct linear transform."""
    full, scaled = np.column_stack([points, np.ones(len(points))]), pixels / pixels.max()
    none = np.zeros_like(full)
    system = np.block([[full, none, -scaled[:, :1] * full], [none, full, -scaled[:, 1:] * full]])
    projection = np.linalg.svd(system, full_matrices=False)[2][-1].reshape(3, 4)
    with suppress(np.linalg.LinAlgError):
        projection *= np.sign(np.linalg.det(projection[:, :3]))
        mount = np.eye(4)
        mount[:3, :3] = cv2.RQDecomp3x3(projection[:, :3])[2].T
        mount[:3, 3] = -np.linalg.solve(projection[:, :3], projection[:, 3])
        yield mount


def _fitted_lens(rays: Floats, pixels: Floats, width: int, height: int) -> Intrinsics | None:
    """A pinhole if that fits, and else one with radial and tangential distortion, if that does."""
    x, y = rays.T
    r2 = x * x + y * y
    bends = np.array([[x * r2, x * r2**2, 2 * x * y, r2 + 2 * x * x, x * r2**3]])
    bends = np.append(bends, [[y * r2, y * r2**2, r2 + 2 * y * y, 2 * x * y, y * r2**3]], axis=0)
    for count, tolerance_px in ((0, _MAX_FIT_ERROR_PX / 5), (5, _MAX_FIT_ERROR_PX)):
        (cx, fx, *by_x), (cy, fy, *by_y) = (
            np.linalg.lstsq(np.array([np.ones(len(x)), own, *bend[:count]]).T, seen, rcond=None)[0].tolist()
            for own, bend, seen in zip(rays.T, bends, pixels.T, strict=True)
        )
        if min(fx, fy) <= 0:
            continue
        distortion = tuple((one + other) / (fx + fy) for one, other in zip(by_x, by_y, strict=True))
        lens = Intrinsics(width, height, fx, fy, cx, cy, distortion)
        if lens.plausible and np.abs(_pixels(lens, rays) - pixels).mean() < tolerance_px:
            return lens
    return None


def _pixels(lens: Intrinsics, rays: Floats) -> Floats:
    return lens.project(np.column_stack([rays, np.ones(len(rays))]))


def _lens_over(
    rays: Floats, lenses: Iterable[Intrinsics], stated: Intrinsics | None
) -> tuple[Intrinsics, bool]:
    """For an unorganised cloud: a lens, and whether the points lie on its pixels."""
    some = rays[np.random.default_rng(0).permutation(len(rays))[:_SAMPLES]]
    gaps = KDTree(rays, balanced_tree=False).query(some, k=5)[0].clip(1 / _MAX_FOCAL_PX)
    focal = 1 / float(np.median(gaps[:, 1]))

    def is_on_pixels(lens: Intrinsics) -> bool:
        pixels = _pixels(lens, some)
        is_as_fine = _FOCAL_RANGE[0] < lens.fx / focal < _FOCAL_RANGE[1]
        is_on_grid = (np.cos(2 * np.pi * pixels).mean(axis=0) > _MIN_COHERENCE).all()
        return bool(is_as_fine and is_on_grid and lens.contains(pixels).mean() > _MIN_SHARE_AHEAD)

    if stated:
        return stated, is_on_pixels(stated)
    if known := next(filter(is_on_pixels, lenses), None):
        return known, True
    if is_on_pixels(found := _covering(rays, *(_grid(axis, focal) for axis in some.T))):
        return found, True
    # Pixels so large that even the sparse parts of the cloud leave few of them empty.
    loose = 1 / float(np.percentile(gaps[:, -1], 90)), 0.5
    return _covering(rays, loose, loose), False


def _grid(tangents: Floats, near_focal: float) -> tuple[float, float]:
    """The focal length and the fraction of a pixel at which the tangents best fall on whole pixels."""
    low, high = (share * near_focal for share in _FOCAL_RANGE)
    focals = np.arange(low, high, _SEARCH_STEP_PX / max(float(np.ptp(tangents)), 0.1))
    waves = np.exp(2j * np.pi * np.outer(focals, tangents[:_SEARCHED])).mean(axis=1)
    best = np.abs(waves).argmax()
    pixels = np.rint(focals[best] * tangents - np.angle(waves[best]) / (2 * np.pi))
    if not np.ptp(pixels):
        return near_focal, 0
    focal, offset = np.polyfit(tangents, pixels, 1).tolist()
    return focal, offset % 1


def _covering(rays: Floats, *grids: tuple[float, float]) -> Intrinsics:
    """The lens with these grids whose image takes in the rays, and as much on the other side of its axis."""
    reaches = np.abs(rays).max(axis=0)
    reaches = np.maximum(reaches, _MIN_ASPECT * reaches[::-1])
    sides, centres = [], []
    for tangents, reach, (focal, fraction) in zip(rays.T, reaches, grids, strict=True):
        side = _SIDE_STEP_PX * ceil(2 * reach * focal / _SIDE_STEP_PX)
        first, last = (round(focal * float(end) + fraction) for end in (tangents.min(), tangents.max()))
        # Points that just fill an image of a usual size show where the real one's edges are.
        is_filled = not (last + 1 - first) % _SIDE_STEP_PX and last + 1 - first > _MIN_FILLED_SHARE * side
        sides.append(last + 1 - first if is_filled else side)
        centres.append(fraction - first if is_filled else side / 2 - 1 + fraction)
    return Intrinsics(sides[0], sides[1], grids[0][0], grids[1][0], centres[0], centres[1])
