"""What a real sensor makes of a perfect image."""

import cv2
import numpy as np
from scipy.special import ndtr

from action_annot.model.arrays import Image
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
        self._error = self._smooth_field(shape, DEPTH_GRAIN_PX) * (factor * INVERSE_DEPTH_SIGMA_PER_M)
        self._patches = ndtr(self._smooth_field(shape, HOLE_GRAIN_PX))
        self._uniform = rng.random(shape, np.float32)
        grain = factor * COLOUR_SIGMA * rng.standard_normal((*shape, 3), np.float32)
        self._grain = grain.round().astype(np.int8)

    def depth(self, view: View) -> Image:
        """Millimetres as uint16, with 0 where there is no measurement."""
        depth = view.depth.copy()
        near, far = cv2.erode(depth, _NEIGHBOURS), cv2.dilate(depth, _NEIGHBOURS)
        edge = far - near > EDGE_JUMP_SHARE * near
        chance = self._window(self._uniform, depth)
        flying_share = self._factor * EDGE_FLYING
        flying = edge & (chance < flying_share)
        depth[flying] = near[flying] + (far[flying] - near[flying]) * chance[flying] / flying_share

        steps = np.rint((1 / depth + self._window(self._error, depth)) / INVERSE_DEPTH_STEP_PER_M)
        measured = 1 / (np.maximum(steps, 1) * INVERSE_DEPTH_STEP_PER_M)
        at_edges = edge * np.float32(self._factor * EDGE_DROPOUT)
        dropout = np.maximum(view.dropout, at_edges) + self._factor * SPECKLE_DROPOUT
        valid = self._window(self._patches, depth) >= dropout
        valid &= (measured >= MIN_RANGE_M) & (measured <= MAX_RANGE_M)
        return np.rint(1000 * measured * valid).astype(np.uint16)

    def colour(self, view: View) -> Image:
        blurred = cv2.GaussianBlur(view.colour, (3, 3), LENS_BLUR_PX)
        return cv2.add(blurred, self._window(self._grain, blurred), dtype=cv2.CV_8U)

    def _smooth_field(self, shape: tuple[int, int], grain_px: float) -> Image:
        """Standard normal values, alike over about `grain_px`."""
        field = cv2.GaussianBlur(self._rng.standard_normal(shape, np.float32), (0, 0), grain_px)
        return field / field.std()

    def _window(self, field: Image, like: Image) -> Image:
        top, left = self._rng.integers(_SLACK_PX, size=2)
        return field[top : top + like.shape[0], left : left + like.shape[1]]
