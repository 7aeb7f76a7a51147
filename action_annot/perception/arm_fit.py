"""Fitting one arm, as three tapered capsules, to a closeup's points and to its outline, by Gauss-Newton."""

from itertools import product
from math import dist
from typing import NamedTuple

import numpy as np

from action_annot.model.arrays import Floats, Image
from action_annot.model.kernel import kernel
from action_annot.perception.closeup import Closeup
from action_annot.perception.shape import Shape, nearest_capsules

SHOULDER, ELBOW, WRIST, KNUCKLES = range(4)
"""The points (4, 3) of an arm. Each bone has the index of the point at which it starts."""

_PALM_PER_FOREARM = 0.4
_RADII_M = np.array([0.046, 0.038, 0.024, 0.022])
_BONE_ENDS = np.array([SHOULDER, ELBOW, ELBOW, WRIST, WRIST, KNUCKLES])
_WINDOW_M, _SPACING_M, _NEAR_M = 0.26, 0.013, 0.1
_ON_M, _BESIDE_M, _MIN_ON_M2, _MAX_BESIDE_SHARE = 0.0125, 0.05, 0.001, 0.8
_OTHER_START_M, _MAX_WRIST_ERROR_M = 0.08, 0.15
# How far from a capsule a point still pulls at it, in each step.
_REACHES_M = (0.06, 0.04, 0.03, 0.02, 0.015, 0.012)
# A patch of 10 x 10 cm places a surface to within 1.4 mm. A hand is hardly a capsule, so it counts for less.
_SURFACE_WEIGHTS = np.array([1, 1, 0.25]) / (0.1 * 0.0014) ** 2
_GUESS_INFORMATION = np.diag(np.repeat([0.02, 0.03, 0.03, np.inf], 3) ** -2.0)
_LENGTH_SIGMA_M, _BEND_SIGMA_M, _OUTLINE_SIGMA_M = 0.002, 0.007, 0.003
# From an arm's points to how far its knuckles are off the forearm's line.
_BEND = np.kron([0, _PALM_PER_FOREARM, -1 - _PALM_PER_FOREARM, 1], np.eye(3)) / _BEND_SIGMA_M
_BEND_INFORMATION = _BEND.T @ _BEND
# Where the outline is probed: a bone, a share of its length, and an angle from one side, around its start.
_PROBES = np.array(
    [
        *product([SHOULDER], (0.5, 0.75, 1), (0, np.pi)),
        *product([ELBOW], (0.25, 0.5, 0.75, 1), (0, np.pi)),
        *product([ELBOW], [0], np.linspace(0, np.pi, 5)),
    ]
)
_PROBE_STEPS, _PAST_M = 10, 0.05


def fit_arm(closeup: Closeup, guess: Floats, forearm_m: float, rest: Shape) -> Floats | None:
    """An arm near a guess at its shoulder, elbow and wrist (3, 3). None if its forearm is not seen there.

    `rest` is the rest of the body, which keeps the points that are nearer to it.
    """
    guess = np.vstack([guess, guess[WRIST] + _PALM_PER_FOREARM * (guess[WRIST] - guess[ELBOW])])
    patch = closeup.patch(guess[[ELBOW, WRIST]].mean(axis=0), _WINDOW_M, _SPACING_M)
    near = patch.points[Shape(guess[_BONE_ENDS], _RADII_M[_BONE_ENDS]).gaps(patch.points)[0] < _NEAR_M]
    rivals_m, eye = rest.gaps(near)[0], closeup.camera.position
    seen = near - eye, rivals_m, patch.area_m2, closeup.to_pixels, closeup.depth_mm

    def fit_from(elbow_shift: Floats) -> _Fit:
        start = guess - eye
        start[ELBOW] += elbow_shift
        return _Fit(*_fit(start, guess - eye, forearm_m, *seen))

    best = fit_from(np.zeros(3))
    if not best.is_forearm:
        # From an elbow that is guessed on the trunk, the fit ends on the trunk.
        aside = sideways(guess[WRIST] - guess[SHOULDER], guess[ELBOW] - eye) * _OTHER_START_M
        best = max(fit_from(aside), fit_from(-aside), key=lambda fit: fit.on_m2 - fit.beside_m2)
    is_near = dist(eye + best.arm[WRIST], guess[WRIST]) < _MAX_WRIST_ERROR_M
    return eye + best.arm if best.is_forearm and is_near else None


class _Fit(NamedTuple):
    """With the areas that are seen on its forearm, and close beside it."""

    arm: Floats
    on_m2: float
    beside_m2: float

    @property
    def is_forearm(self) -> bool:
        """It stands free, as a capsule that is sunk into a wider surface does not."""
        return self.on_m2 > _MIN_ON_M2 and self.beside_m2 < _MAX_BESIDE_SHARE * self.on_m2


@kernel("f8[::1](f8[::1], f8[::1])")
def sideways(along: Floats, sight: Floats) -> Floats:
    """The unit vector (3,) across a limb, as it is seen."""
    side = np.cross(along, sight)
    return side / (np.linalg.norm(side) + 1e-9)


@kernel()
def _add_term(bone: int, slopes: Floats, error: float, weight: float, hessian: Floats, pull: Floats) -> None:
    """`slopes` (6,) are along the bone's two ends."""
    for row in range(6):
        pull[3 * bone + row] += weight * slopes[row] * error
        for column in range(6):
            hessian[3 * bone + row, 3 * bone + column] += weight * slopes[row] * slopes[column]


