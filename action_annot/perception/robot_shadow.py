"""Taking robots out of a learned background. One that stood still would hide what is behind that place."""

from collections.abc import Iterable, Mapping

import cv2
import numpy as np

from action_annot.model.camera import Camera
from action_annot.model.frames import RobotPoses
from action_annot.perception.background import UNLIMITED_MM, Backdrop, grid_points, grid_rays
from action_annot.perception.robot_body import RobotBody, on_robots

# The limits are spread by a pixel, and an outline has a pixel of false depth.
_FRINGE = np.ones((5, 5), np.uint8)
_ABOVE_FLOOR_M = 0.08


def without_robots(
    backdrop: Backdrop,
    camera: Camera,
    bodies: Mapping[str, RobotBody],
    poses: Iterable[RobotPoses],
    floor_known: bool,
) -> Backdrop:
    """What a robot hid in any of its `poses` is taken to continue the surfaces to its left and right."""
    has_depth = backdrop.depth_mm > 0
    points = grid_points(camera, backdrop.depth_mm)[has_depth].astype(np.float32)
    own = np.zeros(len(points), bool)
    for one in poses:
        own |= on_robots(bodies, one, points, camera.position)
    if floor_known:
        own &= points[:, 2] > _ABOVE_FLOOR_M
    shadow = np.zeros(has_depth.shape, np.uint8)
    shadow[has_depth] = own
    hidden = cv2.dilate(shadow, _FRINGE) > 0
    limit_mm = np.where(hidden, UNLIMITED_MM, backdrop.limit_mm).astype(float)
    for row in np.flatnonzero(hidden.any(axis=1)):
        if len(known := np.flatnonzero(~hidden[row] & has_depth[row] & (limit_mm[row] > 0))):
            # Along a row, the inverse of a plane's depth is linear.
            unknown = np.flatnonzero(hidden[row])
            limit_mm[row, unknown] = 1 / np.interp(unknown, known, 1 / limit_mm[row, known])
    if floor_known and (height_m := camera.position[2] - _ABOVE_FLOOR_M) > 0:
        to_floor_mm = 1000 * height_m / np.maximum(-grid_rays(camera)[hidden][:, 2], 1e-6)
        limit_mm[hidden] = np.minimum(limit_mm[hidden], to_floor_mm)
    return Backdrop(backdrop.depth_mm * ~hidden, limit_mm.astype(np.uint16))
