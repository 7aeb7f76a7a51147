"""One view's landmarks, lifted into the world with the depth behind them."""

from dataclasses import dataclass, replace

import numpy as np

from action_annot.model.arrays import Floats, Ints, Mask
from action_annot.model.camera import Camera
from action_annot.model.skeleton import Joint
from action_annot.perception.body import JOINT_DEPTH_M, SPAN_JOINTS, SPAN_M, span_lengths
from action_annot.perception.crop import Crop
from action_annot.perception.pose_network import Landmarks

_VISIBLE = 0.5
_ON_POINTS_M, _HEAD_MISS_M = 0.12, 0.2
_SAME_RAY_M = 0.035
_MAX_DEPTH_SURPRISE_M = 0.3
_SEEN_SIGMA_M, _HIDDEN_SIGMA_M, _OUTSIDE_SIGMA_M = 0.03, 0.11, 0.25
_MEASURED_RANGE_SIGMA_M, _GUESSED_RANGE_SIGMA_M = 0.06, 0.2
# Landmarks lie a little within the joints.
_SIZE_CORRECTION = 1.02
_MIN_VISIBLE_JOINTS = 3
_UNCONFIRMED = 0.4
_MIN_PRESENCE = 0.5
_MIN_ON_POINTS = 0.6
_SIZES = 0.6, 1.35


@dataclass(frozen=True, eq=False)
class Sighting:
    """`joints` (15, 3) with their inverse covariances (15, 3, 3), and `visibility` (15,) from 0 to 1.

    `on_points` is the share of the visible joints that have the track's own points behind them, and
    `size` the body's against an average adult's.
    """

    joints: Floats
    information: Floats
    visibility: Floats
    on_points: float
    size: float

    @property
    def is_plausible(self) -> bool:
        """False for a neighbour's pose, and for a picture or a shape that is not of human size."""
        return self.on_points >= _MIN_ON_POINTS and _SIZES[0] <= self.size <= _SIZES[1]

    def reordered(self, order: Ints) -> "Sighting":
        joints, information, visibility = self.joints[order], self.information[order], self.visibility[order]
        return replace(self, joints=joints, information=information, visibility=visibility)


def lift(landmarks: Landmarks, crop: Crop, camera: Camera, points: Floats) -> Sighting | None:
    """`points` (n, 3) are what this sensor sees of the track. None if they show no pose."""
    if landmarks.score < _MIN_PRESENCE:
        return None
    pixels = crop.to_pixels(landmarks.places)
    inside = camera.intrinsics.contains(pixels)
    rays = camera.rays(pixels)
    rays /= np.linalg.norm(rays, axis=1, keepdims=True)
    visibility = landmarks.visibility * inside
    measured, miss_m = _ranges(rays, points - camera.position)
    found = (visibility > _VISIBLE) & (miss_m < _ON_POINTS_M)
    if found.sum() < _MIN_VISIBLE_JOINTS:
        return None

    # The network's own idea of depth fills in for joints that are hidden, or that hit another limb.
    shape = landmarks.shape @ (camera.pose[:3, :3] @ crop.turn).T
    guessed = (shape * rays).sum(axis=1)
    guessed += np.median((measured - guessed)[found])
    trusted = found & (np.abs(measured - guessed) < _MAX_DEPTH_SURPRISE_M)
    joints = camera.position + rays * np.where(trusted, measured, guessed)[:, None]

    across_m = np.where(
        inside, np.interp(visibility, (0, 1), (_HIDDEN_SIGMA_M, _SEEN_SIGMA_M)), _OUTSIDE_SIGMA_M
    )
    along_m = np.maximum(np.where(trusted, _MEASURED_RANGE_SIGMA_M, _GUESSED_RANGE_SIGMA_M), across_m)
    along = rays[:, :, None] * rays[:, None]
    information = along / along_m[:, None, None] ** 2 + (np.eye(3) - along) / across_m[:, None, None] ** 2
    # What someone holds has their trunk and arms behind it, but not their head.
    is_headless = visibility[Joint.HEAD] > _VISIBLE and miss_m[Joint.HEAD] > _HEAD_MISS_M
    on_points = 0 if is_headless else found.sum() / (visibility > _VISIBLE).sum()
    return Sighting(
        joints, information, visibility * np.where(trusted, 1, _UNCONFIRMED), on_points, _size(joints, found)
    )


def _ranges(rays: Floats, offsets: Floats) -> tuple[Floats, Floats]:
    """For each joint: its range going by the points nearest to its ray, and by how far it misses them."""
    along = rays @ offsets.T
    aside = np.sqrt(np.abs((offsets**2).sum(axis=1) - along**2))
    miss_m = aside.min(axis=1)
    near = aside <= miss_m[:, None] + _SAME_RAY_M
    return (along * near).sum(axis=1) / near.sum(axis=1) + JOINT_DEPTH_M, miss_m


def _size(joints: Floats, found: Mask) -> float:
    seen = found[SPAN_JOINTS].all(axis=1)
    return (
        float(_SIZE_CORRECTION * span_lengths(joints)[seen].sum() / SPAN_M[seen].sum()) if seen.any() else 1.0
    )
