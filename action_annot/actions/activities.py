"""Following people through the cell file's activities. One causal stage serves live and offline."""

from collections import deque
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from action_annot.actions.situations import ITEM_ACTIONS, Situation, Situations
from action_annot.model.activities import Activity, leaves, unknown_names
from action_annot.model.arrays import NS_PER_S, Floats
from action_annot.model.errors import CellFileError
from action_annot.model.progress import FinishedActivity, Progress, Span
from action_annot.model.section import NO_LINES, Lines
from action_annot.model.snapshot import Snapshot
from action_annot.model.zone import Zone

_FLICKER_NS = NS_PER_S // 2
_MAX_PERIOD_NS = 2 * NS_PER_S
"""One frame set stands for the time since the one before, unless that was an outage."""
_RUNS_REMEMBERED = 9
_OVERDUE_SHARE = 0.1
_ABSENT = Situation(None, ())


class _Plan:
    """An activity's plain steps, and how long they have taken."""

    def __init__(self, activities: Mapping[str, Activity], name: str) -> None:
        self.name, self.max_gap_ns = name, activities[name].max_gap_s * NS_PER_S
        self.titles, self.steps = zip(*leaves(activities, name), strict=True)
        conditions = [(step.posture, step.action, step.item, step.zone) for step in self.steps]
        self.repeats = [index > 0 and own == conditions[index - 1] for index, own in enumerate(conditions)]
        self._usual_s: Floats = np.array([step.usual_s for step in self.steps])
        self._runs_s: deque[Floats] = deque(maxlen=_RUNS_REMEMBERED)

    def learn(self, spans: Sequence[Span]) -> None:
        self._runs_s.append(np.diff([*(span.start_ns for span in spans), spans[-1].end_ns]) / NS_PER_S)
        self._usual_s = np.median(self._runs_s, axis=0)

    def progress(self, spans: Sequence[Span], stamp_ns: int) -> Progress:
        reached, elapsed_s = len(spans), (stamp_ns - spans[-1].start_ns) / NS_PER_S
        own_s = self._usual_s[reached - 1]
        left_s = float(max(own_s - elapsed_s, _OVERDUE_SHARE * own_s) + self._usual_s[reached:].sum())
        next_step = self.titles[reached] if reached < len(self.titles) else None
        return Progress(self.name, spans[-1].name, reached, len(self.titles), next_step, left_s)


class _Attempt:
    """`spans` are the steps reached. `has_lapsed` says that the newest of them is over."""

    def __init__(self, plan: _Plan) -> None:
        self.spans: list[Span] = []
        self.has_lapsed = False
        self._plan = plan
        self._next: Span | None = None
        self._next_held_ns = 0

    def step(self, stamp_ns: int, period_ns: int, situation: Situation) -> None:
        plan, reached = self._plan, len(self.spans)
        # The same step twice needs a pause between.
        comes_again = reached < len(plan.steps) and plan.repeats[reached]
        if reached and not (comes_again and self.has_lapsed):
            if situation.fulfils(plan.steps[reached - 1]):
                self.spans[-1], self.has_lapsed = replace(self.spans[-1], end_ns=stamp_ns), False
            elif stamp_ns - self.spans[-1].end_ns > _FLICKER_NS:
                self.has_lapsed = True
        if reached < len(plan.steps) and (self.has_lapsed or not comes_again):
            self._await(reached, stamp_ns, period_ns, situation)

    def is_abandoned(self, stamp_ns: int) -> bool:
        if self._next:
            return False
        return not self.spans or (
            self.has_lapsed and stamp_ns - self.spans[-1].end_ns > self._plan.max_gap_ns
        )

    def _await(self, index: int, stamp_ns: int, period_ns: int, situation: Situation) -> None:
        step = self._plan.steps[index]
        if deed := situation.fulfils(step):
            start_ns = self._next.start_ns if self._next else stamp_ns
            self._next = Span(
                self._plan.titles[index], start_ns, stamp_ns, deed.item.id if deed.item else None
            )
            self._next_held_ns += period_ns
            if self._next_held_ns >= step.min_s * NS_PER_S:
                if self.spans:
                    self.spans[-1] = replace(self.spans[-1], end_ns=min(self.spans[-1].end_ns, start_ns))
                self.spans.append(self._next)
                self._next, self._next_held_ns, self.has_lapsed = None, 0, False
        elif self._next and stamp_ns - self._next.end_ns > _FLICKER_NS:
            self._next, self._next_held_ns = None, 0


