"""One person's skeleton over time. Depth moves it in every frame set; sightings correct it when they come."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from action_annot.model.arrays import Floats, Ints
from action_annot.model.skeleton import ANKLES, ELBOWS, HIPS, KNEES, SHOULDERS, WRISTS, Joint, Skeleton
from action_annot.perception.body_fit import Fit, Guesses, fit_body
from action_annot.perception.cloud import Cloud
from action_annot.perception.sighting import Sighting

_TRUNK_DRIFT_M_S, _LIMB_DRIFT_M_S = 0.6, 1.0
_SWING_GAIN = 0.6
_LIMB_MEMORY_S = 0.15
_CONFIDENCE_MEMORY_S = 1.0
_FULL_SUPPORT_M2 = 0.03
# The most confidence that the network alone, or depth alone, can give.
_ONE_SOURCE = 0.6
_MIN_CONFIDENCE = 0.15
_SIZES_KEPT = 45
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
_READING_COSTS = np.array([0, 1, 1.5, 2.5])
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
        self._confidence *= np.exp(-elapsed_s / _CONFIDENCE_MEMORY_S)

    def update(self, sightings: Sequence[Sighting], cloud: Cloud) -> Skeleton | None:
        if self.joints is None and not sightings:
            return None
        self._sizes.extend(sighting.size for sighting in sightings)
        sightings = self._sided(sightings)
        fit = self._best_fit(sightings, cloud)
        if self.joints is not None:
            self._swing += _SWING_GAIN * (fit.joints - self.joints) / self._elapsed_s * _LIMBS[:, None]
        self.joints, self._covariance, self.explained = fit.joints, fit.covariance, fit.explained
        seen = np.max([self._confidence, *(sighting.visibility for sighting in sightings)], axis=0)
        touched = np.minimum(fit.support_m2 / _FULL_SUPPORT_M2, 1)
        self._confidence = np.maximum(seen, _ONE_SOURCE * touched)
        confidence = self._confidence * (_ONE_SOURCE + (1 - _ONE_SOURCE) * touched)
        known = confidence >= _MIN_CONFIDENCE
        return Skeleton(np.where(known[:, None], fit.joints, np.nan), confidence * known)

    def _sided(self, sightings: Sequence[Sighting]) -> list[Sighting]:
        """Reads each sighting's left and right as they fit best. If most disagree, the body turns round."""
        sided = []
        for sighting in sightings:
            reference = sightings[0].joints if self.joints is None else self.joints
            errors = reference[_READINGS] - sighting.joints
            squared = np.einsum("rja,jab,rjb->rj", errors, sighting.information, errors)
            reading = int((np.log1p(squared / 6).sum(axis=1) + _READING_COSTS).argmin())
            self._facing_votes = min(self._facing_votes + (1 if reading < 2 else -1), _MAX_VOTES)
            sided.append(sighting.reordered(np.argsort(_READINGS[reading])))
        if self._facing_votes < 0 and self.joints is not None:
            self._facing_votes = 1
            self.joints, self._covariance = self.joints[_MIRRORED], self._covariance[_MIRRORED]
            self._swing, self._confidence = self._swing[_MIRRORED], self._confidence[_MIRRORED]
            return [sighting.reordered(_MIRRORED) for sighting in sided]
        return sided

    def _best_fit(self, sightings: Sequence[Sighting], cloud: Cloud) -> Fit:
        """Starts from the prediction and from each sighting, so that a limb that was lost is found again."""
        opinions = [(sighting.joints, sighting.information) for sighting in sightings]
        if self.joints is not None:
            opinions.append((self.joints, np.linalg.inv(self._covariance)))
        guesses = Guesses(*map(np.array, zip(*opinions, strict=True)))
        size = float(np.median(self._sizes))
        fits = [fit_body(start, guesses, size, cloud) for start in guesses.joints]
        return min(fits, key=lambda fit: fit.cost)
