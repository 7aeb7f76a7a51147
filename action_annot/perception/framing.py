"""The crop that shows a person as the pose network expects: hips in the middle, trunk upright."""

import numpy as np

from action_annot.model.arrays import Floats
from action_annot.model.camera import Camera
from action_annot.model.skeleton import Joint
from action_annot.perception.crop import Crop

_BEYOND_JOINTS_M = 0.14
_MARGIN = 1.25
_MIN_REACH_M = 0.65
_HIPS_BELOW_TOP_M = 0.8
_LYING_RATIO = 2.0
_UP = np.array([0.0, 0, 1])


def around_joints(camera: Camera, joints: Floats) -> Crop:
    pelvis = joints[Joint.PELVIS]
    trunk = joints[Joint.NECK] - pelvis
    return _around(camera, pelvis, trunk / np.linalg.norm(trunk), joints, _BEYOND_JOINTS_M)


def around_points(camera: Camera, points: Floats) -> Crop:
    """For someone whose pose is unknown. The lower body may be hidden, so it hangs from the top."""
    low, high = points.min(axis=0), points.max(axis=0)
    hips, up = points.mean(axis=0), _UP
    if np.hypot(*(high - low)[:2]) > _LYING_RATIO * max(high[2] - low[2], high[2] / 2):
        up = np.linalg.eigh(np.cov(points.T, bias=True))[1][:, -1]
    else:
        hips[2] = max(high[2] - _HIPS_BELOW_TOP_M, min(high[2], hips[2] * 2) / 2)
    return _around(camera, hips, up, points, 0)


def _around(camera: Camera, middle: Floats, up: Floats, points: Floats, beyond_m: float) -> Crop:
    sight = middle - camera.position
    sight /= np.linalg.norm(sight)
    offsets = points - middle
    reach_m = np.sqrt(((offsets**2).sum(axis=1) - (offsets @ sight) ** 2).max()) + beyond_m
    # A trunk that points at the camera has no direction in the image; the camera's own up takes over.
    up = up - 0.1 * camera.pose[:3, 1]
    up -= (up @ sight) * sight
    top = middle + up / np.linalg.norm(up) * _MARGIN * max(reach_m, _MIN_REACH_M)
    optical = camera.to_optical(np.array([middle, top]))
    optical[:, 2] = np.maximum(optical[:, 2], 0.1)
    return Crop.towards(camera.intrinsics, *camera.intrinsics.project(optical))
