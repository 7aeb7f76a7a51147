"""A least-squares support vector machine on a learned combination of kernels."""

import numpy as np

from action_annot.model.arrays import Floats, Ints

_RIDGE = 0.01
_MIN_WIDTH = 1.0
_SHARPNESS = 8.0
_ROUNDS = 2
_PRIOR_STRENGTH = 6.0


class KernelMachine:
    """Learns from squared distances (views, examples, examples), and each example's class from 0 up.

    Each view gives a Gaussian kernel. Their `weights` start equal, and move as far as that lowers the
    leave-one-out loss; so they stay equal with one example for each class.
    """

    def __init__(self, distances: Floats, classes: Ints) -> None:
        distances = (distances + distances.swapaxes(1, 2)) / 2
        self._width = max(2 * float(np.median(distances)), _MIN_WIDTH)
        self._kernels = np.exp(-distances / self._width)
        self._targets = np.eye(classes.max() + 1)[classes]
        self._has_peers = np.bincount(classes)[classes] > 1
        self.weights = np.full(len(distances), 1 / len(distances))
        for view in [*np.eye(len(distances))] * (_ROUNDS if self._has_peers.any() else 0):
            trials = (self.weights * factor**view for factor in (1, 0.5, 2))
            self.weights = min((trial / trial.sum() for trial in trials), key=self._loss)
        self._coefficients = self._inverse(self.weights) @ self._targets

    def scores(self, distances: Floats) -> Floats:
        """For distances (views, motions, examples), near 1 for each motion's class and 0 for the others."""
        return np.tensordot(self.weights, np.exp(-distances / self._width), 1) @ self._coefficients

    def _inverse(self, weights: Floats) -> Floats:
        # Warping is no metric, so its kernel may have a few negative eigenvalues.
        values, axes = np.linalg.eigh(np.tensordot(weights, self._kernels, 1))
        return axes / (np.abs(values) + _RIDGE) @ axes.T

    def _loss(self, weights: Floats) -> float:
        inverse = self._inverse(weights)
        left_out = self._targets - inverse @ self._targets / inverse.diagonal()[:, None]
        right = (probabilities(left_out) * self._targets).sum(axis=1)[self._has_peers]
        return float(_PRIOR_STRENGTH * np.log(weights).var() - np.log(right).sum())


def probabilities(scores: Floats) -> Floats:
    """Over the last axis. What they leave to 1 is the chance of none of the classes."""
    odds = np.exp(_SHARPNESS * (scores.clip(-1, 2) - 0.25))
    return odds / (1 + odds.sum(axis=-1, keepdims=True))
