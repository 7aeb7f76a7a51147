"""Tape, joints and stains on the floor. They fix what a bare plane leaves free."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations, product

import cv2
import numpy as np

from action_annot.calibration.view import View
from action_annot.model.arrays import Floats, Image, Mask

_CELL_M = 0.015
_MAX_SIDE_M = 24
_TILE_CELLS, _SEARCH_CELLS = 40, 8
_FINE_CELLS, _COARSE_CELLS = 1.2, 5
_ON_FLOOR_M = 0.1
_MIN_CORRELATION = 0.6
_NEAR_PEAK = 0.8
_MAX_PEAK_WIDTH_CELLS = 1.2
_MIN_MARKS = 6


@dataclass(frozen=True, eq=False)
class Marks:
    """Where (n, 3) each of two sensors sees the same marks, which is sharp along `directions` (n, 3)."""

    ours: Floats
    theirs: Floats
    directions: Floats


def from_above(view: View, low: Floats, high: Floats, cell_m: float) -> tuple[Image, Mask]:
    """The floor's colours between two corners (2,), with rows along y; and where the sensor sees it."""
    x, y = np.meshgrid(*(np.arange(start, end, cell_m) for start, end in zip(low, high, strict=True)))
    points = np.column_stack([x.ravel(), y.ravel(), np.zeros(x.size)])
    pixels = view.sensor.view.project(points)
    seen = view.sensor.view.intrinsics.contains(pixels) & (np.abs(view.clearance_m(points)[1]) < _ON_FLOOR_M)
    if view.picture is None:
        return np.full((*x.shape, 3), 200, np.uint8), seen.reshape(x.shape)
    lookup = np.nan_to_num(pixels).astype(np.float32).reshape(*x.shape, 2)
    return cv2.remap(view.picture, lookup[..., 0], lookup[..., 1], cv2.INTER_LINEAR), seen.reshape(x.shape)


def find_marks(views: Sequence[View]) -> dict[tuple[int, int], Marks]:
    """By the indexes of two views, which stand on the floor and agree to about 0.1 m."""
    walked = np.concatenate([view.walk.midlines[..., :2].reshape(-1, 2) for view in views])
    places = np.concatenate([walked, [view.sensor.view.position[:2] for view in views]])
    middle = np.nanmean(walked, axis=0)
    low = np.maximum(np.nanmin(places, axis=0) - 1, middle - _MAX_SIDE_M / 2)
    high = np.minimum(np.nanmax(places, axis=0) + 1, middle + _MAX_SIDE_M / 2)
    textures = {
        index: _texture(*from_above(view, low, high, _CELL_M))
        for index, view in enumerate(views)
        if view.picture is not None
    }
    marks = {}
    for one, other in permutations(textures, 2):
        if len(found := list(_matches(textures[one], textures[other]))) >= _MIN_MARKS:
            ours, theirs, directions = np.pad(found, ((0, 0), (0, 0), (0, 1))).swapaxes(0, 1)
            marks[one, other] = Marks((*low, 0) + _CELL_M * ours, (*low, 0) + _CELL_M * theirs, directions)
    return marks


def _texture(colours: Image, seen: Mask) -> Floats:
    """Brightness without what exposure and lighting add; NaN where the floor is not seen."""
    weight = seen.astype(np.float32)
    brightness = weight * np.log1p(cv2.cvtColor(colours, cv2.COLOR_BGR2GRAY).astype(np.float32))
    fine, coarse = (
        cv2.GaussianBlur(brightness, (0, 0), sigma) / (cv2.GaussianBlur(weight, (0, 0), sigma) + 1e-6)
        for sigma in (_FINE_CELLS, _COARSE_CELLS)
    )
    return np.where(seen, fine - coarse, np.float32(np.nan))


def _matches(ours: Floats, theirs: Floats) -> Iterator[Floats]:
    """For each tile and each direction in which it matches sharply (3, 2): both places, and the direction."""
    tile, reach = _TILE_CELLS, _SEARCH_CELLS
    shifts = np.indices((2 * reach + 1,) * 2)[::-1].reshape(2, -1).T - reach
    for row, column in product(*(range(reach, size - tile - reach, tile) for size in ours.shape)):
        template = ours[row : row + tile, column : column + tile]
        around = theirs[row - reach : row + tile + reach, column - reach : column + tile + reach]
        if np.isnan(template).any() or np.isnan(around).any() or not template.std() > 0:
            continue
        scores = cv2.matchTemplate(around, template, cv2.TM_CCOEFF_NORMED).ravel()
        if scores.max() < _MIN_CORRELATION:
            continue
        # Along a line, and across a fine pattern, the good shifts lie far apart.
        weights = np.maximum(scores - _NEAR_PEAK * scores.max(), 0)
        shift = np.average(shifts, axis=0, weights=weights)
        variances, axes = np.linalg.eigh(np.cov(shifts.T, aweights=weights, bias=True))
        middle = np.array([column, row]) + (tile - 1) / 2
        for direction in axes.T[variances < _MAX_PEAK_WIDTH_CELLS**2]:
            if abs(shift @ direction) < reach - 2:
                yield np.array([middle, middle + shift, direction])