@kernel()
def _add_surface(
    arm: Floats,
    points: Floats,
    rivals_m: Floats,
    area_m2: float,
    sight: Floats,
    reach_m: float,
    hessian: Floats,
    pull: Floats,
) -> None:
    firsts, shares, gaps, outwards = nearest_capsules(points, arm[_BONE_ENDS], _RADII_M[_BONE_ENDS])
    slopes = np.empty(6)
    for index in range(len(points)):
        bone, share, gap_m = firsts[index] // 2, shares[index], gaps[index]
        # Past the knuckles are fingers and tools.
        if abs(gap_m) > rivals_m[index] or (bone == WRIST and share == 1):
            continue
        # A sensor sees only the near side, so a point on the far side pushes the capsule away.
        x, y, z = outwards[index]
        behind = max(x * sight[0] + y * sight[1] + z * sight[2], 0.0)
        error = gap_m - 2 * (gap_m + _radius_m(bone, share)) * behind**2
        for axis in range(3):
            normal = outwards[index, axis] - 2 * behind * sight[axis]
            slopes[axis], slopes[3 + axis] = (1 - share) * normal, share * normal
        weight = _SURFACE_WEIGHTS[bone] * area_m2 / (1 + (error / reach_m) ** 2) ** 2
        _add_term(bone, slopes, error, weight, hessian, pull)


@kernel()
def _radius_m(bone: int, share: float) -> float:
    return _RADII_M[bone] + share * (_RADII_M[bone + 1] - _RADII_M[bone])


@kernel()
def _add_outline(
    arm: Floats, sight: Floats, to_pixels: Floats, depth_mm: Image, hessian: Floats, pull: Floats
) -> None:
    """Points alone let a capsule stick out past them. Where the sensor sees through it, it is pushed back."""
    for probe in _PROBES:
        bone, share, angle = int(probe[0]), probe[1], probe[2]
        along = arm[bone + 1] - arm[bone]
        side = sideways(along, sight)
        outward = np.cos(angle) * side + np.sin(angle) * np.cross(side, sight)
        step_m, over_m = _radius_m(bone, share) / _PROBE_STEPS, 0.0
        middle, stride = to_pixels @ (arm[bone] + share * along), to_pixels @ outward * step_m
        for step in np.arange(0.5, _PROBE_STEPS):
            range_m = middle[2] + step * stride[2]
            u = (middle[0] + step * stride[0]) / range_m + 0.5
            v = (middle[1] + step * stride[1]) / range_m + 0.5
            if 0 <= u < depth_mm.shape[1] and 0 <= v < depth_mm.shape[0]:
                over_m += step_m * (depth_mm[int(v), int(u)] > 1000 * (range_m + _PAST_M))
        if over_m:
            slopes = np.concatenate(((1 - share) * outward, share * outward))
            _add_term(bone, slopes, -over_m, _OUTLINE_SIGMA_M**-2, hessian, pull)


@kernel()
def _add_length(arm: Floats, bone: int, length_m: float, hessian: Floats, pull: Floats) -> None:
    along = arm[bone + 1] - arm[bone]
    now_m = np.sqrt(along @ along)
    _add_term(
        bone, np.concatenate((-along, along)) / now_m, length_m - now_m, _LENGTH_SIGMA_M**-2, hessian, pull
    )


@kernel(
    "Tuple((f8[:, ::1], f8, f8))"
    "(f8[:, ::1], f8[:, ::1], f8, f8[:, ::1], f8[::1], f8, f8[:, ::1], Array(u2, 2, 'A', readonly=True))"
)
def _fit(
    arm: Floats,
    guess: Floats,
    forearm_m: float,
    points: Floats,
    rivals_m: Floats,
    area_m2: float,
    to_pixels: Floats,
    depth_mm: Image,
) -> tuple[Floats, float, float]:
    """With the camera at the origin. `rivals_m` (n,) is how far each point is from the rest of the body."""
    sight = guess[WRIST] / np.linalg.norm(guess[WRIST])
    for reach_m in _REACHES_M:
        hessian = _GUESS_INFORMATION + _BEND_INFORMATION
        pull = _GUESS_INFORMATION @ (guess - arm).ravel() - _BEND_INFORMATION @ arm.ravel()
        _add_surface(arm, points, rivals_m, area_m2, sight, reach_m, hessian, pull)
        if reach_m < _REACHES_M[0]:
            _add_outline(arm, sight, to_pixels, depth_mm, hessian, pull)
        _add_length(arm, ELBOW, forearm_m, hessian, pull)
        _add_length(arm, WRIST, _PALM_PER_FOREARM * forearm_m, hessian, pull)
        arm += np.linalg.solve(hessian, pull).reshape(-1, 3)
    firsts, _, gaps, _ = nearest_capsules(points, arm[_BONE_ENDS], _RADII_M[_BONE_ENDS])
    on_m2 = beside_m2 = 0.0
    for index in range(len(points)):
        if firsts[index] // 2 == ELBOW:
            on_m2 += area_m2 * (abs(gaps[index]) < _ON_M)
            beside_m2 += area_m2 * (_ON_M < gaps[index] < _BESIDE_M)
    return arm, on_m2, beside_m2