class _Pursuit:
    """One person at one activity. Each time that its first step begins, so does an attempt."""

    def __init__(self, plan: _Plan) -> None:
        self.plan = plan
        self.attempts: list[_Attempt] = []  # The furthest first.
        self.first_held_ns: int | None = None

    def step(self, stamp_ns: int, period_ns: int, situation: Situation) -> list[Span] | None:
        """Gives an attempt's steps when the last of them is over."""
        if situation.fulfils(self.plan.steps[0]):
            if self.first_held_ns is None:
                self.attempts.append(_Attempt(self.plan))
            self.first_held_ns = stamp_ns
        elif self.first_held_ns is not None and stamp_ns - self.first_held_ns > _FLICKER_NS:
            self.first_held_ns = None
        by_steps: dict[int, _Attempt] = {}
        for attempt in self.attempts:
            attempt.step(stamp_ns, period_ns, situation)
            # Of two that are equally far the older stays, unless it has only begun.
            if not attempt.is_abandoned(stamp_ns) and (
                len(attempt.spans) == 1 or len(attempt.spans) not in by_steps
            ):
                by_steps[len(attempt.spans)] = attempt
        is_over = bool(self.attempts) and self.attempts[0].has_lapsed
        if is_over and (spans := self.close()):
            return spans
        self.attempts = [by_steps[reached] for reached in sorted(by_steps, reverse=True)]
        return None

    def close(self) -> list[Span] | None:
        """The steps of the furthest attempt, if it has them all."""
        if not self.attempts or len(spans := self.attempts[0].spans) < len(self.plan.steps):
            return None
        self.plan.learn(spans)
        # What began during the last step may be the next round.
        self.attempts = [
            a for a in self.attempts[1:] if not a.spans or a.spans[0].start_ns > spans[-1].start_ns
        ]
        return spans


class ActivityTracker:
    """The causal stage. `actions` are all the names of labels that earlier stages can give.

    After each `step`, `finished` holds the activities that ended with it.
    """

    def __init__(
        self,
        activities: Mapping[str, Activity],
        zones: Mapping[str, Zone],
        actions: Collection[str],
        lines: Lines = NO_LINES,
    ) -> None:
        if problems := list(unknown_names(activities, {"action": (*actions, *ITEM_ACTIONS)})):
            raise CellFileError("\n".join(lines.blame(*problem) for problem in problems))
        self.finished: list[FinishedActivity] = []
        self._plans = [_Plan(activities, name) for name in activities]
        named = {zone for plan in self._plans for step in plan.steps for zone in step.zone or ()}
        self._situations = Situations({name: zones[name] for name in named})
        self._pursuits: dict[int, list[_Pursuit]] = {}
        self._stamp_ns: int | None = None

    def step(self, snapshot: Snapshot) -> dict[int, list[Progress]]:
        """What each person in view is part of the way through, the likeliest first."""
        if not self._plans:
            return {}
        stamp_ns, situations = snapshot.stamp_ns, self._situations.step(snapshot)
        period_ns = 0 if self._stamp_ns is None else min(stamp_ns - self._stamp_ns, _MAX_PERIOD_NS)
        self._stamp_ns = stamp_ns
        for track_id in situations.keys() - self._pursuits.keys():
            self._pursuits[track_id] = [_Pursuit(plan) for plan in self._plans]
        self.finished, found = [], {}
        for track_id, pursuits in list(self._pursuits.items()):
            for pursuit in pursuits:
                spans = pursuit.step(stamp_ns, period_ns, situations.get(track_id, _ABSENT))
                self.finished += _finished(track_id, pursuit.plan, spans)
            begun = [(p.plan, p.attempts[0].spans) for p in pursuits if p.attempts and p.attempts[0].spans]
            if track_id not in situations:
                if not any(pursuit.attempts for pursuit in pursuits):
                    del self._pursuits[track_id]
            elif begun:
                progress = [plan.progress(spans, stamp_ns) for plan, spans in begun]
                found[track_id] = sorted(progress, key=lambda one: (-one.reached, one.steps))
        return found

    def finish(self) -> list[FinishedActivity]:
        """At the end of a recording: the activities whose last step still went on."""
        return [
            activity
            for track_id, pursuits in self._pursuits.items()
            for pursuit in pursuits
            for activity in _finished(track_id, pursuit.plan, pursuit.close())
        ]

    def find_all(self, snapshots: Iterable[Snapshot]) -> list[FinishedActivity]:
        """Those of a whole recording, in order of their start."""
        found = []
        for snapshot in snapshots:
            self.step(snapshot)
            found += self.finished
        return sorted(found + self.finish(), key=lambda activity: (activity.start_ns, activity.end_ns))


def _finished(track_id: int, plan: _Plan, spans: Sequence[Span] | None) -> list[FinishedActivity]:
    return (
        [FinishedActivity(track_id, plan.name, spans[0].start_ns, spans[-1].end_ns, tuple(spans))]
        if spans
        else []
    )
