"""A picture of depth points that a pose network made for colour can read."""

import cv2
import numpy as np

from action_annot.model.arrays import Floats, Image
from action_annot.model.camera import Camera
from action_annot.perception.background import grid_stride

_CLAY_BGR = np.array([105, 135, 190])
_PAPER = 235
_RELIEF_M = 0.08
_FINE_PX, _RIM_PX, _COARSE_PX = 0.7, 1.5, 3
_PAD_PX = 4 * _COARSE_PX  # As far as the widest blur reaches.


def draw_silhouette(camera: Camera, points: Floats) -> Image:
    """The points (n, 3) as a clay figure on a plain ground, the size of the camera's image."""
    lens, stride = camera.intrinsics, grid_stride(camera.intrinsics)
    optical = camera.to_optical(points)
    pixels = lens.project(optical)
    inside = lens.contains(pixels)
    columns, rows = np.rint(pixels[inside] / stride).astype(int).T
    shape = lens.height // stride + 1, lens.width // stride + 1
    nearness, picture = np.zeros(shape, np.float32), np.full((*shape, 3), _PAPER, np.uint8)
    nearness[rows, columns] = 1 / optical[inside, 2]
    if inside.any():
        window = tuple(slice(max(at.min() - _PAD_PX, 0), at.max() + 1 + _PAD_PX) for at in (rows, columns))
        picture[window] = _shaded(nearness[window])
    enlarge = np.array([[stride, 0, 0], [0, stride, 0]], float)
    return cv2.warpAffine(picture, enlarge, (lens.width, lens.height), borderMode=cv2.BORDER_REPLICATE)


def _shaded(nearness: Image) -> Image:
    """From inverse depth, 0 where there is none. What stands out is lit, and the rim is dark."""
    nearness = np.where(nearness > 0, nearness, cv2.morphologyEx(nearness, cv2.MORPH_CLOSE, np.ones((3, 3))))
    mask = (nearness > 0).astype(np.float32)
    depth = np.divide(1, nearness, where=nearness > 0, out=np.zeros_like(nearness))
    fine, coarse = (_blurred(depth, px) / (_blurred(mask, px) + 1e-6) for px in (_FINE_PX, _COARSE_PX))
    relief = np.clip((coarse - fine) / _RELIEF_M, -1, 1)
    light = (0.85 + 0.4 * relief) * (0.3 + 0.7 * _blurred(mask, _RIM_PX))
    return np.where(mask[..., None] > 0, light[..., None] * _CLAY_BGR, _PAPER).clip(0, 255).astype(np.uint8)


def _blurred(image: Image, sigma_px: float) -> Image:
    return cv2.GaussianBlur(image, (0, 0), sigma_px)
