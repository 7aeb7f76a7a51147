"""One stretch of a tool task, with its fingerprint."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil

import numpy as np

from action_annot.actions.tools.description import Description, describe
from action_annot.actions.tools.features import WINDOW
from action_annot.actions.tools.fingerprint import ARMS, Fingerprints
from action_annot.actions.tools.strokes import next_stroke
from action_annot.actions.trail import RATE_HZ, Trail
from action_annot.model.labels import WRITING, Stretch
from action_annot.model.series import runs
from action_annot.model.stroke import Stroke
from action_annot.model.work_plane import WorkPlane

_LINES = 8 * RATE_HZ
"""The most samples of writing that are given one direction."""


@dataclass(frozen=True, eq=False)
class ToolUse:
    """`side` 0 is the left. `core` is the stretch without the reaching in and out."""

    stretch: Stretch
    side: int
    core: Trail
    planes: Sequence[WorkPlane]
    plane_range_m: float

    @cached_property
    def prints(self) -> Fingerprints:
        """A batch of one."""
        return Fingerprints(self.core.points[None, :, ARMS[self.side]], self.planes, self.plane_range_m)

    @cached_property
    def _parts(self) -> Fingerprints:
        """Of windows a second apart. The last ends with the core."""
        length = min(WINDOW, len(self.core))
        starts = np.arange(len(self.core) - length, -1, -RATE_HZ)[::-1]
        return Fingerprints(
            self.prints.arms[0, starts[:, None] + np.arange(length)], self.planes, self.plane_range_m
        )

    @property
    def hand(self) -> str:
        return ("left", "right")[self.side]

    @property
    def details(self) -> tuple[str, ...]:
        return self.prints.details(0) if self.stretch.name == "write" else ()

    @property
    def stretches(self) -> list[Stretch]:
        """With those that say where and how writing is done, which may change within it."""
        if not self.details:
            return [self.stretch]
        arms = np.array_split(self.prints.arms, ceil(len(self.core) / _LINES), axis=1)
        details = [Fingerprints(arm, self.planes, self.plane_range_m).details(0) for arm in arms]
        ends_s = np.linspace(self.stretch.start_s, self.stretch.end_s, len(arms) + 1).tolist()
        return [self.stretch] + [
            replace(self.stretch, kind=WRITING, name=name, start_s=ends_s[first], end_s=ends_s[last + 1])
            for name in dict.fromkeys(name for names in details for name in names)
            for first, last in runs(np.array([name in names for names in details]))
        ]

    @property
    def description(self) -> Description:
        return describe(self.prints, self._parts)

    @property
    def next_stroke(self) -> Stroke | None:
        """The one that would follow the core."""
        return next_stroke(self._parts, -1, self.core.stamp_ns(len(self.core) - 1))

    @property
    def caption(self) -> str:
        one = self.stretch
        who = f"{one.start_s:.1f}-{one.end_s:.1f} s, person {one.person}, {self.hand} hand"
        return f"{who}: {' '.join([one.name, *self.details])}; {self.description}"
