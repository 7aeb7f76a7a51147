"""Predicting the next stroke of a periodic task."""

import numpy as np

from action_annot.actions.tools.fingerprint import HAND, PERIODIC, SHOULDER, Fingerprints
from action_annot.actions.trail import RATE_HZ
from action_annot.model.arrays import NS_PER_S, Floats
from action_annot.model.stroke import Stroke

_CYCLES, _HARMONICS, _PATH_POINTS = 3, 2, 33
_PACES = np.linspace(0.85, 1.15, 7)
_MAX_MISFIT = 0.5


def next_stroke(prints: Fingerprints, index: int, end_ns: int) -> Stroke | None:
    """Continues a Fourier series of the last cycles of a path that ends at a stamp.

    None if the path has no rhythm, or has just left it.
    """
    periodicity, period_s = (values[index] for values in prints.rhythms)
    if periodicity < PERIODIC:
        return None
    hand = prints.arms[index, -round(_CYCLES * period_s * RATE_HZ) :, HAND]
    strokes, times_s = hand - hand[-1], np.arange(1 - len(hand), 1) / RATE_HZ
    # Pace and place drift, so both are fitted too, and the last cycle counts most.
    weights, cycles = np.exp(times_s / period_s / 2)[:, None], times_s / (period_s * _PACES[:, None])
    terms = np.concatenate([_waves(cycles), cycles[..., None] ** [0, 1]], axis=2)
    series = np.linalg.pinv(weights * terms, 0.02) @ (weights * strokes)
    misfits = np.square(weights * (terms @ series - strokes)).sum(axis=(1, 2))
    best = misfits.argmin()
    period_s, waves = float(period_s * _PACES[best]), series[best, : 2 * _HARMONICS]
    if misfits[best] > _MAX_MISFIT * np.square(weights * (_waves(cycles[best]) @ waves)).sum():
        return None

    cycle = np.linspace(0, 1, _PATH_POINTS)
    ahead = _waves(cycle[1:]) @ waves
    axis, normal = np.linalg.eigh(np.cov(ahead.T))[1][:, -1], prints.axes[index, 2]
    outward = -normal if abs(axis @ normal) > 0.5 else hand.mean(axis=0) - prints.arms[index, -1, SHOULDER]
    end = cycle[1 + (ahead @ axis * np.sign(axis @ outward)).argmax()]
    middle = hand[-1] + (series[best, -2] - ahead[-1]) / 2
    return Stroke(end_ns + round(end * period_s * NS_PER_S), period_s, middle + _waves(end + cycle) @ waves)


def _waves(cycles: Floats) -> Floats:
    angles = 2 * np.pi * cycles[..., None] * np.arange(1, _HARMONICS + 1)
    return np.concatenate([np.cos(angles), np.sin(angles)], axis=-1)
