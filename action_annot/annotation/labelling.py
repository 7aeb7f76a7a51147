"""What people do, with hindsight: from the repaired tracks to intervals."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from operator import attrgetter
from typing import TypeVar

import numpy as np

from action_annot.actions.clip_actions import action_stretches
from action_annot.actions.forecaster import Forecaster
from action_annot.actions.pairs.offline import pair_events, pair_stretches
from action_annot.actions.path_events import path_stretches
from action_annot.actions.proposals import MotionProposer
from action_annot.actions.repertoire import Repertoire
from action_annot.actions.spotting import spot
from action_annot.actions.tools.offline import tool_uses
from action_annot.actions.tools.tasks import Planes
from action_annot.annotation.clips import Performer, performers_in
from action_annot.annotation.meetings import overlapping
from action_annot.annotation.writer import Draft
from action_annot.model.arrays import NS_PER_S
from action_annot.model.clip import Clip
from action_annot.model.interval import Interval
from action_annot.model.labels import ACTIVITY, CONTACT, HANDLING, STEP, UNKNOWN, Stretch

Group = Sequence[Performer]
Span = TypeVar("Span")

_MARGIN_NS = 2 * NS_PER_S


class Labeller:
    def __init__(self, draft: Draft, repertoire: Repertoire, planes: Planes) -> None:
        self._draft, self._repertoire, self._settings = draft, repertoire, repertoire.cell.settings
        self._planes = repertoire.planes(planes)
        self._people = performers_in(draft)
        self._classes = {track.track_id: track.label for track in draft.tracks()}
        handled = defaultdict(list)
        for interval in draft.intervals(HANDLING):
            handled[interval.track_id].append(interval)
        self._handled = {key: _finder(handled[key], attrgetter("start_ns", "end_ns")) for key in self._people}
        self._forecaster, self._proposer = Forecaster(), MotionProposer(self._settings.motions)

    def add_all(self) -> None:
        for person in self._people.values():
            self._draft.add_intervals(_intervals([person], self._alone(person)))
        for one, other, stamps_ns, apart_m in overlapping(self._people.values()):
            if apart_m.min() < self._settings.pairs.near_m:
                self._draft.add_intervals(self._together([p.cut(*stamps_ns[[0, -1]]) for p in (one, other)]))
        if self._repertoire.cell.activities:
            self._draft.add_intervals(list(self._activities()))

    def _alone(self, person: Performer) -> list[Stretch]:
        clip, held = person.clip, self._held([person])
        settings, examples = self._settings, self._repertoire.examples
        actions = [] if self._repertoire.recogniser.is_for_pairs else self._actions([person])
        tools = [
            one
            for use in tool_uses(clip, settings.tools, self._planes, held, self._classes)
            for one in use.stretches
        ]
        taught = spot(clip, examples, settings.motions) if examples else []
        climbs = (one for one in held if one.name == "climb")
        named = _finder([*tools, *taught, *climbs], attrgetter("start_s", "end_s"))
        unnamed = [
            part
            for one in actions
            if one.name == UNKNOWN
            for part in _without(one, named(one.start_s, one.end_s))
        ]
        return [
            *actions,
            *tools,
            *taught,
            *self._proposer.propose(clip, unnamed),
            *path_stretches(clip, self._forecaster),
        ]

    def _together(self, pair: Group) -> Iterator[Interval]:
        clip = _clip_of(pair)
        events = pair_events(clip, self._settings.pairs, self._held(pair))
        yield from _intervals(pair, pair_stretches(clip, events))
        if self._repertoire.recogniser.is_for_pairs:
            yield from _intervals(pair, self._actions(pair))
        for event in events:
            if event.contact_ns is not None and event.place is not None:
                start_s = event.contact_ns / NS_PER_S
                end_s = (event.release_ns or event.contact_ns) / NS_PER_S + 1 / clip.fps
                touch = Stretch(event.first_id, CONTACT, event.label, start_s, end_s, other=event.second_id)
                place = tuple(event.place.round(3).tolist())
                yield from (replace(one, mean_place=place) for one in _intervals(pair, [touch]))

    def _actions(self, group: Group) -> list[Stretch]:
        return action_stretches(
            _clip_of(group), self._repertoire.recogniser, self._settings.recognition, self._held(group)
        )

    def _held(self, group: Group) -> list[Stretch]:
        """Their `other` is the object's track."""
        return [
            person.stretch(one, index)
            for index, person in enumerate(group)
            for one in self._handled[person.id](
                person.start_ns - _MARGIN_NS, person.start_ns + person.clip.duration_s * NS_PER_S + _MARGIN_NS
            )
        ]

    def _activities(self) -> Iterator[Interval]:
        for done in self._repertoire.new_activity_tracker().find_all(self._draft.snapshots()):
            person = self._people[done.track_id]
            yield from person.between(ACTIVITY, done.name, done.start_ns, done.end_ns, None)
            for step in done.steps:
                yield from person.between(
                    STEP, f"{done.name}/{step.name}", step.start_ns, step.end_ns, step.object_id
                )


def _clip_of(group: Group) -> Clip:
    frames = min(len(person.clip.joints) for person in group)
    return replace(group[0].clip, joints=np.hstack([person.clip.joints[:frames] for person in group]))


def _intervals(group: Group, stretches: Sequence[Stretch]) -> Iterator[Interval]:
    for one in stretches:
        yield from group[one.person].intervals(one, None if one.other is None else group[one.other].id)


def _finder(
    spans: Iterable[Span], ends_of: Callable[[Span], tuple[float, float]]
) -> Callable[[float, float], list[Span]]:
    """Gives, in order of start, those that may lie between two times, without a look at the others."""
    ordered = sorted(spans, key=lambda one: ends_of(one)[0])
    starts = [ends_of(one)[0] for one in ordered]
    reached = list(accumulate((ends_of(one)[1] for one in ordered), max))
    return lambda start, end: ordered[bisect_left(reached, start) : bisect_right(starts, end)]


def _without(whole: Stretch, parts: Sequence[Stretch]) -> Iterator[Stretch]:
    start_s = whole.start_s
    for part in parts:
        if start_s < (end_s := min(part.start_s, whole.end_s)):
            yield replace(whole, start_s=start_s, end_s=end_s)
        start_s = max(start_s, part.end_s)
    if start_s < whole.end_s:
        yield replace(whole, start_s=start_s)
