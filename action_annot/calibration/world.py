"""Choosing the world frame: the floor is at z = 0, and three degrees of freedom are left."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.spatial.transform import Rotation

from action_annot.calibration.view import View
from action_annot.calibration.walk import PELVIS
from action_annot.model.arrays import Floats
from action_annot.model.transforms import apply, rigid

_PELVIS_HEIGHT_M = 0.92
_BELOW_PELVIS_M = 0.6, 1.3
_MAX_LEAN_RAD = np.radians(20)
_ON_GUESSED_PLANE_M = 0.03
_NARROWING_M = 0.1, 0.05, 0.03, 0.02
_MIN_PATCHES = 15
_MAX_FLOOR_GUESSES = 200
_UPRIGHT = 0.15
_MIN_WALL_AGREEMENT = 0.5
_AHEAD_M = 3.0
SAME_POSE_M = 0.15


def onto_floor(views: Sequence[View]) -> tuple[Floats, bool]:
    """The transform that puts the floor at 0, and whether it is in view. If not, the walker stands for it."""
    pelvises = np.concatenate([view.walk.midlines[:, PELVIS] for view in views])
    up = np.sum([view.walk.up * len(view.walk) for view in views], axis=0)
    up, middle = up / np.linalg.norm(up), np.median(pelvises, axis=0)
    floor = _floor(*_patches(views), up, middle)
    up, point = floor or (up, middle - _PELVIS_HEIGHT_M * up)
    turn = Rotation.align_vectors([(0, 0, 1)], [up])[0]
    return rigid(-turn.apply(point), turn), floor is not None


def _floor(centres: Floats, normals: Floats, up: Floats, pelvis: Floats) -> tuple[Floats, Floats] | None:
    """The normal and a point of the plane, a leg's length below the pelvis, that most patches lie on."""
    is_level = normals @ up > np.cos(_MAX_LEAN_RAD)
    centres, normals = centres[is_level], normals[is_level]
    below_m = ((pelvis - centres) * normals).sum(axis=1)
    guesses = np.flatnonzero((below_m > _BELOW_PELVIS_M[0]) & (below_m < _BELOW_PELVIS_M[1]))
    if len(guesses) < _MIN_PATCHES:
        return None
    guesses = guesses[:: 1 + len(guesses) // _MAX_FLOOR_GUESSES]
    offsets_m = centres @ normals[guesses].T - (centres * normals).sum(axis=1)[guesses]
    best = guesses[(np.abs(offsets_m) < _ON_GUESSED_PLANE_M).sum(axis=0).argmax()]
    up, point = normals[best], centres[best]
    for within_m in _NARROWING_M:
        if len(floor := centres[np.abs((centres - point) @ up) < within_m]) >= _MIN_PATCHES:
            normal, point = np.linalg.eigh(np.cov(floor.T))[1][:, 0], floor.mean(axis=0)
            up = normal * np.sign(normal @ up)
    return up, point


def below_first_sensor(views: Sequence[View]) -> Floats:
    """The transform to a world whose x runs as the sensor looks, but along a wall if there are any."""
    pose, normals = views[0].sensor.view.pose, _patches(views)[1]
    # A sensor that looks straight down has the top of its image ahead.
    ahead = pose[:2, 2] if np.hypot(*pose[:2, 2]) > _UPRIGHT else -pose[:2, 1]
    heading = np.arctan2(ahead[1], ahead[0])
    walls = normals[np.abs(normals[:, 2]) < _UPRIGHT]
    # Angles times four, so that walls at right angles agree.
    quarters = np.exp(4j * (np.arctan2(walls[:, 1], walls[:, 0]) - heading))
    if len(walls) >= _MIN_PATCHES and abs(quarters.mean()) > _MIN_WALL_AGREEMENT:
        rough = np.angle(quarters.mean())
        heading += (rough + np.median(np.angle(quarters * np.exp(-1j * rough)))) / 4
    return origin_at(pose[0, 3], pose[1, 3], heading)


def origin_at(x_m: float, y_m: float, yaw_rad: float) -> Floats:
    """The transform to a world whose origin and x axis lie so in this one."""
    return np.linalg.inv(rigid((x_m, y_m, 0), Rotation.from_euler("z", yaw_rad)))


def onto_known(found: Mapping[str, Floats], known: Mapping[str, Floats]) -> tuple[Floats, list[str]]:
    """The level transform that best fits poses to the known ones that agree most, and the names of those."""
    ours, theirs = (np.array([_probes(poses[name]) for name in known]) for poses in (found, known))

    def misses_m(move: Floats) -> Floats:
        return np.linalg.norm(apply(move, ours) - theirs, axis=2).max(axis=1)

    # Of two that disagree, the one wins whose height and tilt are right.
    guesses = [misses_m(_level_fit(one, other)) for one, other in zip(ours, theirs, strict=True)]
    best = min(guesses, key=lambda misses: np.minimum(misses, SAME_POSE_M).sum())
    agree = best <= max(SAME_POSE_M, best.min())
    names = [name for name, agrees in zip(known, agree, strict=True) if agrees]
    return _level_fit(ours[agree].reshape(-1, 3), theirs[agree].reshape(-1, 3)), names


def apart_m(one: Floats, other: Floats) -> float:
    """How far two poses differ, at the sensor or at what it looks at."""
    return float(np.linalg.norm(_probes(one) - _probes(other), axis=1).max())


def _probes(pose: Floats) -> Floats:
    """The sensor, and two points (3, 3) in its view."""
    return apply(pose, np.array([[0, 0, 0], [-1, 0, _AHEAD_M], [1, 0, _AHEAD_M]]))


def _level_fit(ours: Floats, theirs: Floats) -> Floats:
    """The turn about z and the slide that best bring points (n, 3) onto others, as complex numbers x + iy."""
    start, end = (points[:, :2] @ (1, 1j) for points in (ours, theirs))
    yaw = np.angle(np.vdot(start - start.mean(), end - end.mean()))
    shift = end.mean() - np.exp(1j * yaw) * start.mean()
    return rigid((shift.real, shift.imag, 0), Rotation.from_euler("z", yaw))


def _patches(views: Sequence[View]) -> tuple[Floats, Floats]:
    centres, normals = zip(*(view.patches.flat() for view in views), strict=True)
    return np.concatenate(centres), np.concatenate(normals)
