"""Whether a person moves at all."""

import numpy as np

from action_annot.actions.motion_features import FOREARMS, MOVES, RATE_HZ
from action_annot.model.arrays import Floats, Mask
from action_annot.model.series import running_mean, runs

_JITTER_FRAMES = RATE_HZ // 3
_MIN_SPEED_M_S = 0.22
_MIN_WORKING_SPEED_M_S = 0.08
_HANGING_RISE = -0.5
_MAX_PAUSE_FRAMES = RATE_HZ


def is_moving(features: Floats) -> Mask:
    """(frames,), by the fastest joint in the second around each. With a forearm raised, less is enough:
    fine work is no faster than the sway of someone who stands."""
    velocities = running_mean(np.nan_to_num(features[:, MOVES]), _JITTER_FRAMES // 2)
    squares = running_mean((velocities**2).sum(axis=-1), RATE_HZ // 2).max(axis=1)
    is_working = (features[:, FOREARMS, 2] > _HANGING_RISE).any(axis=1)
    return squares >= np.where(is_working, _MIN_WORKING_SPEED_M_S, _MIN_SPEED_M_S) ** 2


def moving_parts(features: Floats) -> list[slice]:
    """The runs of frames with movement, which short pauses do not break."""
    return [slice(first, last + 1) for first, last in runs(is_moving(features), _MAX_PAUSE_FRAMES - 1)]
