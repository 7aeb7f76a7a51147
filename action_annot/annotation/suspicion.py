"""The moments of a repaired track at which it is likeliest to be wrong."""

from collections.abc import Iterator

import numpy as np

from action_annot.annotation.history import History
from action_annot.model.arrays import NS_PER_S, Ints
from action_annot.model.frames import Rig
from action_annot.model.interval import Repair
from action_annot.model.series import runs
from action_annot.model.snapshot import PERSON
from action_annot.perception.evidence import SURE

UNSURE_CLASS = "little evidence that this is"

_END_IN_VIEW, _END_AT_EDGE, _UNSEEN, _WEAK_SKELETON = 0.7, 0.45, 0.4, 0.35
_LASTING_S = 0.4
_WEAK_CONFIDENCE = 0.5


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
                _END_IN_VIEW if is_in_view else _END_AT_EDGE,
            )
    is_weak = (
        ~track.filled & (track.confidence.mean(axis=1) < _WEAK_CONFIDENCE) & np.isfinite(track.joints).any()
    )
    for mask, reason, doubt in (
        (track.filled, f"the place of {what} is a guess", _UNSEEN),
        (is_weak, "the skeleton is unsure", _WEAK_SKELETON),
    ):
        for first, last in runs(mask):
            if track.stamps_ns[last] - track.stamps_ns[first] >= _LASTING_S * NS_PER_S:
                yield (first + last) // 2, reason, doubt
    for index in np.flatnonzero(np.diff(np.searchsorted(stamps_ns, track.stamps_ns)) > 1).tolist():
        yield index, f"{what} is lost for a while", _END_AT_EDGE
