"""Fitting a skeleton to guesses at its joints, to its bone lengths and to depth points, by Gauss-Newton."""

from dataclasses import dataclass

import numpy as np

from action_annot.model.arrays import Floats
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
from action_annot.perception.kernel import kernel
from action_annot.perception.shape import nearest_capsule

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
    """The normal equations in the capsules' ends, the area that lies on each capsule, and the cost."""
    hessian, pull = np.zeros((ends.size, ends.size)), np.zeros(ends.size)
    support, outwards, slope, total = np.zeros(len(ends) // 2), np.empty(3), np.empty(6), 0.0
    for index in range(len(points)):
        end, share, distance = nearest_capsule(points[index], ends, radii, outwards)
        # A sensor sees only the near side, so a point on the far side pushes the capsule away.
        behind = 0.0
        for axis in range(3):
            behind += outwards[axis] * sights[index, axis]
        behind = max(behind, 0.0)
        error = distance * (1 - 2 * behind**2) - radii[end] - share * (radii[end + 1] - radii[end])
        for axis in range(3):
            normal = outwards[axis] - 2 * behind * sights[index, axis]
            slope[axis], slope[3 + axis] = (1 - share) * normal, share * normal
        closeness = 1 / (1 + (error / reach_m) ** 2)
        weight = _SURFACE_WEIGHT * areas[index] * closeness**2
        total += _SURFACE_WEIGHT * areas[index] * closeness * error**2
        support[end // 2] += areas[index] * closeness**2
        for row in range(6):
            pull[3 * end + row] += weight * slope[row] * error
            for column in range(6):
                hessian[3 * end + row, 3 * end + column] += weight * slope[row] * slope[column]
    return hessian, pull, support, total


@kernel()
def _add_surface(end_hessian: Floats, end_pull: Floats, hessian: Floats, pull: Floats) -> None:
    """Carries the normal equations over from the capsules' ends to the joints."""
    ends, joints = np.nonzero(END_MIX)
    for one in range(len(ends)):
        for row in range(3):
            weight, source, target = (
                END_MIX[ends[one], joints[one]],
                3 * ends[one] + row,
                3 * joints[one] + row,
            )
            pull[target] += weight * end_pull[source]
            for other in range(len(ends)):
                if ends[other] // 2 == ends[one] // 2:
                    for column in range(3):
                        share = weight * END_MIX[ends[other], joints[other]]
                        hessian[target, 3 * joints[other] + column] += (
                            share * end_hessian[source, 3 * ends[other] + column]
                        )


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
        end_hessian, end_pull, support, cost = _surface_terms(ends, radii, points, sights, areas, reach_m)
        _add_surface(end_hessian, end_pull, hessian, pull)
        cost += _add_guesses(joints, guesses, information, hessian, pull)
        cost += _add_spans(joints, size, hessian, pull)
        joints += np.linalg.solve(hessian, pull).reshape(-1, 3)
    inverse, covariance = np.linalg.inv(hessian), np.empty((_JOINTS, 3, 3))
    for joint in range(_JOINTS):
        covariance[joint] = inverse[3 * joint : 3 * joint + 3, 3 * joint : 3 * joint + 3]
    return joints, covariance, support, cost
