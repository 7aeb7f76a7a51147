"""A square cut-out of an image, as a camera turned towards its middle would see it."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from action_annot.model.arrays import Floats, Image
from action_annot.model.camera import Intrinsics
from action_annot.model.vectors import cross

# A crop may reach past a right angle from the axis, where nothing projects. Cosines are held above these.
_MIN_TOP_COSINE, _MIN_AXIS_COSINE = 0.2, 0.05


@dataclass(frozen=True, eq=False)
class Crop:
    """Crop coordinates run from -1 to 1, right and down.

    `turn` (3, 3) takes its optical axes to the camera's, and `homography` (3, 3) its coordinates to pixels.
    """

    turn: Floats
    homography: Floats

    @classmethod
    def towards(cls, lens: Intrinsics, middle: Floats, top: Floats) -> Self:
        """The crop whose middle, and the middle of whose top edge, lie at these pixels."""
        matrix = lens.matrix
        ahead, up = (np.append((pixel - matrix[:2, 2]) / (lens.fx, lens.fy), 1) for pixel in (middle, top))
        ahead /= np.linalg.norm(ahead)
        up = up / max(up @ ahead, _MIN_TOP_COSINE) - ahead
        up -= (up @ ahead) * ahead + (0, 1e-9, 0)
        reach = np.linalg.norm(up)
        down = -up / reach
        turn = np.column_stack([cross(down, ahead), down, ahead])
        return cls(turn, matrix @ turn * np.array([reach, reach, 1]))

    def to_pixels(self, coordinates: Floats) -> Floats:
        """Crop coordinates (n, 2) to the image's pixels (n, 2)."""
        mapped = coordinates @ self.homography[:, :2].T + self.homography[:, 2]
        return mapped[:, :2] / np.maximum(mapped[:, 2:], _MIN_AXIS_COSINE)

    def cut(self, image: Image, side_px: int) -> Image:
        """Black where the crop leaves the image."""
        step = 2 / side_px
        from_pixels = np.array([[step, 0, step / 2 - 1], [0, step, step / 2 - 1], [0, 0, 1]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpPerspective(image, self.homography @ from_pixels, (side_px, side_px), flags=flags)
