"""Kernelized Temporal Cut: dividing a stream where the distribution of its frames changes."""

from collections import deque
from dataclasses import dataclass
from itertools import pairwise
from math import inf

import numpy as np

from action_annot.actions.motion_embedding import BLOCK_S, SIZE, Embedder
from action_annot.actions.motion_features import people_features
from action_annot.model.arrays import Floats
from action_annot.model.clip import Clip
from action_annot.model.settings import MotionSettings

LIVE_LAG_S = 10.0

_CANDIDATES = 96
_TRIAL_BLOCKS = 48
_CHUNK_FRAMES = 300
_SAME_CUT_S = 1.0
_RECENT_BLOCKS = 4


@dataclass(frozen=True, eq=False)
class Segment:
    """`signature` (SIZE,) is the sum of its points in the kernel's space."""

    start_s: float
    end_s: float
    signature: Floats


@dataclass(eq=False)
class _Cut:
    """`total` sums the points before it."""

    time_s: float
    total: Floats
    previous: "_Cut | None"

    def chain(self) -> list["_Cut"]:
        cuts = [self]
        while cuts[-1].previous:
            cuts.append(cuts[-1].previous)
        return cuts[::-1]


class TemporalCut:
    """Finds the division whose segments have the longest sums in the kernel's space, less a price for each.

    Points add up to the longest sum where they are alike, so a cut gains by the maximum mean discrepancy
    between its sides. Only the best few candidates for the latest cut are kept, so each step costs the same.
    A cut becomes final once it is `lag_s` old. `recent` holds the last few points.
    """

    def __init__(self, settings: MotionSettings, lag_s: float = inf) -> None:
        self._settings, self._lag_s = settings, lag_s
        self._embedder = Embedder()
        self._cuts: dict[int, _Cut] = {}
        self._best: _Cut | None = None
        self._best_value = self._end_s = 0.0
        self._total = np.zeros(SIZE)
        self.recent: deque[Floats] = deque(maxlen=_RECENT_BLOCKS)
        # For each candidate: the total and the best value up to it, then its segment's size and squared sum.
        self._totals, self._values = np.zeros((_CANDIDATES, SIZE)), np.full(_CANDIDATES, -inf)
        self._blocks, self._squares = np.full(_CANDIDATES, _TRIAL_BLOCKS), np.zeros(_CANDIDATES)
        self._scores = self._values.copy()

    def push(self, features: Floats, *, last: bool = False) -> list[Segment]:
        """Takes the next frames, and gives the segments that became final: after the `last`, all."""
        final = []
        for first in range(0, len(features), _CHUNK_FRAMES):
            beyond = first + _CHUNK_FRAMES
            blocks = self._embedder.push(features[first:beyond], last=last and beyond >= len(features))
            for time_s, point in zip(*blocks, strict=True):
                self._step(float(time_s), point)
                if self._lag_s < inf:
                    final += self._settle()
        return final + _between(_Cut(self._end_s, self._total, self._best).chain()) if last else final

    @property
    def current(self) -> Segment | None:
        """The motion that is under way, by what is known so far."""
        cut = self._cuts.get(int(self._scores.argmax()))
        return Segment(cut.time_s, self._end_s, self._total - cut.total) if cut else None

    def _step(self, time_s: float, point: Floats) -> None:
        slot = int(np.where(self._blocks < _TRIAL_BLOCKS, inf, self._scores).argmin())
        self._cuts[slot] = _Cut(time_s, self._total, self._best)
        self._totals[slot], self._values[slot] = self._total, self._best_value
        self._blocks[slot] = self._squares[slot] = 0
        self._squares += 2 * (self._total @ point - self._totals @ point) + point @ point
        self._blocks += 1
        self._total, self._end_s = self._total + point, time_s + BLOCK_S
        self.recent.append(point)
        shortness = self._settings.short_motion_s / (self._blocks * BLOCK_S)
        gains = self._values + 2 * BLOCK_S * np.sqrt(np.abs(self._squares))
        ended = gains - self._settings.cut_penalty * (1 + shortness**2)
        self._best, self._best_value = self._cuts[int(ended.argmax())], ended.max()
        # A segment that goes on may yet become long enough.
        self._scores = gains - self._settings.cut_penalty * (1 + np.minimum(shortness, 1) ** 2)

    def _settle(self) -> list[Segment]:
        chain = self._cuts[int(self._scores.argmax())].chain()
        if len(chain) < 2 or self._end_s - chain[1].time_s < self._lag_s:
            return []
        final = chain[1]
        for slot, cut in self._cuts.items():
            if later := [one for one in cut.chain() if one.time_s > final.time_s + _SAME_CUT_S]:
                later[0].previous = final
            elif cut is not final:
                self._values[slot] = self._scores[slot] = -inf
        if self._best and self._best.time_s <= final.time_s + _SAME_CUT_S:
            self._best = final
        final.previous = None
        return _between(chain[:2])


def _between(cuts: list[_Cut]) -> list[Segment]:
    return [Segment(start.time_s, end.time_s, end.total - start.total) for start, end in pairwise(cuts)]


def divide(features: Floats, settings: MotionSettings, lag_s: float = inf) -> list[Segment]:
    """The motions of one person. Given long enough, any slight change pays for a cut, so neighbours that
    are repeats of one motion are joined again."""
    segments: list[Segment] = []
    for segment in TemporalCut(settings, lag_s).push(features, last=True):
        if segments and similarity(segments[-1].signature, segment.signature) >= settings.repeat_similarity:
            earlier = segments.pop()
            segment = Segment(earlier.start_s, segment.end_s, earlier.signature + segment.signature)
        segments.append(segment)
    return segments


def similarity(signatures: Floats, other: Floats) -> Floats:
    """The cosine between each of the signatures (..., SIZE) and another, kept below 1."""
    cosines = signatures @ other / np.linalg.norm(signatures, axis=-1) / np.linalg.norm(other)
    return np.minimum(cosines, 1 - 1e-9)


def find_cuts(clip: Clip, settings: MotionSettings, lag_s: float = inf) -> list[float]:
    """The times at which anyone in the clip changes to another motion."""
    times = sorted(
        segment.start_s
        for features in people_features(clip).values()
        for segment in divide(features, settings, lag_s)[1:]
    )
    cuts: list[float] = []
    for time_s in times:
        if not cuts or time_s - cuts[-1] >= min(_SAME_CUT_S, settings.short_motion_s):
            cuts.append(round(time_s, 2))
    return cuts
