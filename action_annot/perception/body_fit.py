"""Fitting a skeleton to guesses at its joints, to its bone lengths and to depth points, by Gauss-Newton."""

from dataclasses import dataclass

import numpy as np

from action_annot.model.arrays import Floats
from action_annot.model.kernel import kernel
from action_annot.model.skeleton import HIPS, SHOULDERS, Joint
from action_annot.perception.body import (
    END_MIX,
    END_RADII_M,
    JOINT_CAPSULES,
    SPAN_GIVE_M,
    SPAN_JOINTS,
    SPAN_M,
    capsule_ends,
)
from action_annot.perception.cloud import Cloud
from action_annot.perception.shape import nearest_capsules

_JOINTS = len(Joint)
_MIDWAY_SIGMA_M = 0.002
_DAMPING_PER_M2 = 1 / 0.3**2
_OUTLIER_SIGMAS = 2.5
# A patch of 10 x 10 cm places a surface to within 2 cm.
_SURFACE_WEIGHT = 1 / (0.1**2 * 0.02**2)
# How far from a capsule a point still pulls at it, in each step.
_REACHES_M = (0.1, 0.09, 0.08, 0.07, 0.07)


def _midway_information() -> Floats:
    """The neck and the pelvis are by definition midway between two joints."""
    rows = np.zeros((2, _JOINTS))
    for row, middle, pair in zip(rows, (Joint.NECK, Joint.PELVIS), (SHOULDERS, HIPS), strict=True):
        row[middle], row[pair] = 1, -0.5
    return np.kron(rows.T @ rows, np.eye(3)) / _MIDWAY_SIGMA_M**2


_MIDWAY = _midway_information()
_MIXED_ENDS, _MIXED_JOINTS = map(np.array, np.nonzero(END_MIX))


@dataclass(frozen=True, eq=False)
class Guesses:
    """Opinions on where the joints are: `joints` (k, 15, 3), and inverse covariances (k, 15, 3, 3)."""

    joints: Floats
    information: Floats


@dataclass(frozen=True, eq=False)
class Fit:
    """`covariance` is (15, 3, 3). `support_m2` (15,) is the surface seen on the limbs at each joint."""

    joints: Floats
    covariance: Floats
    support_m2: Floats
    explained: float
    cost: float


def fit_body(start: Floats, guesses: Guesses, size: float, cloud: Cloud) -> Fit:
    """`size` scales the body. Guesses and points that disagree with the rest lose their weight."""
    joints, covariance, support, cost = _fit(
        start, guesses.joints, guesses.information, size, cloud.points, cloud.sights, cloud.areas
    )
    return Fit(joints, covariance, JOINT_CAPSULES @ support, float(support.sum() / cloud.areas.sum()), cost)


@kernel()
def _cauchy(squared: float, scale: float) -> tuple[float, float]:
    """The weight and the cost of a squared error."""
    return 1 / (1 + squared / scale**2), scale**2 * np.log1p(squared / scale**2)


@kernel()
def _add_guesses(
    joints: Floats, guesses: Floats, information: Floats, hessian: Floats, pull: Floats
) -> float:
    total = 0.0
    for guess in range(len(guesses)):
        for joint in range(_JOINTS):
            block, squared = information[guess, joint], 0.0
            error = guesses[guess, joint] - joints[joint]
            for row in range(3):
                for column in range(3):
                    squared += error[row] * block[row, column] * error[column]
            weight, cost = _cauchy(squared, _OUTLIER_SIGMAS)
            total += cost
            for row in range(3):
                for column in range(3):
                    hessian[3 * joint + row, 3 * joint + column] += weight * block[row, column]
                    pull[3 * joint + row] += weight * block[row, column] * error[column]
    return total


@kernel()
def _add_spans(joints: Floats, size: float, hessian: Floats, pull: Floats) -> float:
    slopes, errors = np.zeros((len(SPAN_M), 3 * _JOINTS)), np.empty(len(SPAN_M))
    for span, (one, other) in enumerate(SPAN_JOINTS):
        between = joints[one] - joints[other]
        length = np.sqrt((between**2).sum()) + 1e-9
        errors[span] = (size * SPAN_M[span] - length) / SPAN_GIVE_M[span]
        for axis in range(3):
            slopes[span, 3 * one + axis] = between[axis] / length / SPAN_GIVE_M[span]
            slopes[span, 3 * other + axis] = -slopes[span, 3 * one + axis]
    hessian += slopes.T @ slopes
    pull += errors @ slopes
    return (errors**2).sum()


