"""A fingerprint in words."""

from dataclasses import dataclass

import numpy as np

from action_annot.actions.tools.fingerprint import PERIODIC, Fingerprints

_OSCILLATING, _MAX_OSCILLATION_S = 0.3, 1.2
_JERK_RATIO, _MIN_JERK_M_S = 3, 0.15
_STEADY, _MIN_LINE_M = 0.5, 0.02
_CENTRED_M, _ELONGATED = 0.02, 3


@dataclass(frozen=True)
class Description:
    """`period_s` is that of a periodic motion."""

    motion: tuple[str, ...]
    pattern: str
    period_s: float | None

    def __str__(self) -> str:
        rhythm = f" (every {self.period_s:.2f} s)" if self.period_s else ""
        return f"{', '.join(self.motion)}{rhythm}; {self.pattern}"


def describe(whole: Fingerprints, parts: Fingerprints) -> Description:
    """By the usual one of its windows, so that a pause or a reach does not count. Only the whole can show a
    slow rhythm, as of lines or of bites."""
    periodicity, period_s = np.median(parts.rhythms, axis=1)
    (long_m, wide_m), (_, usual, fast) = np.median(parts.spreads, axis=0), np.median(parts.speeds, axis=0)
    is_jerky = fast > max(_JERK_RATIO * usual, _MIN_JERK_M_S)
    oscillates = periodicity > _OSCILLATING and period_s < _MAX_OSCILLATION_S and not is_jerky
    if periodicity < PERIODIC:
        periodicity, period_s = np.ravel(whole.rhythms)
    is_periodic = periodicity >= PERIODIC
    is_structured = np.median(parts.steadiness) > _STEADY and long_m > _MIN_LINE_M
    motion = {
        "periodic": is_periodic,
        "oscillating": oscillates,
        "jerky": is_jerky,
        "erratic": not (is_periodic or is_structured or oscillates),
    }
    pattern = {
        "structured": is_structured,
        "centred": long_m < _CENTRED_M,
        "elongated": long_m > _ELONGATED * wide_m,
    }
    return Description(
        tuple(word for word, holds in motion.items() if holds) or ("steady",),
        next((word for word, holds in pattern.items() if holds), "elliptic"),
        float(period_s) if is_periodic else None,
    )
