"""What the task network is given: measures of a fingerprint and of the arm, alike for left and right."""

import numpy as np

from action_annot.actions.tools.fingerprint import (
    ELBOW,
    HAND,
    HEAD,
    OTHER_HAND,
    SHOULDER,
    Fingerprints,
    percentiles,
)
from action_annot.actions.trail import RATE_HZ
from action_annot.model.arrays import Floats

WINDOW = 4 * RATE_HZ

_BANDS = np.searchsorted(np.fft.rfftfreq(WINDOW, 1 / RATE_HZ), [0.1, 0.6, 1.1, 1.6, 2.3, 3.3, 4.6])
_TAPER = np.sqrt(np.hanning(WINDOW))[:, None] / WINDOW
_FLOOR_M = 0.001
_AT_MOUTH_M = 0.25


def features(prints: Fingerprints) -> Floats:
    """(n, features), of arms that are `WINDOW` long."""
    parts = *_of_path(prints), *_of_arm(prints.arms), *_of_body(prints.arms)
    return np.nan_to_num(np.column_stack(parts))


def _of_path(prints: Fingerprints) -> tuple[Floats, ...]:
    power = np.abs(np.fft.rfft(prints.local * _TAPER, axis=1)) ** 2
    bands = np.sqrt(np.add.reduceat(power, _BANDS, axis=1)).reshape(len(power), -1)
    strokes, velocities = _standard(prints.local - prints.slow), _standard(prints.velocities)
    together = strokes.transpose(0, 2, 1) @ strokes / WINDOW
    turning = strokes[:, 1:].transpose(0, 2, 1) @ velocities / WINDOW
    turning -= turning.transpose(0, 2, 1).copy()
    skews = (velocities * velocities * velocities).mean(axis=1)
    periodicity, period_s = prints.rhythms
    return (
        _log(np.column_stack([bands, prints.spreads, prints.distances.std(axis=1), np.abs(prints.progress)])),
        _log(prints.speeds / RATE_HZ),
        np.column_stack([prints.upright, periodicity, np.log(period_s), prints.steadiness]),
        np.abs(np.column_stack([together[:, 0, 1:], turning[:, 0, 1:], turning[:, 1, 2], skews[:, 0]])),
        np.column_stack([together[:, 1, 2], skews[:, 1:], (_standard(prints.distances) ** 3).mean(axis=1)]),
    )


def _of_arm(arms: Floats) -> tuple[Floats, ...]:
    reach, upper = (arms[:, :, point] - arms[:, :, SHOULDER] for point in (HAND, ELBOW))
    forearm = reach - upper
    slopes = [bone[..., 2] / (np.linalg.norm(bone, axis=2) + _FLOOR_M) for bone in (upper, forearm)]
    lengths = np.linalg.norm(reach, axis=2)
    return (
        percentiles(reach[..., 2], 10, 50, 90),
        percentiles(np.hypot(reach[..., 0], reach[..., 1]), 10, 50, 90),
        *(percentiles(slope, 10, 50, 90) for slope in slopes),
        _log(lengths.std(axis=1)),
        (reach[..., 2] > reach[..., 2].max(axis=1, keepdims=True) - 0.06).mean(axis=1),
    )


def _of_body(arms: Floats) -> tuple[Floats, ...]:
    to_head = np.linalg.norm(arms[:, :, HAND] - arms[:, :, HEAD], axis=2)
    between = arms[:, :, HAND] - arms[:, :, OTHER_HAND]
    travels = np.linalg.norm(arms[:, 3:] - arms[:, :-3], axis=3).mean(axis=1)
    return (
        np.isfinite(travels[:, [HEAD, OTHER_HAND]]).astype(float),
        _log(travels[:, [SHOULDER, ELBOW, HAND, OTHER_HAND]]),
        percentiles(to_head, 5, 50, 90) - 2 * _AT_MOUTH_M,
        (to_head < _AT_MOUTH_M).mean(axis=1),
        between[..., 2].mean(axis=1),
        percentiles(np.linalg.norm(between, axis=2), 10, 90) - 2 * _AT_MOUTH_M,
    )


def _standard(values: Floats) -> Floats:
    centred = values - values.mean(axis=1, keepdims=True)
    return centred / (centred.std(axis=1, keepdims=True) + _FLOOR_M)


def _log(metres: Floats) -> Floats:
    """0 at about a centimetre, which is also what an unknown length becomes."""
    return np.log(metres / 0.01 + 0.1)