@kernel()
def _surface_terms(
    ends: Floats, radii: Floats, points: Floats, sights: Floats, areas: Floats, reach_m: float
) -> tuple[Floats, Floats, Floats, float]:
    """The normal equations in each capsule's two ends, the area that lies on each, and the cost."""
    blocks, pull = np.zeros((len(ends) // 2, 6, 6)), np.zeros(ends.size)
    support, slope, total = np.zeros(len(ends) // 2), np.empty(6), 0.0
    firsts, shares, gaps, outwards = nearest_capsules(points, ends, radii)
    for index in range(len(points)):
        end, share = firsts[index], shares[index]
        distance = gaps[index] + radii[end] + share * (radii[end + 1] - radii[end])
        # A sensor sees only the near side, so a point on the far side pushes the capsule away.
        behind = 0.0
        for axis in range(3):
            behind += outwards[index, axis] * sights[index, axis]
        behind = max(behind, 0.0)
        error = gaps[index] - 2 * distance * behind**2
        for axis in range(3):
            normal = outwards[index, axis] - 2 * behind * sights[index, axis]
            slope[axis], slope[3 + axis] = (1 - share) * normal, share * normal
        closeness = 1 / (1 + (error / reach_m) ** 2)
        weight = _SURFACE_WEIGHT * areas[index] * closeness**2
        total += _SURFACE_WEIGHT * areas[index] * closeness * error**2
        support[end // 2] += areas[index] * closeness**2
        for row in range(6):
            pull[3 * end + row] += weight * slope[row] * error
            for column in range(6):
                blocks[end // 2, row, column] += weight * slope[row] * slope[column]
    return blocks, pull, support, total


@kernel()
def _add_surface(blocks: Floats, end_pull: Floats, hessian: Floats, pull: Floats) -> None:
    """Carries the normal equations over from the capsules' ends to the joints."""
    for end, joint in zip(_MIXED_ENDS, _MIXED_JOINTS):  # noqa: B905 (numba's zip has no `strict`)
        for row in range(3):
            pull[3 * joint + row] += END_MIX[end, joint] * end_pull[3 * end + row]
        for other_end, other in zip(_MIXED_ENDS, _MIXED_JOINTS):  # noqa: B905
            if other_end // 2 == end // 2:
                share = END_MIX[end, joint] * END_MIX[other_end, other]
                for row in range(3):
                    for column in range(3):
                        term = blocks[end // 2, 3 * (end % 2) + row, 3 * (other_end % 2) + column]
                        hessian[3 * joint + row, 3 * other + column] += share * term


@kernel(
    "Tuple((f8[:, ::1], f8[:, :, ::1], f8[::1], f8))"
    "(f8[:, ::1], f8[:, :, ::1], f8[:, :, :, ::1], f8, f8[:, ::1], f8[:, ::1], f8[::1])"
)
def _fit(
    start: Floats,
    guesses: Floats,
    information: Floats,
    size: float,
    points: Floats,
    sights: Floats,
    areas: Floats,
) -> tuple[Floats, Floats, Floats, float]:
    joints, radii = start.copy(), END_RADII_M * size
    for reach_m in _REACHES_M:
        hessian, pull = _MIDWAY + _DAMPING_PER_M2 * np.eye(joints.size), -_MIDWAY @ joints.ravel()
        ends = capsule_ends(joints, size)
        blocks, end_pull, support, cost = _surface_terms(ends, radii, points, sights, areas, reach_m)
        _add_surface(blocks, end_pull, hessian, pull)
        cost += _add_guesses(joints, guesses, information, hessian, pull)
        cost += _add_spans(joints, size, hessian, pull)
        joints += np.linalg.solve(hessian, pull).reshape(-1, 3)
    inverse, covariance = np.linalg.inv(hessian), np.empty((_JOINTS, 3, 3))
    for joint in range(_JOINTS):
        covariance[joint] = inverse[3 * joint : 3 * joint + 3, 3 * joint : 3 * joint + 3]
    return joints, covariance, support, cost
