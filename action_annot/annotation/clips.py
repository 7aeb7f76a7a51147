"""The people of an annotation as clips."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from action_annot.actions.windows import resample
from action_annot.annotation.history import History
from action_annot.annotation.meetings import TrackPath
from action_annot.annotation.store import Annotation
from action_annot.annotation.sweep import Sweep
from action_annot.annotation.tables import Tables
from action_annot.model.arrays import NS_PER_S, Floats, Ints
from action_annot.model.clip import Clip
from action_annot.model.interval import Interval
from action_annot.model.labels import (
    ACTION,
    BY_PERSON,
    HANDLING,
    MOTION,
    PAIR,
    TAUGHT,
    TOOL,
    UNKNOWN,
    Stretch,
)
from action_annot.model.skeleton import HAND_NAMES, JOINT_NAMES, Skeleton, straight_hands
from action_annot.model.snapshot import PERSON, Snapshot
from action_annot.model.stamps import period_of

_NAMES = *JOINT_NAMES, *HAND_NAMES
_MAX_BRIDGED_S, _MAX_BRIDGED_PERIODS = 0.3, 2.5


@dataclass(frozen=True, eq=False)
class Performer(TrackPath):
    """A person's track, and their `clip`. That begins at `start_ns`, on a time grid that all people share."""

    clip: Clip
    start_ns: int

    @classmethod
    def of(cls, person: History, origin_ns: int, period_ns: int) -> Self:
        first, last = np.round((person.stamps_ns[[0, -1]] - origin_ns) / period_ns).astype(int)
        grid_ns = origin_ns + period_ns * np.arange(first, last + 1)
        hands = np.where(np.isnan(person.hands), straight_hands(person.joints), person.hands)
        joints = _resampled(person.stamps_ns, np.hstack([person.joints, hands]), grid_ns, period_ns)
        clip = Clip(joints[:, None], _NAMES, NS_PER_S / period_ns, f"Person {person.id}")
        return cls(person.id, person.stamps_ns, person.centers.copy(), clip, int(grid_ns[0]))

    def cut(self, start_ns: int, end_ns: int) -> Self:
        """With the clip between two stamps, at which the person is there."""
        first, last = (
            round((stamp - self.start_ns) * self.clip.fps / NS_PER_S) for stamp in (start_ns, end_ns)
        )
        clip = replace(self.clip, joints=self.clip.joints[first : last + 1])
        return replace(self, clip=clip, start_ns=self.start_ns + round(first * NS_PER_S / self.clip.fps))

    def stretch(self, interval: Interval, person: int = 0) -> Stretch:
        start_s, end_s = (
            (stamp - self.start_ns) / NS_PER_S for stamp in (interval.start_ns, interval.end_ns)
        )
        return Stretch(
            person,
            interval.kind,
            interval.label,
            start_s,
            end_s + 1 / self.clip.fps,
            other=interval.object_id,
        )

    def intervals(self, stretch: Stretch, other_id: int | None = None) -> list[Interval]:
        """One, or none if no frame set falls within it."""
        ends_s = np.array([stretch.start_s, stretch.end_s]) - 0.5 / self.clip.fps
        start_ns, end_ns = self.start_ns + np.round(ends_s * NS_PER_S).astype(int)
        return self.between(stretch.kind, stretch.name, start_ns, end_ns - 1, other_id)

    def between(
        self, kind: str, name: str, start_ns: int, end_ns: int, other_id: int | None
    ) -> list[Interval]:
        own = slice(*np.searchsorted(self.stamps_ns, [start_ns, end_ns + 1]))
        stamps_ns = self.stamps_ns[own]
        names = [name] * len(stamps_ns)
        return Interval.runs(self.id, kind, stamps_ns, self.centers[own], names, other_id) if names else []


def performers_in(tables: Tables) -> dict[int, Performer]:
    """By track id."""
    stamps_ns = tables.stamps_ns()
    period_ns = period_of(stamps_ns)
    ids = [track.track_id for track in tables.tracks() if track.label == PERSON]
    return {one: Performer.of(tables.history("final", one), stamps_ns[0], period_ns) for one in ids}


