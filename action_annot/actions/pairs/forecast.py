"""From one person's motion alone: where and when their hand will meet a partner's.

The prototype of a reach is a minimum-jerk move to a place at chest height. Each guess at its bearing, its
length and how much of it is done is a linear Gaussian model of the hand's last half second, so all guesses
are weighed exactly, against a hand that rests or goes anywhere else.
"""

from functools import cache

import numpy as np

from action_annot.actions.trail import HANDS, RATE_HZ, Trail
from action_annot.model.arrays import Floats
from action_annot.model.pair_event import ContactForecast
from action_annot.model.skeleton import SHOULDERS, Joint

LOOKS_BACK_S = 0.5

_SAMPLES, _PATH_POINTS = 8, 8
# Places are those of a left hand: ahead and left of the pelvis, and above the neck.
_MIRROR = np.array([[1, 1, 1], [1, -1, 1]])
_START_M = np.array([0.15, 0.2, -0.4])
_REACH_M, _GOAL_Z_M, _HALF_GAP_M = 0.45, -0.22, 0.12
_BEARINGS, _BEARING_ODDS = np.radians([-20, 20, 55]), np.array([0.15, 0.6, 0.25])
_START_SIGMA_M, _GOAL_SIGMA_M, _ANYWHERE_SIGMA_M = 0.2, 0.1, 0.3
_JITTER_M, _WOBBLE_M, _WOBBLE_S = 0.006, 0.012, 0.15
_LENGTHS_S, _DONE = (grid.ravel() for grid in np.meshgrid([0.6, 0.8, 1.1], np.linspace(0.15, 0.95, 9)))
_DONE_AT_CONTACT = 0.9
_MIN_ADVANCE_M, _ALIKE_M = 0.06, 0.18
_UNSURE = 0.1
_OTHER_MOTION_ODDS, _REST_ODDS = 5, 10
_WALKING_M_S = 0.6
# People slow down as they meet.
_ONWARD_SHARE = 0.7


def forecast_contact(trail: Trail, partner: Floats | None = None) -> ContactForecast | None:
    """From the end of a trail. None unless the trunk and a hand are known, or for who walks alone.

    `partner` (3,) is where the other stands, if that is known. Their motion is never used.
    """
    points = trail.points[-_SAMPLES:]
    if len(points) < _SAMPLES:
        return None
    origins = np.column_stack([points[:, Joint.PELVIS, :2], points[:, Joint.NECK, 2]])
    velocity = (origins[-1] - origins[-4]) * (1, 1, 0) * RATE_HZ / 3
    if partner is None and np.linalg.norm(velocity) > _WALKING_M_S:
        return None
    across = np.subtract(*points[-3:, SHOULDERS, :2].mean(axis=0))
    y, x = across * (-1, 1) / max(np.hypot(*across), 1e-6)
    axes = np.array([[x, y, 0], [-y, x, 0], [0, 0, 1]])
    paths = (points[:, HANDS] - origins[:, None]) @ axes.T * _MIRROR
    if not (known := np.isfinite(paths).all(axis=(0, 2))).any():
        return None
    if partner is None:
        bearings, odds = np.array([_BEARINGS, _BEARINGS]), _BEARING_ODDS
    else:
        ahead, left, _ = axes @ (partner - origins[-1])
        bearings, odds = np.arctan2(left, ahead) * _MIRROR[:, 1:2], np.ones(1)
    chances, goals, fits = _weigh(paths[:, known].transpose(1, 0, 2), bearings[known], odds)

    # Two hands that mirror each other hold one thing between them.
    unlike = paths[:, 0, ::2] - paths[:, 1, ::2]
    is_alike = np.hypot(*unlike.mean(axis=0)) + 4 * np.hypot(*unlike.std(axis=0)) < _ALIKE_M
    odds = np.ones_like(chances) if is_alike else chances + _UNSURE
    shares = odds / odds.sum()
    goal, fit = shares @ (goals * _MIRROR[known]) @ axes, shares @ fits
    ahead_s = float(fit @ (_LENGTHS_S * np.maximum(_DONE_AT_CONTACT - _DONE, 0)))
    outward = goal * (1, 1, 0) / max(np.hypot(*goal[:2]), 1e-6)
    place = origins[-1] + _ONWARD_SHARE * ahead_s * velocity + goal + _HALF_GAP_M * outward

    # The partner makes the same reach from the other side, in step.
    to_go = 1 - _minimum_jerk(np.linspace(fit @ _DONE, 1, _PATH_POINTS))
    whole = (_REACH_M - _START_M[0]) * outward + (0, 0, _START_M[2] - _GOAL_Z_M)
    partner_path = place + _HALF_GAP_M * outward + np.outer(to_go, whole)
    contact_ns = trail.stamp_ns(len(trail) - 1 + ahead_s * RATE_HZ)
    return ContactForecast(trail.id, float(chances.max()), contact_ns, place, partner_path)


