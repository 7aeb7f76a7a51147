"""Kalman smoothing, forwards and backwards, of many values at once."""

import numpy as np

from action_annot.model.arrays import Floats
from action_annot.perception.kalman import rts_smoother
from action_annot.perception.motion import transition

_FIRST_RATE_SIGMA = 2.0
_CENTRE_SIGMA_M, _CENTRE_ACCELERATION_M2_S3 = 0.05, 0.3


def smooth(times_s: Floats, values: Floats, sigma: float, acceleration: float) -> tuple[Floats, Floats]:
    """Values (n, k), measured to within `sigma`, and their rates. `acceleration` is as in `transition`.

    All k share their covariances, so they pass through the filter as the columns of one state.
    """
    steps, noises = zip(
        *(transition(dt, acceleration) for dt in np.diff(times_s, append=times_s[-1])), strict=True
    )
    states, covariances = np.zeros((len(values), 2, values.shape[1])), np.empty((len(values), 2, 2))
    states[0, 0], covariances[0] = values[0], np.diag([sigma, _FIRST_RATE_SIGMA]) ** 2
    for i, (step, noise) in enumerate(zip(steps[:-1], noises[:-1], strict=True)):
        state, covariance = step @ states[i], step @ covariances[i] @ step.T + noise
        gain = covariance[:, :1] / (covariance[0, 0] + sigma**2)
        states[i + 1], covariances[i + 1] = (
            state + gain * (values[i + 1] - state[0]),
            covariance - gain * covariance[0],
        )
    smoothed = rts_smoother(states, covariances, steps, noises)[0]
    return smoothed[:, 0], smoothed[:, 1]


def bridge(times_s: Floats, values: Floats) -> tuple[Floats, Floats]:
    """Values (n, k) with each NaN interpolated, and the length in seconds of the gap that it was in."""
    filled, gaps_s = np.zeros_like(values), np.full(values.shape, np.inf)
    for column, known in enumerate(np.isfinite(values).T):
        if known.any():
            filled[:, column] = np.interp(times_s, times_s[known], values[known, column])
            before = np.maximum.accumulate(np.where(known, times_s, -np.inf))
            after = np.minimum.accumulate(np.where(known, times_s, np.inf)[::-1])[::-1]
            gaps_s[:, column] = after - before
    return filled, gaps_s


def velocities_over_floor(times_s: Floats, places: Floats) -> Floats:
    """From the noisy places (n, 2) of something's middle."""
    return smooth(times_s, places, _CENTRE_SIGMA_M, _CENTRE_ACCELERATION_M2_S3)[1]
