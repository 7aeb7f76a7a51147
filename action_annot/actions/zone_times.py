"""When people will reach zones."""

from collections.abc import Mapping

import numpy as np

from action_annot.actions.floor_area import FloorArea
from action_annot.actions.forecaster import HORIZONS_S, PATH_TIMES_S, Futures
from action_annot.model.arrays import Floats

_LATER_S = np.linspace(HORIZONS_S[-1], PATH_TIMES_S[-1], 21)[1:]
_TIMES_S = np.concatenate([HORIZONS_S, _LATER_S])
_ALONG_PATH = np.array([np.interp(_LATER_S, PATH_TIMES_S, unit) for unit in np.eye(len(PATH_TIMES_S))]).T
_HASTE = 0.2 * np.minimum(_TIMES_S, 1)[:, None, None]
"""A forecast hedges between going on and turning off, so it is slower than anyone who does go on."""


def zone_times_s(areas: Mapping[str, FloorArea], futures: Futures) -> dict[str, Floats]:
    """For each zone, the time (n,) until a joint is over it, or infinity.

    The last pose goes on along the path.
    """
    if not areas:
        return {}
    later = _ALONG_PATH @ futures.paths
    moved = later - futures.paths[:, len(HORIZONS_S) - 1, None]
    near = futures.joints[..., :2]
    points = np.concatenate([near, near[:, -1:] + moved[:, :, None]], axis=1)
    paths = np.concatenate([futures.paths[:, : len(HORIZONS_S)], later], axis=1)
    points += _HASTE * (paths - paths[:, :1])[:, :, None]
    entered = {name: area.holds(points).any(axis=2) for name, area in areas.items()}
    return {name: np.where(inside, _TIMES_S, np.inf).min(axis=1) for name, inside in entered.items()}