def labelled_clips_of(folder: Path) -> list[tuple[str, Clip]]:
    """A clip for each interval of an action, `unknown` too, or of a taught example, which takes its place."""
    with Annotation(folder) as annotation:
        examples = examples_among(annotation.intervals(), (ACTION, TAUGHT))
        return [
            (one.label, replace(clip, source=f"{one.label} of person {one.track_id} in {folder}"))
            for one, clip in clips_of(annotation.snapshots(), examples, period_of(annotation.stamps_ns()))
        ]


def examples_among(intervals: Iterable[Interval], kinds: Collection[str] | None) -> list[Interval]:
    """Those of these kinds that neither repeat nor contradict a better one.

    A repeated motion that a person has named counts as taught.
    """
    kept = [one for one in intervals if kinds is None or _kind_of(one) in kinds]
    dropped, current = set[int](), list[Interval]()
    for one in sorted(kept, key=lambda one: (one.track_id, one.start_ns)):
        current = [other for other in current if other.overlaps(one)]
        for other in current:
            if _displaces(one, other):
                dropped.add(id(other))
            elif _displaces(other, one):
                dropped.add(id(one))
        current.append(one)
    return [one for one in kept if id(one) not in dropped]


def clips_of(
    snapshots: Iterable[Snapshot], intervals: Iterable[Interval], period_ns: int
) -> Iterator[tuple[Interval, Clip]]:
    """In the order in which they end. The clip of a pair's label has the partner as its second person."""
    sweep, seen = Sweep(intervals), dict[Interval, tuple[list[int], list[Floats]]]()
    for snapshot in snapshots:
        skeletons = {entity.id: entity.skeleton for entity in snapshot.entities}
        for one in dict.fromkeys(sweep.at(snapshot.stamp_ns)):
            stamps_ns, bodies = seen.setdefault(one, ([], []))
            if one.track_id in skeletons:
                ids = [one.track_id, one.object_id] if one.kind == PAIR and one.object_id else [one.track_id]
                stamps_ns.append(snapshot.stamp_ns)
                bodies.append(np.concatenate([_with_hands(skeletons.get(track_id)) for track_id in ids]))
            if snapshot.stamp_ns >= one.end_ns and seen.pop(one)[0]:
                frames = round((stamps_ns[-1] - stamps_ns[0]) / period_ns) + 1
                grid_ns = stamps_ns[0] + period_ns * np.arange(frames)
                joints = _resampled(np.array(stamps_ns), np.array(bodies), grid_ns, period_ns)
                yield one, Clip(joints.reshape(frames, -1, len(_NAMES), 3), _NAMES, NS_PER_S / period_ns)


def _kind_of(interval: Interval) -> str:
    return TAUGHT if (interval.kind, interval.source) == (MOTION, BY_PERSON) else interval.kind


def _displaces(one: Interval, other: Interval) -> bool:
    if one.label == other.label:
        return one.kind == ACTION and other.kind != ACTION
    is_taught_instead = _kind_of(one) == TAUGHT and other.kind == ACTION and other.source != BY_PERSON
    return is_taught_instead or (
        other.label == UNKNOWN and one.kind in (ACTION, TAUGHT, HANDLING, PAIR, TOOL)
    )


def _with_hands(skeleton: Skeleton | None) -> Floats:
    return (
        np.concatenate([skeleton.joints, skeleton.hands]) if skeleton else np.full((len(_NAMES), 3), np.nan)
    )


def _resampled(stamps_ns: Ints, values: Floats, at_ns: Ints, period_ns: int) -> Floats:
    """Between the neighbours in time. NaN in a gap of the track."""
    times_s, at_s = ((one - stamps_ns[0]) / NS_PER_S for one in (stamps_ns, at_ns))
    longest_s = max(_MAX_BRIDGED_S, _MAX_BRIDGED_PERIODS * period_ns / NS_PER_S)
    return resample(times_s, values, at_s.clip(0, times_s[-1]), longest_s, max_hold_s=0)
