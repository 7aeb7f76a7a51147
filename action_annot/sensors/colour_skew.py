"""How much later than its depth a sensor stamps its colour.

Stamps tell that only up to whole periods. What moves in both images tells the rest.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

import cv2
import numpy as np

from action_annot.model.arrays import Floats, Image, Ints
from action_annot.model.camera import Sensor
from action_annot.model.errors import MessageError
from action_annot.model.stamps import middle, nearest, period_of
from action_annot.wire.images import decode_colour, decode_depth

_SAME_SHOT_NS = 2_000_000
_QUIET_NS = 20_000_000
_MAX_SLOWER = 1.3
_VOTES = 4
_GRID_WIDTH_PX = 320
_MOVED_MM = 300
_MIN_MOVED_SHARE = 0.0005
_MIN_CHANGE = 6
_MARGIN = 1.1

Shot = tuple[int, Any]
"""A depth image, after its stamp."""


class ColourSkew:
    """Takes the sorted stamps of a stretch. If `is_whole`, both streams began and ended together."""

    def __init__(
        self, sensor: Sensor, depth_ns: Ints, colour_ns: Ints, max_skew_ns: int, *, is_whole: bool
    ) -> None:
        self._sensor, self._colour_period_ns = sensor, period_of(colour_ns, over=1)
        self._votes: list[Floats] = []
        is_slower = self._colour_period_ns > _MAX_SLOWER * period_of(depth_ns, over=1)
        if is_slower:
            during = colour_ns[(colour_ns >= depth_ns[0]) & (colour_ns <= depth_ns[-1])]
            colour_ns = during if len(during) else colour_ns
            self._nearest_ns = middle(colour_ns - depth_ns[nearest(depth_ns, colour_ns)])
        else:
            self._nearest_ns = middle(colour_ns[nearest(colour_ns, depth_ns)] - depth_ns)
        likeliest_ns = self._nearest_ns
        if is_whole and len(depth_ns) == len(colour_ns) and abs(middle(colour_ns - depth_ns)) < max_skew_ns:
            likeliest_ns = middle(colour_ns - depth_ns)
        has_pairs = min(len(depth_ns), len(colour_ns)) > 1
        reach = 0 if is_slower or not has_pairs else 2 * max_skew_ns // self._colour_period_ns
        steps = sorted(range(-reach, reach + 1), key=abs) if abs(likeliest_ns) > _SAME_SHOT_NS else [0]
        offsets_ns = (likeliest_ns + step * self._colour_period_ns for step in steps)
        self._offsets_ns = [one for one in offsets_ns if one == likeliest_ns or abs(one) < max_skew_ns]

    @property
    def is_settled(self) -> bool:
        return len(self._offsets_ns) == 1 or len(self._votes) >= _VOTES

    @property
    def skew_ns(self) -> int:
        scores = np.sum([np.zeros(len(self._offsets_ns)), *self._votes], axis=0)
        return self._offsets_ns[scores.argmax() if scores.max() > _MARGIN * scores[0] else 0]

    @property
    def correction_ns(self) -> int:
        """What to add to a depth stamp before the nearest colour is sought. Free-running streams need 0."""
        is_nearest = abs(self.skew_ns - self._nearest_ns) < self._colour_period_ns / 2
        return 0 if is_nearest and abs(self.skew_ns) < self._colour_period_ns / 4 else self.skew_ns

    def weigh(self, before: Shot, after: Shot, colour_near: Callable[[int], Any]) -> None:
        """Takes two depth images in a row. `colour_near` gives the colour image nearest to a stamp."""
        with suppress(MessageError):
            if (pixels := self._moved(decode_depth(before[1]), decode_depth(after[1]))) is None:
                return
            messages = {
                offset: [colour_near(at + offset) for at, _ in (before, after)] for offset in self._offsets_ns
            }
            by_id = {id(message): message for pair in messages.values() for message in pair}
            colours = cache(lambda key: self._colours_at(by_id[key], pixels))
            changes = np.array([np.abs(colours(id(a)) - colours(id(b))).mean() for a, b in messages.values()])
            if changes.max() > _MIN_CHANGE:
                self._votes.append(changes / changes.max())

    def _moved(self, before_mm: Image, after_mm: Image) -> Ints | None:
        """The colour pixels (n, 2) that something has come into or left; None if hardly any."""
        camera = self._sensor.depth
        if not before_mm.shape == after_mm.shape == (camera.intrinsics.height, camera.intrinsics.width):
            return None
        stride = max(camera.intrinsics.width // _GRID_WIDTH_PX, 1)
        pair = np.array([before_mm[::stride, ::stride], after_mm[::stride, ::stride]])
        near, far = pair.min(axis=0), pair.max(axis=0)
        # Edges flicker by a pixel.
        moved = cv2.erode(((near > 0) & (far - near > _MOVED_MM)).astype(np.uint8), np.ones((3, 1), np.uint8))
        rows, columns = np.nonzero(moved)
        rays = camera.rays(float(stride) * np.column_stack([columns, rows]))
        pixels = self._sensor.view.project(camera.position + rays * near[rows, columns, None] / 1000)
        inside = np.rint(pixels[self._sensor.view.intrinsics.contains(pixels)]).astype(int)
        return inside if len(inside) > _MIN_MOVED_SHARE * near.size else None

    def _colours_at(self, message: Any, pixels: Ints) -> Ints:
        lens = self._sensor.view.intrinsics
        if message is None or (image := decode_colour(message)).shape[:2] != (lens.height, lens.width):
            raise MessageError("the colour image is damaged")
        return image[pixels[:, 1], pixels[:, 0]].astype(int)


def skew_notes(sensor: str, skew_ns: int) -> list[str]:
    return [f"{sensor} stamps colour {skew_ns / 1e6:+.0f} ms from depth."] if abs(skew_ns) > _QUIET_NS else []
