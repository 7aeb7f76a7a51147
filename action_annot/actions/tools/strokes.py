"""Predicting the next stroke of a periodic task."""

import numpy as np

from action_annot.actions.tools.fingerprint import HAND, PERIODIC, SHOULDER, Fingerprints
from action_annot.actions.trail import RATE_HZ
from action_annot.model.arrays import NS_PER_S, Floats
from action_annot.model.stroke import Stroke

_CYCLES, _HARMONICS, _PATH_POINTS = 3, 2, 33
_PACES = np.linspace(0.9, 1.1, 5)


def next_stroke(prints: Fingerprints, index: int, end_ns: int) -> Stroke | None:
    """Continues a Fourier series of the last cycles of a path that ends at a stamp. None if it has none."""
    periodicity, period_s = (values[index] for values in prints.rhythms)
    if periodicity < PERIODIC:
        return None
    hand = prints.arms[index, -round(_CYCLES * period_s * RATE_HZ) :, HAND]
    times_s = np.arange(1 - len(hand), 1) / RATE_HZ
    # The pace drifts, so it is fitted again, and the last cycle counts most.
    weights = np.exp(times_s / period_s / 2)[:, None]
    terms = weights * _terms(times_s / (period_s * _PACES[:, None]))
    series = np.linalg.pinv(terms, 0.02) @ (weights * (hand - hand.mean(axis=0)))
    best = np.square(terms @ series - weights * (hand - hand.mean(axis=0))).sum(axis=(1, 2)).argmin()
    period_s, cycles = float(period_s * _PACES[best]), np.linspace(0, 1, _PATH_POINTS)
    ahead = _terms(cycles[1:]) @ series[best]

    axis, normal = np.linalg.eigh(np.cov(ahead.T))[1][:, -1], prints.axes[index, 2]
    outward = -normal if abs(axis @ normal) > 0.5 else hand.mean(axis=0) - prints.arms[index, -1, SHOULDER]
    end = cycles[1 + (ahead @ axis * np.sign(axis @ outward)).argmax()]
    path = hand.mean(axis=0) + _terms(end + cycles) @ series[best]
    return Stroke(end_ns + round(end * period_s * NS_PER_S), period_s, path)


def _terms(cycles: Floats) -> Floats:
    angles = 2 * np.pi * cycles[..., None] * np.arange(1, _HARMONICS + 1)
    return np.concatenate([np.ones_like(angles[..., :1]), np.cos(angles), np.sin(angles)], axis=-1)
