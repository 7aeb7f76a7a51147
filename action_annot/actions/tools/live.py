"""The causal stage for tool tasks."""

from collections import deque

import numpy as np

from action_annot.actions.tools.features import WINDOW
from action_annot.actions.tools.fingerprint import ARMS, Fingerprints
from action_annot.actions.tools.strokes import next_stroke
from action_annot.actions.tools.tasks import MAX_SPACING_S, TASKS, Planes, may_work, task_chances
from action_annot.actions.trail import RATE_HZ, RecentTrails, Trail
from action_annot.model.arrays import NS_PER_S, Floats
from action_annot.model.labels import TOOL, WRITING, Label
from action_annot.model.settings import ToolSettings
from action_annot.model.snapshot import Snapshot
from action_annot.model.stroke import Stroke

_EVERY_NS = 0.45 * NS_PER_S
_VOTES = 3


class ToolRecogniser:
    """After each step, `strokes` holds the next stroke of each person whose task is periodic."""

    def __init__(self, settings: ToolSettings, planes: Planes = tuple) -> None:
        self._settings, self._planes = settings, planes
        self._recent = RecentTrails(WINDOW / RATE_HZ + MAX_SPACING_S)
        self._votes: dict[int, deque[Floats]] = {}
        self._labels: dict[int, list[Label]] = {}
        self._looked_ns = 0
        self.strokes: dict[int, Stroke] = {}

    def step(self, snapshot: Snapshot) -> dict[int, list[Label]]:
        people, now_ns = self._recent.add(snapshot), snapshot.stamp_ns
        if not 0 <= now_ns - self._looked_ns < _EVERY_NS:
            self._looked_ns, self._labels, self.strokes = now_ns, {}, {}
            self._votes = {p: self._votes.get(p) or deque(maxlen=_VOTES) for p in people}
            names = {entity.id: entity.label for entity in snapshot.entities}
            for trail in map(self._recent.trail, people):
                self._look(trail, names.get(int(trail.held[-1])), now_ns)
        self.strokes = {p: stroke.after(now_ns) for p, stroke in self.strokes.items() if p in people}
        return {person: list(labels) for person, labels in self._labels.items() if person in people}

    def _look(self, trail: Trail, tool: str | None, now_ns: int) -> None:
        arms, votes = trail.points[-WINDOW:, ARMS].swapaxes(0, 1), self._votes[trail.id]
        votes.append(np.zeros((2, len(TASKS))))
        if (
            len(trail) < WINDOW
            or trail.spacing_s.mean() > MAX_SPACING_S
            or not (busy := may_work(arms)).any()
        ):
            return
        planes = self._planes()
        votes[-1][busy] = task_chances(arms[busy], [tool] * busy.sum(), planes, self._settings)
        chances = np.sum(votes, axis=0)[:, 1:] * busy[:, None] / _VOTES
        side, task = divmod(int(chances.argmax()), chances.shape[1])
        if (confidence := float(chances.max())) < self._settings.min_confidence:
            return
        prints = Fingerprints(arms[side, None], planes, self._settings.plane_range_m)
        details = prints.details(0) if TASKS[1 + task] == "write" else ()
        self._labels[trail.id] = [
            Label(TOOL, TASKS[1 + task], confidence),
            *(Label(WRITING, detail, confidence) for detail in details),
        ]
        if stroke := next_stroke(prints, 0, now_ns):
            self.strokes[trail.id] = stroke
