"""Finding the middle of a hand in a closeup: along the forearm to the wrist, then towards the palm's blob.

Neither the arm's end nor the blob's own middle would do, since both move with the tool and with the grip.
"""

from collections import deque
from math import dist

import numpy as np

from action_annot.model.arrays import NS_PER_S, Floats
from action_annot.model.skeleton import ELBOWS, HAND_PER_FOREARM, SHOULDERS, WRISTS
from action_annot.model.vectors import cross, unit
from action_annot.perception.arm_fit import ELBOW, WRIST, fit_arm, sideways
from action_annot.perception.closeup import Closeup, Patch
from action_annot.perception.shape import Shape

_WINDOW_M, _SPACING_M, _OFF_BODY_M = 0.12, 0.005, 0.01
_PALM_MIDDLE_M, _PALM_HALF_LENGTH_M, _HALF_THICKNESS_M = 0.068, 0.036, 0.015
_BEND_COSINES = 0.3, 0.6
"""Of a point's angle to the forearm: it begins to count at the first, and counts fully from the second."""
_MIN_PALM_M2 = 0.0002
_BEND_SHARE = 0.68
"""Of the blob's swing about the wrist. The rest is taken to come from fingers, the tool and the view."""
_STRAIGHT_WRIST_S, _BEND_MEMORY_S, _MAX_STEP_S = 2.0, 30.0, 0.2
_SURE_HINGE_SINE = 0.5

_SLICE_M = 0.01
_SLICE_STARTS_M = np.arange(-0.09, _WINDOW_M, _SLICE_M)
_AROUND_FOREARM_M, _FLARE_M, _FLARE_PAST_WRIST_M = 0.06, 0.012, 0.02
_MIN_FOREARM_M, _MAX_FOREARM_M = 0.165, 0.33
_KEPT_LENGTHS = 900
_USUAL_RANKS = 0.2, 0.55
"""Below the median, since a hand that is seen edge-on shows no flare before its tool's."""


class HandFinder:
    """For one arm, whose forearm's length and wrist's usual bend it learns. `side` 0 is the left."""

    def __init__(self, side: int) -> None:
        self._joints = [SHOULDERS[side], ELBOWS[side], WRISTS[side]]
        self._lengths_m: deque[float] = deque(maxlen=_KEPT_LENGTHS)
        self._usual_bend: Floats = np.zeros(2)
        self._watched_s, self._stamp_ns = _STRAIGHT_WRIST_S, 0

    def find(self, closeup: Closeup, joints: Floats, stamp_ns: int) -> Floats | None:
        """The hand's middle (3,), for a skeleton (15, 3) that has this arm roughly right."""
        guess, others = joints[self._joints].astype(float), joints.astype(float)
        others[self._joints[1:]] = np.nan
        rest, guessed_m = Shape.of_body(others), dist(guess[ELBOW], guess[WRIST])
        forearm_m = self._usual_length_m() if self._lengths_m else guessed_m
        if (arm := fit_arm(closeup, guess, forearm_m, rest)) is None:
            return None
        wrist, sight = arm[WRIST], unit(arm[WRIST] - closeup.camera.position)
        upper, forearm = unit(np.diff(arm[: WRIST + 1], axis=0))
        patch = closeup.patch(wrist, _WINDOW_M, _SPACING_M)
        length_m = forearm_m + _wrist_ahead_m(patch.points - wrist, forearm, sight)
        # In a wide sleeve the flare seldom shows, and a few false ones must not decide.
        self._lengths_m.append(length_m if _MIN_FOREARM_M < length_m < _MAX_FOREARM_M else guessed_m)
        direction = forearm
        if (palm := _palm(patch, wrist, forearm, rest)) is not None:
            # A sensor sees the near side alone.
            palm = unit(palm + _HALF_THICKNESS_M * sight)
            usual = self._learn_bend(palm, upper, forearm, stamp_ns)
            direction = unit(forearm + _BEND_SHARE * (palm - forearm - usual))
        return wrist + HAND_PER_FOREARM * forearm_m * direction

    def _usual_length_m(self) -> float:
        first, last = (int(rank * len(self._lengths_m)) for rank in _USUAL_RANKS)
        return float(np.sort(self._lengths_m)[first : last + 1].mean())

    def _learn_bend(self, palm: Floats, upper: Floats, forearm: Floats, stamp_ns: int) -> Floats:
        """Gives how far (3,) the palm's direction usually is off the forearm's, as a thumb makes it.

        That is kept in axes that turn with the arm. A straight arm does not show them, so there it fades.
        """
        hinge = cross(upper, forearm)
        hinge /= max(float(np.linalg.norm(hinge)), _SURE_HINGE_SINE)
        axes = np.array([hinge, cross(forearm, hinge)])
        step_s, self._stamp_ns = min(abs(stamp_ns - self._stamp_ns) / NS_PER_S, _MAX_STEP_S), stamp_ns
        self._watched_s = min(self._watched_s + step_s, _BEND_MEMORY_S)
        self._usual_bend += (axes @ palm - self._usual_bend) * step_s / self._watched_s
        return self._usual_bend @ axes


def _palm(patch: Patch, wrist: Floats, forearm: Floats, rest: Shape) -> Floats | None:
    """From the wrist (3,) to the middle of what lies ahead of it, nearer than fingers and tools mostly do."""
    offsets = patch.points - wrist
    distances_m = np.sqrt(np.einsum("ij,ij->i", offsets, offsets)) + 1e-9
    weights = np.maximum(1 - np.square((distances_m - _PALM_MIDDLE_M) / _PALM_HALF_LENGTH_M), 0)
    weights *= np.interp(offsets @ forearm / distances_m, _BEND_COSINES, (0, 1))
    weights[weights > 0] *= rest.gaps(patch.points[weights > 0])[0] > _OFF_BODY_M
    return weights @ offsets / weights.sum() if weights.sum() * patch.area_m2 > _MIN_PALM_M2 else None


def _wrist_ahead_m(offsets: Floats, forearm: Floats, sight: Floats) -> float:
    """Of the origin of some points (n, 3), or NaN. A forearm narrows until the hand flares out."""
    along_m, count = offsets @ forearm, len(_SLICE_STARTS_M)
    slices = np.floor((along_m - _SLICE_STARTS_M[0]) / _SLICE_M).astype(int)
    is_around = np.einsum("ij,ij->i", offsets, offsets) - along_m**2 < _AROUND_FOREARM_M**2
    kept = is_around & (slices >= 0) & (slices < count)
    across_m = offsets[kept] @ sideways(forearm, sight)
    lefts_m, rights_m = np.full((2, count), np.nan)
    np.fmin.at(lefts_m, slices[kept], across_m)
    np.fmax.at(rights_m, slices[kept], across_m)
    # The median of each three ignores a stray pixel, or an empty slice.
    widths_m = rights_m - lefts_m
    widths_m = np.sort([widths_m[:-2], widths_m[1:-1], widths_m[2:]], axis=0)[1]
    flares = np.flatnonzero(widths_m > np.fmin.accumulate(widths_m) + _FLARE_M)
    return float(_SLICE_STARTS_M[1 + flares[0]]) - _FLARE_PAST_WRIST_M if len(flares) else np.nan
