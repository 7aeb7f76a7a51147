"""The selected part of one annotation."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from math import inf
from typing import Any

import numpy as np

from action_annot.annotation.clips import clips_of, examples_among
from action_annot.annotation.store import Annotation
from action_annot.annotation.sweep import Sweep
from action_annot.export.formats import Format
from action_annot.export.selection import Selection
from action_annot.model.arrays import NS_PER_S
from action_annot.model.clip import Clip
from action_annot.model.interval import Interval
from action_annot.model.labels import BY_MODEL, BY_PERSON, POSTURE
from action_annot.model.snapshot import PERSON, Entity, Snapshot
from action_annot.model.stamps import period_of

_SELECTION_DIGITS = 3
"""Times are selected as `inspect` gives them: to the millisecond."""


@dataclass(frozen=True, eq=False)
class Moment:
    """A frame set, numbered from 0 within its excerpt.

    `snapshot` holds the selected tracks, and `others` the rest. `intervals` are the selected ones that hold.
    """

    number: int
    snapshot: Snapshot
    others: tuple[Entity, ...]
    intervals: list[Interval]

    @property
    def everything(self) -> tuple[Entity, ...]:
        return *self.snapshot.entities, *self.others


class Excerpt:
    """`stamps_ns`, `tracks` and `intervals` are the selected ones, cut to the selected time.

    `all_tracks` has every track of the annotation. Both are by id. `part` is train, val or test.
    """

    def __init__(self, annotation: Annotation, name: str, selection: Selection, form: Format) -> None:
        self.annotation, self.name, self.selection = annotation, name, selection
        self.part, self.blur = "train", True
        self.on_frame: Callable[[int], None] = lambda _: None
        self.period_ns = period_of(all_stamps_ns := annotation.stamps_ns())
        self.origin_ns, stamps_ns = all_stamps_ns[0], np.array(all_stamps_ns)
        times_s = ((stamps_ns - self.origin_ns) / NS_PER_S).round(_SELECTION_DIGITS)
        end_s = inf if selection.end_s is None else selection.end_s
        self.stamps_ns = stamps_ns[(times_s >= (selection.start_s or 0)) & (times_s <= end_s)]
        self.all_tracks = {track.track_id: track for track in annotation.tracks()}
        self.all_intervals = annotation.intervals()

        first_ns, last_ns = self.span_ns = (
            self.stamps_ns[[0, -1]].tolist() if len(self.stamps_ns) else (0, -1)
        )
        self.intervals = [
            replace(one, start_ns=max(one.start_ns, first_ns), end_ns=min(one.end_ns, last_ns))
            for one in self.all_intervals
            if one.start_ns <= last_ns and one.end_ns >= first_ns and self._is_selected(one)
        ]
        if form.example_kinds:
            kinds = None if selection.by_interval else form.example_kinds
            self.intervals = examples_among(self.intervals, kinds)
        involved = {track_id for one in self.intervals for track_id in self._involved(one)}
        self.tracks = {
            track_id: replace(one, start_ns=max(one.start_ns, first_ns), end_ns=min(one.end_ns, last_ns))
            for track_id, one in self.all_tracks.items()
            if one.start_ns <= last_ns
            and one.end_ns >= first_ns
            and self._is_wanted(track_id)
            and (one.reviewed or not selection.reviewed)
            and (track_id in involved or not selection.by_interval)
        }
        if form.has_tracks and not form.lists_intervals:
            self.intervals = [one for one in self.intervals if self.tracks.keys() & self._involved(one)]

    @property
    def rate_hz(self) -> float:
        return NS_PER_S / self.period_ns

    def number_at(self, stamp_ns: int) -> int:
        """That of the frame set with this stamp."""
        return int(np.searchsorted(self.stamps_ns, stamp_ns))

    def seconds_of(self, start_ns: int, end_ns: int) -> tuple[float, float]:
        """From the first selected frame set: when one frame set begins, and when another is over."""
        following = self.stamps_ns[self.number_at(end_ns + 1) :][:1].tolist()
        is_close = following and following[0] - end_ns < 2 * self.period_ns
        over_ns, first_ns = following[0] if is_close else end_ns + self.period_ns, int(self.stamps_ns[0])
        return (start_ns - first_ns) / NS_PER_S, (over_ns - first_ns) / NS_PER_S

    def moments(self) -> Iterator[Moment]:
        selected, reviewed = Sweep(self.intervals), Sweep(one for one in self.all_intervals if one.reviewed)
        for number, snapshot in enumerate(self._snapshots()):
            entities, intervals = snapshot.entities, selected.at(snapshot.stamp_ns)
            if self.selection.reviewed:
                held = {(one.track_id, one.kind, one.label) for one in reviewed.at(snapshot.stamp_ns)}
                entities = tuple(_with_only(entity, held) for entity in entities)
            ids = {entity.id for entity in entities if entity.id in self.tracks}
            if self.selection.by_interval:
                ids &= {track_id for one in intervals for track_id in self._involved(one)}
            chosen = Snapshot(snapshot.stamp_ns, tuple(entity for entity in entities if entity.id in ids))
            yield Moment(number, chosen, tuple(e for e in entities if e.id not in ids), intervals)

    def attributes_of(self, entity: Entity) -> dict[str, Any]:
        """What image formats say of a box. A person is the `label_source` if they made any of its labels."""
        sources = [label.source for label in entity.labels] + [entity.posture_source] * bool(entity.posture)
        return {
            "posture": entity.posture or "",
            "actions": entity.actions,
            "source": entity.source,
            "label_source": BY_PERSON if BY_PERSON in sources else BY_MODEL,
            "reviewed": self.all_tracks[entity.id].reviewed,
        }

    def clips(self) -> Iterator[tuple[Interval, Clip]]:
        """Afterwards, `intervals` lacks those with too little of a skeleton for a clip."""
        from action_annot.actions.clip_actions import is_long_enough  # It loads OpenVINO.

        intervals, self.intervals = self.intervals, []
        for interval, clip in clips_of(self._snapshots(), intervals, self.period_ns):
            if is_long_enough(clip):
                self.intervals.append(interval)
                yield interval, clip

    def _snapshots(self) -> Iterator[Snapshot]:
        for number, snapshot in enumerate(self.annotation.snapshots("final", *self.span_ns)):
            self.on_frame(number)
            yield snapshot

    def _is_wanted(self, track_id: int) -> bool:
        classes, ids = self.selection.classes, self.selection.tracks
        return (not classes or self.all_tracks[track_id].label in classes) and (not ids or track_id in ids)

    def _is_selected(self, interval: Interval) -> bool:
        labels, kinds = self.selection.labels, self.selection.kinds
        return (
            (not labels or interval.label in labels)
            and (not kinds or interval.kind in kinds)
            and (interval.reviewed or not self.selection.reviewed)
            and any(map(self._is_wanted, self._involved(interval)))
        )

    def _involved(self, interval: Interval) -> list[int]:
        """The actor and the item. A partner has intervals of their own."""
        other = self.all_tracks.get(interval.object_id or 0)
        return [interval.track_id, *([other.track_id] if other and other.label != PERSON else [])]


def _with_only(entity: Entity, held: set[tuple[int, str, str]]) -> Entity:
    return replace(
        entity,
        labels=tuple(label for label in entity.labels if (entity.id, label.kind, label.name) in held),
        posture=entity.posture if (entity.id, POSTURE, entity.posture) in held else None,
    )
