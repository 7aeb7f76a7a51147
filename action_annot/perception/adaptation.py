"""Letting a sensor see behind what has been moved away since its background was learned."""

import cv2
import numpy as np

from action_annot.model.arrays import NS_PER_S, Image
from action_annot.model.kernel import kernel
from action_annot.perception.background import Backdrop

_SAMPLE_S = 0.5
_STEADY_SAMPLES = 5
# Nothing is known of a newly uncovered surface's noise.
_CAUTION = 1.5


class AdaptiveLimit:
    """`limit_mm` moves back to a surface that shows steadily behind the learned one, until that returns.

    It is never nearer than the learned limit, so nobody is lost to it by keeping still.
    """

    def __init__(self, backdrop: Backdrop, min_margin_m: float, max_range_m: float) -> None:
        self._backdrop = backdrop
        self._min_margin_mm, self._max_mm = 1000 * min_margin_m, round(1000 * max_range_m)
        known = backdrop.depth_mm > backdrop.limit_mm
        depth_mm = backdrop.depth_mm[known].astype(float)
        # A margin grows with the square of the range, by about this factor.
        spreads = (depth_mm - backdrop.limit_mm[known]) / depth_mm**2
        self._spread = _CAUTION * float(np.median(spreads)) if known.any() else 1.0
        self._seen_mm, self._counts = np.zeros((2, *known.shape), np.uint16)
        self._moved_mm = backdrop.limit_mm.copy()
        self._due_ns = 0
        self.limit_mm = np.minimum(backdrop.limit_mm, self._max_mm)

    def step(self, depth_mm: Image, stride: int, stamp_ns: int) -> None:
        if stamp_ns < self._due_ns:
            return
        self._due_ns, learned = stamp_ns + round(_SAMPLE_S * NS_PER_S), self._backdrop
        grid, state = depth_mm[::stride, ::stride].copy(), (self._seen_mm, self._counts, self._moved_mm)
        _follow(grid, learned.depth_mm, learned.limit_mm, *state, self._min_margin_mm, self._spread)
        # An edge wanders, so each pixel takes the nearest limit around it.
        around_mm = cv2.erode(self._moved_mm, np.ones((5, 5), np.uint8))
        self.limit_mm = np.minimum(np.maximum(around_mm, learned.limit_mm), self._max_mm)


@kernel("void(u2[:, ::1], u2[:, :], u2[:, :], u2[:, ::1], u2[:, ::1], u2[:, ::1], f8, f8)")
def _follow(
    depth_mm: Image,
    learned_mm: Image,
    learned_limit_mm: Image,
    seen_mm: Image,
    counts: Image,
    moved_mm: Image,
    min_margin_mm: float,
    spread: float,
) -> None:
    """`seen_mm` is the nearest of the last `counts` readings, which agree."""
    for pixel in np.ndindex(depth_mm.shape):
        depth = float(depth_mm[pixel])
        if not depth:
            continue
        margin_mm = max(_CAUTION * min_margin_mm, spread * depth**2)
        if abs(depth - seen_mm[pixel]) > margin_mm:
            seen_mm[pixel], counts[pixel] = depth, 0
        seen_mm[pixel], counts[pixel] = min(depth, seen_mm[pixel]), counts[pixel] + 1
        if counts[pixel] == _STEADY_SAMPLES:
            surface, counts[pixel] = float(seen_mm[pixel]), 0
            seen_mm[pixel] = depth
            if abs(surface - learned_mm[pixel]) <= margin_mm:
                moved_mm[pixel] = learned_limit_mm[pixel]
            elif surface - 2 * margin_mm > moved_mm[pixel]:
                moved_mm[pixel] = surface - margin_mm
