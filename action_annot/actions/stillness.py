"""Whether a person moves at all."""

import numpy as np

from action_annot.actions.motion_features import FOREARMS, MOVES, RATE_HZ
from action_annot.model.arrays import Floats, Mask

_JITTER_FRAMES = RATE_HZ // 3
_MIN_SPEED_M_S = 0.22
_MIN_WORKING_SPEED_M_S = 0.08
_HANGING_RISE = -0.5
_MAX_PAUSE_FRAMES = RATE_HZ


def is_moving(features: Floats) -> Mask:
    """(frames,), by the fastest joint in the second around each. With a forearm raised, less is enough:
    fine work is no faster than the sway of someone who stands."""
    velocities = _running_mean(np.nan_to_num(features[:, MOVES]), _JITTER_FRAMES)
    squares = _running_mean((velocities**2).sum(axis=-1), RATE_HZ).max(axis=1)
    is_working = (features[:, FOREARMS, 2] > _HANGING_RISE).any(axis=1)
    return squares >= np.where(is_working, _MIN_WORKING_SPEED_M_S, _MIN_SPEED_M_S) ** 2


def moving_parts(features: Floats) -> list[slice]:
    """The runs of frames with movement, which short pauses do not break."""
    frames = np.flatnonzero(is_moving(features))
    runs = np.split(frames, np.flatnonzero(np.diff(frames) > _MAX_PAUSE_FRAMES) + 1)
    return [slice(int(run[0]), int(run[-1]) + 1) for run in runs if len(run)]


def _running_mean(values: Floats, width: int) -> Floats:
    sums = np.concatenate([np.zeros_like(values[:1]), values.cumsum(axis=0)])
    frames = np.arange(len(values))
    first, beyond = np.maximum(frames - width // 2, 0), np.minimum(frames + width // 2 + 1, len(values))
    return ((sums[beyond] - sums[first]).T / (beyond - first)).T
