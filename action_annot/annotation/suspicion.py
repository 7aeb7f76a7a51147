"""The moments of a repaired track at which it is likeliest to be wrong."""

from collections.abc import Iterator

import numpy as np

from action_annot.annotation.history import History
from action_annot.model.arrays import NS_PER_S, Floats, Ints
from action_annot.model.frames import Rig
from action_annot.model.interval import Repair
from action_annot.model.series import running_mean, runs
from action_annot.model.snapshot import PERSON
from action_annot.perception.evidence import SURE

UNSURE_CLASS = "little evidence that this is"

_DOUBT_OF_END_IN_VIEW, _DOUBT_OF_END, _DOUBT_OF_GUESS = 0.7, 0.45, 0.4
_LASTING_S = 0.4
_MIN_UNSURE, _DOUBT_PER_UNSURE = 0.25, 0.5
_MIN_JUMP_M, _DOUBT_PER_JUMP_M = 0.35, 0.35


def doubts_about(track: History, rig: Rig, stamps_ns: Ints) -> list[Repair]:
    """`stamps_ns` are those of the whole recording."""
    found = _doubts(track, rig, stamps_ns)
    return [Repair(int(track.stamps_ns[i]), track.id, "kept", why, float(doubt)) for i, why, doubt in found]


def _doubts(track: History, rig: Rig, stamps_ns: Ints) -> Iterator[tuple[int, str, float]]:
    what = "a person" if track.label == PERSON else "an object"
    if (doubt := 1 - abs(track.evidence.sum()) / SURE) > 0:
        yield 0, f"{UNSURE_CLASS} {what}", doubt
    for index, verb in ((0, "appears"), (-1, "vanishes")):
        if track.stamps_ns[index] != stamps_ns[index]:
            is_in_view = rig.has_in_view(track.centers[index])
            yield (
                index,
                f"{what} {verb}{' in plain view' * is_in_view}",
                _DOUBT_OF_END_IN_VIEW if is_in_view else _DOUBT_OF_END,
            )
    for first, last in runs(track.filled):
        if track.stamps_ns[last] - track.stamps_ns[first] >= _LASTING_S * NS_PER_S:
            yield (first + last) // 2, f"the place of {what} is a guess", _DOUBT_OF_GUESS
    if np.isfinite(track.joints).any():
        unsure = 1 - running_mean(np.where(track.filled, np.nan, track.confidence.mean(axis=1)), 2)
        for index in _peaks(unsure, _MIN_UNSURE):
            yield index, "the skeleton is unsure", _DOUBT_PER_UNSURE * unsure[index]
    if track.label != PERSON and len(track.stamps_ns) > 2:
        is_dense = track.stamps_ns[2:] - track.stamps_ns[:-2] < _LASTING_S * NS_PER_S
        jumps_m = np.linalg.norm(np.diff(track.centers, 2, axis=0), axis=1) * is_dense
        for index in _peaks(jumps_m, _MIN_JUMP_M):
            yield (
                index + 1,
                "the box of an object jumps",
                min(_DOUBT_PER_JUMP_M * jumps_m[index], _DOUBT_OF_GUESS),
            )
    for index in np.flatnonzero(np.diff(np.searchsorted(stamps_ns, track.stamps_ns)) > 1).tolist():
        yield index, f"{what} is lost for a while", _DOUBT_OF_END


def _peaks(values: Floats, least: float) -> list[int]:
    """The highest of each run above a limit."""
    return [first + int(values[first : last + 1].argmax()) for first, last in runs(values > least)]
