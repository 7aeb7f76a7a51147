"""A picture of depth points that a pose network made for colour can read."""

import cv2
import numpy as np

from action_annot.model.arrays import Floats, Image
from action_annot.model.camera import Camera
from action_annot.perception.background import grid_stride

_CLAY_BGR = np.array([105, 135, 190])
_PAPER = 235
_RELIEF_M = 0.08


def draw_silhouette(camera: Camera, points: Floats) -> Image:
    """The points (n, 3) as a clay figure on a plain ground, the size of the camera's image."""
    lens, stride = camera.intrinsics, grid_stride(camera.intrinsics)
    optical = camera.to_optical(points)
    pixels = lens.project(optical)
    inside = lens.contains(pixels)
    columns, rows = np.rint(pixels[inside] / stride).astype(int).T
    nearness = np.zeros((lens.height // stride + 1, lens.width // stride + 1), np.float32)
    nearness[rows, columns] = 1 / optical[inside, 2]
    nearness = np.where(nearness > 0, nearness, cv2.morphologyEx(nearness, cv2.MORPH_CLOSE, np.ones((3, 3))))
    mask = (nearness > 0).astype(np.float32)
    depth = np.divide(1, nearness, where=nearness > 0, out=np.zeros_like(nearness))
    fine, coarse = (
        cv2.GaussianBlur(depth, (0, 0), s) / (cv2.GaussianBlur(mask, (0, 0), s) + 1e-6) for s in (0.7, 3)
    )
    # What stands out from its surroundings is lit, and the rim is dark.
    light = (0.85 + 0.4 * np.clip((coarse - fine) / _RELIEF_M, -1, 1)) * (
        0.3 + 0.7 * cv2.GaussianBlur(mask, (0, 0), 1.5)
    )
    picture = (
        np.where(mask[..., None] > 0, light[..., None] * _CLAY_BGR, _PAPER).clip(0, 255).astype(np.uint8)
    )
    enlarge = np.array([[stride, 0, 0], [0, stride, 0]], float)
    return cv2.warpAffine(picture, enlarge, (lens.width, lens.height), borderMode=cv2.BORDER_REPLICATE)
