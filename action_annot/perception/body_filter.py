"""One person's skeleton over time. Depth moves it in every frame set; sightings correct it when they come."""

from collections import deque
from collections.abc import Sequence
from statistics import median

import numpy as np

from action_annot.model.arrays import Floats, Ints
from action_annot.model.skeleton import ANKLES, ELBOWS, HIPS, KNEES, SHOULDERS, WRISTS, Joint, Skeleton
from action_annot.perception.body_fit import Fit, Guesses, fit_body
from action_annot.perception.cloud import Cloud
from action_annot.perception.sighting import Sighting

_TRUNK_DRIFT_M_S, _LIMB_DRIFT_M_S = 0.6, 1.0
_SWING_GAIN = 0.6
_LIMB_MEMORY_S = 0.15
_CONFIDENCE_MEMORY_S = 0.5, 3.0  # With no points on the limb, and with plenty.
_FULL_SUPPORT_M2 = 0.03
_UNTOUCHED_SHARE = 0.6
_MIN_CONFIDENCE = 0.15
_SIZES_KEPT, _SIZES_TO_KNOW, _MIN_SHARE_OF_SIZE = 45, 5, 0.75
_MAX_VOTES = 3


def _swapping(*pairs: list[Joint]) -> Ints:
    order = np.arange(len(Joint))
    for pair in pairs:
        order[pair] = pair[::-1]
    return order


# The network mistakes front for back, and one leg for the other.
_MIRRORED = _swapping(SHOULDERS, ELBOWS, WRISTS, HIPS, KNEES, ANKLES)
_LEGS_SWAPPED = _swapping(KNEES, ANKLES)
_READINGS = np.array([np.arange(len(Joint)), _LEGS_SWAPPED, _MIRRORED, _MIRRORED[_LEGS_SWAPPED]])
_IS_MIRRORED = False, False, True, True
# Costs are in squared sigmas.
_READING_COSTS = np.array([0, 4, 5, 9])
_OUTLIER_COST, _CROSSED_COST = 6, 20
_KNEES_APART_M = -0.08, 0.04
_LIMBS = np.isin(np.arange(len(Joint)), ELBOWS + WRISTS + KNEES + ANKLES)


class BodyFilter:
    """`joints` (15, 3) is None until the first sighting, and after `forget`.

    `explained` is the share of the last cloud that lies on the body.
    """

    def __init__(self) -> None:
        self.joints: Floats | None = None
        self.explained = 0.0
        self._sizes = deque([1.0], _SIZES_KEPT)
        self.forget()

    def forget(self) -> None:
        """Drop the pose, and keep the build."""
        self.joints = None
        self._covariance: Floats = np.zeros((len(Joint), 3, 3))
        self._swing = np.zeros((len(Joint), 3))
        self._confidence = np.zeros(len(Joint))
        self._elapsed_s = 0.0
        self._facing_votes = 0

    def predict(self, elapsed_s: float, velocity: Floats) -> None:
        """`velocity` (3,) is that of the whole body."""
        if self.joints is None:
            return
        self._elapsed_s = elapsed_s
        self._swing *= np.exp(-elapsed_s / _LIMB_MEMORY_S)
        self.joints = self.joints + (velocity * (1, 1, 0) + self._swing) * elapsed_s
        drift_m = np.where(_LIMBS, _LIMB_DRIFT_M_S, _TRUNK_DRIFT_M_S) * elapsed_s
        self._covariance = self._covariance + np.eye(3) * drift_m[:, None, None] ** 2

    def update(self, sightings: Sequence[Sighting], cloud: Cloud) -> Skeleton | None:
        # Given a glimpse of someone, the network may fit a whole small body into it.
        if len(self._sizes) > _SIZES_TO_KNOW:
            sightings = [s for s in sightings if s.size > _MIN_SHARE_OF_SIZE * median(self._sizes)]
        if self.joints is None and not sightings:
            return None
        self._sizes.extend(sighting.size for sighting in sightings)
        sightings = self._sided(sightings)
        fit = self._best_fit(sightings, cloud)
        if self.joints is not None:
            self._swing += _SWING_GAIN * (fit.joints - self.joints) / self._elapsed_s * _LIMBS[:, None]
        self.joints, self._covariance, self.explained = fit.joints, fit.covariance, fit.explained
        # Depth keeps a joint known, but cannot make it so: a hidden limb settles on any points nearby.
        touched = np.minimum(fit.support_m2 / _FULL_SUPPORT_M2, 1)
        faded = self._confidence * np.exp(-self._elapsed_s / np.interp(touched, (0, 1), _CONFIDENCE_MEMORY_S))
        self._confidence = np.max([faded, *(sighting.visibility for sighting in sightings)], axis=0)
        confidence = self._confidence * np.interp(touched, (0, 1), (_UNTOUCHED_SHARE, 1))
        known = confidence >= _MIN_CONFIDENCE
        return Skeleton(np.where(known[:, None], fit.joints, np.nan), confidence * known)

    def _sided(self, sightings: Sequence[Sighting]) -> list[Sighting]:
        """Reads each sighting's left and right as they fit best. If most disagree, the body turns round."""
        sided = []
        for sighting in sightings:
            reading = self._best_reading(sighting, sightings[0])
            vote = -1 if _IS_MIRRORED[reading] else 1
            self._facing_votes = min(self._facing_votes + vote, _MAX_VOTES)
            sided.append(sighting.reordered(_READINGS[reading]))
        if self._facing_votes < 0 and self.joints is not None:
            self._facing_votes = 1
            self.joints, self._covariance = self.joints[_MIRRORED], self._covariance[_MIRRORED]
            self._swing, self._confidence = self._swing[_MIRRORED], self._confidence[_MIRRORED]
            return [sighting.reordered(_MIRRORED) for sighting in sided]
        return sided

    def _best_reading(self, sighting: Sighting, first: Sighting) -> int:
        """Against the prediction, or without one against the first sighting."""
        joints, covariance = first.joints, np.linalg.inv(first.information)
        if self.joints is not None:
            joints, covariance = self.joints, self._covariance
        errors = joints - sighting.joints[_READINGS]
        information = np.linalg.inv(covariance + np.linalg.inv(sighting.information)[_READINGS])
        squared = np.einsum("rja,rjab,rjb->rj", errors, information, errors)
        costs = _OUTLIER_COST * np.log1p(squared / _OUTLIER_COST).sum(axis=1)
        return int((costs + _READING_COSTS + _crossing_cost(sighting.joints[_READINGS])).argmin())

    def _best_fit(self, sightings: Sequence[Sighting], cloud: Cloud) -> Fit:
        """Starts from the prediction and from each sighting, so that a limb that was lost is found again."""
        opinions = [(sighting.joints, sighting.information) for sighting in sightings]
        if self.joints is not None:
            opinions.append((self.joints, np.linalg.inv(self._covariance)))
        guesses = Guesses(*map(np.array, zip(*opinions, strict=True)))
        size = median(self._sizes)
        fits = [fit_body(start, guesses, size, cloud) for start in guesses.joints]
        return min(fits, key=lambda fit: fit.cost + float(_crossing_cost(fit.joints)))


def _crossing_cost(joints: Floats) -> Floats:
    """For skeletons (..., 15, 3). The left knee is seldom to the right of the other."""
    left, knees = (joints[..., one, :] - joints[..., other, :] for one, other in (HIPS, KNEES))
    apart_m = (left * knees).sum(axis=-1) / (np.linalg.norm(left, axis=-1) + 1e-9)
    return np.interp(apart_m, _KNEES_APART_M, (_CROSSED_COST, 0))
