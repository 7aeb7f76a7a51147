"""The automatic result as edited: which track owns each state, and what is said of each track."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from action_annot.annotation.course import Course
from action_annot.annotation.key_frames import KeyFrames
from action_annot.annotation.tables import Tables
from action_annot.model.arrays import Floats, Ints
from action_annot.model.frames import Rig
from action_annot.model.interval import Interval, TrackSpan
from action_annot.model.labels import BY_MODEL, BY_PERSON, HANDLING
from action_annot.model.snapshot import PERSON, Entity

NOBODY = -1
_NO_STAMPS = np.empty(0, np.int64)


class Identity(NamedTuple):
    """What tells an interval from its track's others."""

    kind: str
    label: str
    start_ns: int
    end_ns: int
    object_id: int | None


class Revision:
    """A state's `origin` is the automatic track that it belongs to. `settled` holds stamps by origin."""

    def __init__(self, automatic: Tables, rig: Rig) -> None:
        self.automatic, self.rig = automatic, rig
        self._automatic_courses: dict[int, Course] = {}
        self._automatic_result = automatic.tracks(), automatic.intervals()
        self.reset()

    def reset(self) -> None:
        """Back to the automatic result."""
        tracks, intervals = self._automatic_result
        self.tracks: dict[int, TrackSpan] = {track.track_id: track for track in tracks}
        self.intervals: dict[int, dict[Identity, Interval]] = defaultdict(dict)
        self._shifts: dict[tuple[int, int, str | None], Floats] = {}
        self._key_frames: dict[int, KeyFrames] = {}
        self.settled: dict[int, list[int]] = defaultdict(list)
        self._owners: dict[int, Ints] = {}
        self._courses: dict[int, Course] = {}
        self._last_id = max(self.tracks, default=0)
        for interval in intervals:
            self.add(interval)

    @cached_property
    def stamps_ns(self) -> Ints:
        return np.array(self.automatic.stamps_ns())

    def owner(self, origin: int, stamp_ns: int) -> int:
        """Of the origin's state at a stamp, or the next. NOBODY if it was deleted."""
        if (owners := self._owners.get(origin)) is None:
            return origin
        index = int(self._automatic_course(origin).stamps_ns.searchsorted(stamp_ns))
        return int(owners[min(index, len(owners) - 1)])

    def course(self, track_id: int) -> Course:
        if track_id not in self._courses:
            parts = [self._automatic_course(one).part(own == track_id) for one, own in self._owners.items()]
            if track_id not in self._owners:
                parts.append(self._automatic_course(track_id))
            self._courses[track_id] = Course.joined(parts)
        return self._courses[track_id]

    def key_stamps_ns(self, track_id: int) -> list[int]:
        own = self._key_frames.get(track_id)
        return [stamp_ns for keys in own.shifts.values() for stamp_ns in keys] if own else []

    def set_box(self, stamp_ns: int, automatic: Entity, sensor: str | None, box: Floats) -> None:
        own = self._key_frames.get(self.owner(automatic.id, stamp_ns), KeyFrames(self.rig))
        given = own.in_world(stamp_ns, automatic).boxes[sensor] if sensor else automatic.box
        self._shifts[automatic.id, stamp_ns, sensor] = box - given
        self._add_key_frame(automatic.id, stamp_ns, sensor)

    def revised(self, stamp_ns: int, automatic: Entity) -> Entity | None:
        if not (track := self.tracks.get(self.owner(automatic.id, stamp_ns))):
            return None
        if track.track_id in self._key_frames:
            automatic = self._key_frames[track.track_id].corrected(stamp_ns, automatic)
        return replace(
            automatic,
            id=track.track_id,
            label=track.label,
            skeleton=automatic.skeleton if track.label == PERSON else None,
            posture=None,
            source=automatic.source if track.source == BY_MODEL else track.source,
        )

    def add(self, interval: Interval) -> None:
        self.intervals[interval.track_id][identity(interval)] = interval

    def cut_out(self, interval: Interval, start_ns: int, end_ns: int) -> None:
        """Leaves what lies before and after."""
        del self.intervals[interval.track_id][identity(interval)]
        for span in ((interval.start_ns, start_ns - 1), (end_ns + 1, interval.end_ns)):
            self._add_part(interval, *span)

    def classify(self, track_id: int, label: str, source: str) -> None:
        self.tracks[track_id] = replace(self.tracks[track_id], label=label, source=source)
        for interval in self._take_intervals({track_id}):
            self._add_part(interval, interval.start_ns, interval.end_ns)

    def new_track(self, like: int) -> int:
        """It has no states until it is handed some."""
        self._last_id += 1
        self.tracks[self._last_id] = replace(self.tracks[like], track_id=self._last_id)
        return self._last_id

    def hand_over(self, takers: Mapping[int, int], start_ns: int = 0, skipped_ns: Ints = _NO_STAMPS) -> None:
        """From a stamp on, the states and intervals of each track go to its taker, which may be NOBODY.

        States at `skipped_ns` are deleted.
        """
        self._hand_over_states(takers, start_ns, skipped_ns)
        self._hand_over_intervals(takers, start_ns, skipped_ns)

    def _hand_over_states(self, takers: Mapping[int, int], start_ns: int, skipped_ns: Ints) -> None:
        origins = {origin for giver in takers for origin in np.unique(self.course(giver).origins).tolist()}
        for origin in origins:
            stamps_ns = self._automatic_course(origin).stamps_ns
            old = self._owners.get(origin, np.full(len(stamps_ns), origin))
            new = self._owners[origin] = old.copy()
            for giver, taker in takers.items():
                given = (old == giver) & (stamps_ns >= start_ns)
                new[given] = np.where(np.isin(stamps_ns[given], skipped_ns), NOBODY, taker)
        for track_id in {*takers, *takers.values()} - {NOBODY}:
            self._courses.pop(track_id, None)
            if len(stamps_ns := self.course(track_id).stamps_ns):
                first_ns, last_ns = stamps_ns[[0, -1]].tolist()
                self.tracks[track_id] = TrackSpan(
                    track_id, self.tracks[track_id].label, first_ns, last_ns, BY_PERSON
                )
            else:
                del self.tracks[track_id]
        self._key_frames = {}
        for key in self._shifts:
            self._add_key_frame(*key)

    def _hand_over_intervals(self, takers: Mapping[int, int], start_ns: int, skipped_ns: Ints) -> None:
        for one in self._take_intervals(set(takers)):
            self._add_part(one, one.start_ns, min(one.end_ns, start_ns - 1))
            other_id = one.object_id and takers.get(one.object_id, one.object_id)
            handed = replace(one, track_id=takers.get(one.track_id, one.track_id), object_id=other_id)
            breaks_ns = skipped_ns if one.track_id in takers else _NO_STAMPS
            for span in _spans_between(breaks_ns, max(one.start_ns, start_ns), one.end_ns):
                self._add_part(handed, *span)

    def _add_key_frame(self, origin: int, stamp_ns: int, sensor: str | None) -> None:
        """A key frame goes with its state, and corrects whichever track has that."""
        own = self._key_frames.setdefault(self.owner(origin, stamp_ns), KeyFrames(self.rig))
        own.shifts[sensor][stamp_ns] = self._shifts[origin, stamp_ns, sensor]

    def _take_intervals(self, ids: set[int]) -> list[Interval]:
        """Removes those of these tracks, and those that refer to one."""
        return [
            own.pop(key)
            for own in self.intervals.values()
            for key, one in list(own.items())
            if one.track_id in ids or one.object_id in ids
        ]

    def _add_part(self, whole: Interval, start_ns: int, end_ns: int) -> None:
        """Unless its tracks are gone or of the wrong class. A person's label outlives its item."""
        track, other = self.tracks.get(whole.track_id), self.tracks.get(whole.object_id or NOBODY)
        if not track or track.label != PERSON or start_ns > end_ns:
            return
        if whole.object_id and not (other and may_refer(whole, other)):
            if whole.source != BY_PERSON:
                return
            whole = replace(whole, object_id=None)
        course = self.course(whole.track_id).between(start_ns, end_ns)
        for part in course.interval(whole.track_id, whole.kind, whole.label, whole.object_id):
            is_whole = identity(part) == identity(whole)
            self.add(whole if is_whole else replace(part, source=whole.source, reviewed=whole.reviewed))

    def _automatic_course(self, origin: int) -> Course:
        if origin not in self._automatic_courses:
            self._automatic_courses[origin] = self.automatic.course(origin)
        return self._automatic_courses[origin]


def _spans_between(breaks_ns: Ints, start_ns: int, end_ns: int) -> Iterator[tuple[int, int]]:
    """The time from a start to an end, without these sorted stamps."""
    for stamp_ns in breaks_ns[(breaks_ns >= start_ns) & (breaks_ns <= end_ns)].tolist():
        yield start_ns, stamp_ns - 1
        start_ns = stamp_ns + 1
    yield start_ns, end_ns


def may_refer(interval: Interval, other: TrackSpan) -> bool:
    """Whether that track can be its item or partner."""
    return other.track_id != interval.track_id and not (interval.kind == HANDLING and other.label == PERSON)


def identity(interval: Interval) -> Identity:
    return Identity(interval.kind, interval.label, interval.start_ns, interval.end_ns, interval.object_id)