def _weigh(paths: Floats, bearings: Floats, odds: Floats) -> tuple[Floats, Floats, Floats]:
    """For paths (hands, samples, 3) and bearings (hands, k): the chance that each hand reaches out, its goal
    (3,) if it does, and the weight of each guess at length and progress."""
    aims = np.stack([np.cos(bearings), np.sin(bearings), 0 * bearings], axis=2) * _REACH_M + (0, 0, _GOAL_Z_M)
    evidence, ends = _fit(paths, aims, _GOAL_SIGMA_M)
    reaches = np.hypot(ends[..., 0], ends[..., 1])
    evidence = evidence * odds[:, None] * (reaches[..., 1] - reaches[..., 0] > _MIN_ADVANCE_M) + 1e-300
    nowhere = np.broadcast_to(_START_M, (len(paths), 1, 3))
    other = _OTHER_MOTION_ODDS * _fit(paths, nowhere, _ANYWHERE_SIGMA_M)[0].sum(axis=(1, 2))
    other += _REST_ODDS * len(_DONE) * _fit(paths, nowhere, 0)[0][:, 0, 0] + 1e-290
    totals = evidence.sum(axis=(1, 2))
    weights = evidence / totals[:, None, None]
    goals = (weights[..., None] * ends[..., 1, :]).sum(axis=(1, 2))
    chances = totals / (totals + other)
    # A hand that has hardly begun says little of its goal.
    trust = (chances / (chances + _UNSURE))[:, None]
    return chances, trust * goals + (1 - trust) * (odds @ aims), weights.sum(axis=1)


def _fit(paths: Floats, aims: Floats, goal_sigma_m: float) -> tuple[Floats, Floats]:
    """For each hand, aim and guess: the likelihood, and the expected start and goal (2, 3)."""
    way, whitening, scales, gains = _guesses(goal_sigma_m)
    priors = np.stack([np.broadcast_to(_START_M, aims.shape), aims], axis=2)[:, :, None]
    residuals = paths[:, None, None] - way @ priors
    return scales * np.exp(-0.5 * ((whitening @ residuals) ** 2).sum(axis=(3, 4))), priors + gains @ residuals


@cache
def _guesses(goal_sigma_m: float) -> tuple[Floats, Floats, Floats, Floats]:
    """A sigma of 0 gives the one guess that the hand rests."""
    times_s = np.arange(1 - _SAMPLES, 1) / RATE_HZ
    done = _DONE[:, None] + times_s / _LENGTHS_S[:, None] if goal_sigma_m else np.zeros((1, _SAMPLES))
    way = np.stack([1 - _minimum_jerk(done), _minimum_jerk(done)], axis=2)
    cross = (way * np.square([_START_SIGMA_M, goal_sigma_m])).transpose(0, 2, 1)
    wobble = _WOBBLE_M**2 * np.exp(-0.5 * (np.subtract.outer(times_s, times_s) / _WOBBLE_S) ** 2)
    covariance = way @ cross + wobble + _JITTER_M**2 * np.eye(_SAMPLES)
    whitening = np.linalg.inv(np.linalg.cholesky(covariance))
    return way, whitening, np.linalg.det(whitening) ** 3, cross @ np.linalg.inv(covariance)


def _minimum_jerk(shares: Floats) -> Floats:
    shares = np.clip(shares, 0, 1)
    return shares**3 * (10 - 15 * shares + 6 * shares**2)
