"""What a real sensor makes of a perfect image."""

import cv2
import numpy as np
from scipy.special import ndtr

from action_annot.model.arrays import Image, Ints
from action_annot.model.kernel import kernel
from action_annot.simulation.render import View

# A triangulating sensor errs in inverse depth, so in depth both of these grow with the range squared.
INVERSE_DEPTH_SIGMA_PER_M = 0.0012
INVERSE_DEPTH_STEP_PER_M = 0.0015
MIN_RANGE_M, MAX_RANGE_M = 0.3, 8.0

EDGE_JUMP_SHARE = 0.04
"""Neighbours whose depths differ by this share lie on an edge."""
EDGE_DROPOUT = 0.3
EDGE_FLYING = 0.08
SPECKLE_DROPOUT = 0.002

DEPTH_GRAIN_PX = 1.5
HOLE_GRAIN_PX = 1.8
COLOUR_SIGMA = 2.5
LENS_BLUR_PX = 0.55

_SLACK_PX = 256
_NEIGHBOURS = np.ones((3, 3), np.uint8)


class SensorNoise:
    """The noise of one sensor. `factor` scales all of it but the depth steps and what a surface loses itself.

    Drawing fresh noise would cost more than rendering, so each image gets a randomly placed window of
    fields that are drawn once.
    """

    def __init__(self, height: int, width: int, rng: np.random.Generator, factor: float = 1) -> None:
        self._rng, self._factor = rng, factor
        shape = height + _SLACK_PX, width + _SLACK_PX
        error = self._smooth_field(shape, DEPTH_GRAIN_PX) * (factor * INVERSE_DEPTH_SIGMA_PER_M)
        patches = ndtr(self._smooth_field(shape, HOLE_GRAIN_PX))
        self._fields = np.array([rng.random(shape, np.float32), error, patches], np.float32)
        grain = factor * COLOUR_SIGMA * rng.standard_normal((*shape, 3), np.float32)
        self._grain = grain.round().astype(np.int8)

    def depth(self, view: View) -> Image:
        """Millimetres as uint16, with 0 where there is no measurement."""
        near, far = cv2.erode(view.depth, _NEIGHBOURS), cv2.dilate(view.depth, _NEIGHBOURS)
        corners = np.array([self._corner() for _ in self._fields])
        return _measured(view.depth, near, far, view.dropout, self._fields, corners, self._factor)

    def colour(self, view: View) -> Image:
        blurred = cv2.GaussianBlur(view.colour, (3, 3), LENS_BLUR_PX)
        (top, left), (height, width) = self._corner(), view.depth.shape
        return cv2.add(blurred, self._grain[top : top + height, left : left + width], dtype=cv2.CV_8U)

    def _smooth_field(self, shape: tuple[int, int], grain_px: float) -> Image:
        """Standard normal values, alike over about `grain_px`."""
        field = cv2.GaussianBlur(self._rng.standard_normal(shape, np.float32), (0, 0), grain_px)
        return field / field.std()

    def _corner(self) -> Ints:
        return self._rng.integers(_SLACK_PX, size=2)


@kernel("u2[:, ::1](f4[:, ::1], f4[:, ::1], f4[:, ::1], f4[:, ::1], f4[:, :, ::1], i8[:, ::1], f8)")
def _measured(
    depth: Image, nearest: Image, farthest: Image, dropout: Image, fields: Image, corners: Ints, factor: float
) -> Image:
    """`nearest` and `farthest` are of each pixel's neighbours. Each field's window starts at its corner."""
    f4, measured_mm = np.float32, np.empty(depth.shape, np.uint16)
    flying_share, step = f4(factor * EDGE_FLYING), f4(INVERSE_DEPTH_STEP_PER_M)
    for row in range(len(depth)):
        chances = fields[0, corners[0, 0] + row, corners[0, 1] :]
        errors = fields[1, corners[1, 0] + row, corners[1, 1] :]
        patches = fields[2, corners[2, 0] + row, corners[2, 1] :]
        for column in range(depth.shape[1]):
            true, near, chance = depth[row, column], nearest[row, column], chances[column]
            jump = farthest[row, column] - near
            is_edge = jump > f4(EDGE_JUMP_SHARE) * near
            seen = near + jump * chance / flying_share if is_edge & (chance < flying_share) else true
            measured = f4(1) / (max(np.rint((f4(1) / seen + errors[column]) / step), f4(1)) * step)
            at_edge = f4(factor * EDGE_DROPOUT) if is_edge else f4(0)
            is_kept = patches[column] >= max(dropout[row, column], at_edge) + f4(factor * SPECKLE_DROPOUT)
            is_kept &= (measured >= f4(MIN_RANGE_M)) & (measured <= f4(MAX_RANGE_M))
            measured_mm[row, column] = np.rint(f4(1000) * measured) if is_kept else f4(0)
    return measured_mm
