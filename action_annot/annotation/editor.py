"""The edit operations. Each is on the disk when it returns, and is one step of undo."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import ValidationError

from action_annot.annotation import edits
from action_annot.annotation.anchoring import anchor_of, trace_of
from action_annot.annotation.doubts import Doubt
from action_annot.annotation.edit_log import Entry, LogWriter
from action_annot.annotation.replay import apply, replay, shared_stamps
from action_annot.annotation.revision import identity, may_refer
from action_annot.annotation.store import Annotation
from action_annot.model.arrays import NS_PER_S
from action_annot.model.cell import MeshEntry
from action_annot.model.cell_file import load_cell
from action_annot.model.cell_writing import change_cell
from action_annot.model.errors import ActionAnnotError, EditError
from action_annot.model.interval import POSTURES, Interval, TrackSpan
from action_annot.model.labels import ACTION, BY_MODEL, BY_PERSON, KINDS, POSTURE
from action_annot.model.section import Section
from action_annot.model.work_plane import WorkPlane
from action_annot.model.zone import Zone

# Where two tracks meet they are hard to tell apart, so they are anchored this far from it.
_CLEAR_NS = NS_PER_S
_SHAPES: dict[str, type[Section]] = {"zones": Zone, "exits": Zone, "planes": WorkPlane, "meshes": MeshEntry}


class Editor(Annotation):
    """An annotation that can be changed. Only one editor at a time can have it open."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        try:
            self._writer = LogWriter(folder)
        except ActionAnnotError:
            super().close()
            raise

    def close(self) -> None:
        self._writer.close()
        super().close()

    def delete_track(self, track_id: int) -> None:
        self._commit(f"Delete {self._name(track_id)}", edits.Delete(trace=trace_of(self.revision, track_id)))

    def set_class(self, track_id: int, label: str, source: str = BY_PERSON) -> None:
        """`person`, `object`, or an item's name."""
        title, label = f"Make {self._name(track_id)} {label!r}", _checked(label)
        self._commit(
            title, edits.Classify(trace=trace_of(self.revision, track_id), label=label, source=source)
        )

    def split(self, track_id: int, stamp_ns: int) -> int:
        """From the stamp on it is a new track, whose id is given."""
        track = self._track(track_id)
        if not track.start_ns < stamp_ns <= track.end_ns:
            raise EditError(
                f"Choose a moment after the first frame of {self._name(track_id)}, up to its last."
            )
        before, after = self._around(track_id, track_id, stamp_ns)
        title = f"Split {self._name(track_id)} {self._when(stamp_ns)}"
        self._commit(title, edits.Split(stamp_ns=stamp_ns, before=before, after=after))
        return max(self.revision.tracks)

    def swap(self, one: int, other: int, stamp_ns: int) -> None:
        """From the stamp on, each has the other's id."""
        title = f"Swap {self._pair(one, other)} {self._when(stamp_ns)}"
        for first, second in ((one, other), (other, one)):
            if self._track(first).start_ns < stamp_ns <= self._track(second).end_ns:
                before, after = self._around(first, second, stamp_ns)
                close = self._around(first, second, stamp_ns, clear_ns=0)
                return self._commit(
                    title, edits.Swap(stamp_ns=stamp_ns, before=before, after=after, close=close)
                )
        raise EditError("Choose a moment with one of the two tracks before it, and the other after it.")

    def merge(self, kept: int, other: int) -> None:
        """`other` becomes part of `kept`. Where both are there, `kept` counts."""
        title = f"Merge {self._pair(kept, other)}"
        first, second = self._track(kept), self._track(other)
        change = edits.Merge(
            kept=self._inside(first, second.start_ns),
            other=self._inside(second, first.end_ns),
            shared_s=shared_stamps(self.revision, kept, other)[1],
        )
        self._commit(title, change)

    def set_box(self, track_id: int, stamp_ns: int, box: Sequence[float], sensor: str | None = None) -> None:
        """Makes a key frame. `box` is a centre and a size, or with a `sensor` the corners in its image."""
        title = f"Box of {self._name(track_id)} {self._when(stamp_ns)}"
        if (anchor := anchor_of(self.revision, track_id, stamp_ns)).stamp_ns != stamp_ns:
            raise EditError(f"Choose a frame set that has {self._name(track_id)}.")
        edges = np.subtract(box[2:], box[:2]) if sensor and len(box) == 4 else np.array(box[3:])
        if len(box) != (4 if sensor else 6) or not (np.isfinite(box).all() and (edges > 0).all()):
            raise EditError("A box needs a place, and a size above 0 on every axis.")
        self._commit(title, edits.KeyFrame(track=anchor, sensor=sensor, box=tuple(map(float, box))))

    def add_interval(
        self,
        track_id: int,
        label: str,
        start_ns: int,
        end_ns: int,
        kind: str = ACTION,
        object_id: int | None = None,
        source: str = BY_PERSON,
    ) -> Interval:
        """It replaces what it contradicts. `object_id` is the item or the partner."""
        nowhere = 0, 0, 0  # Its places follow from the track.
        new = self._fitted(
            Interval(track_id, kind, label, start_ns, end_ns, nowhere, nowhere, nowhere, object_id)
        )
        self._commit(f"Add {self._about(new)}", self._mark(None, new, source))
        return self.revision.intervals[track_id][identity(new)]

    def change_interval(self, interval: Interval, **fields: Any) -> Interval:
        """Takes `label`, `kind`, `start_ns`, `end_ns` and `object_id`."""
        new = self._fitted(replace(interval, **fields))
        self._commit(f"Change {interval.label!r} to {self._about(new)}", self._mark(interval, new, BY_PERSON))
        return self.revision.intervals[new.track_id][identity(new)]

    def delete_interval(self, interval: Interval) -> None:
        self._commit(f"Delete {self._about(interval)}", self._mark(interval, None, BY_PERSON))

    def accept_interval(self, interval: Interval) -> None:
        self._commit(f"Accept {self._about(interval)}", self._mark(interval, interval, BY_MODEL))

    def accept_tracks(self, track_ids: Sequence[int]) -> None:
        """With their intervals."""
        names, changes = [self._name(one) for one in track_ids], list[edits.Change]()
        for track_id in track_ids:
            unseen = [one for one in self.revision.intervals[track_id].values() if not one.reviewed]
            changes += [edits.Accept(trace=trace_of(self.revision, track_id))]
            changes += [self._mark(one, one, BY_MODEL) for one in unseen]
        self._commit(f"Accept {names[0] if len(names) == 1 else f'{len(names)} tracks'}", *changes)

    def settle(self, doubt: Doubt) -> None:
        """Takes it off the queue."""
        is_there = doubt.track_id in self.revision.tracks
        anchor = anchor_of(self.revision, doubt.track_id, doubt.stamp_ns) if is_there else None
        self._commit(
            f"Accept the moment {self._when(doubt.stamp_ns)}",
            edits.Settle(stamp_ns=doubt.stamp_ns, track=anchor),
        )

    def draw(self, path: Path, section: str, name: str, shape: dict[str, Any] | None) -> None:
        """Sets one of the `zones`, `exits`, `planes` or `meshes` of a cell file, or removes it.

        A new file starts as the annotation's own cell.
        """
        try:
            shape = shape and _SHAPES[section](**shape).model_dump(mode="json", exclude_none=True)
        except ValidationError as error:
            raise EditError(
                f"{error.errors()[0]['msg'].removeprefix('Value error, ').capitalize()}."
            ) from error
        if not path.exists():
            own = self.cell.model_dump(mode="json", exclude_defaults=True)
            change_cell(path, {(key,): value for key, value in own.items()})
        keys = section, _checked(name)
        change = edits.Draw(path=path.resolve(), keys=keys, old=_entry(path, keys), new=shape)
        change_cell(path, {change.keys: shape})
        self._commit(f"{'Draw' if shape else 'Remove'} {name!r} in {path.name}", change)

    def found_bag(self, path: Path) -> None:
        self._record(Entry(bag=path.resolve()))

    def undo(self) -> str:
        """Says what it did. An entry of a cell file that was changed since is left as it is."""
        if not self.log.done:
            raise EditError("There is nothing to undo.")
        return self._move(self.log.done[-1], Entry(move="undo"))

    def redo(self) -> str:
        if not self.log.undone:
            raise EditError("There is nothing to redo.")
        return self._move(self.log.undone[-1], Entry(move="redo"))

    def _move(self, edit: edits.Edit, entry: Entry) -> str:
        said = f"{'Undone' if entry.move == 'undo' else 'Redone'}: {edit.title}"
        for change in (one for one in edit.changes if isinstance(one, edits.Draw)):
            expected, wanted = (change.new, change.old) if entry.move == "undo" else (change.old, change.new)
            if change.path.exists() and _entry(change.path, change.keys) == expected:
                change_cell(change.path, {change.keys: wanted})
            else:
                said += ". It has been changed or moved since, and stays as it is."
        self._record(entry)
        self._start_over()
        return said

    def _commit(self, title: str, *changes: edits.Change) -> None:
        try:
            for change in changes:
                apply(self.revision, change)
            self._record(Entry(edit=edits.Edit(title=title, changes=changes)))
        except ActionAnnotError:
            self._start_over()
            raise

    def _record(self, entry: Entry) -> None:
        log = self.log  # It is read before the file grows.
        self._writer.append(entry)
        log.take(entry)

    def _start_over(self) -> None:
        self.revision.reset()
        self._replayed = self.revision, replay(self.revision, self.log.done)

    def _mark(self, old: Interval | None, new: Interval | None, source: str) -> edits.Mark:
        if old and identity(old) not in self.revision.intervals[old.track_id]:
            raise EditError("That interval has changed since it was read. Read it again.")
        about = new or old
        assert about
        track = anchor_of(self.revision, about.track_id, (about.start_ns + about.end_ns) // 2)
        return edits.Mark(track=track, old=self._stint(old), new=self._stint(new), source=source)

    def _fitted(self, interval: Interval) -> Interval:
        """Checked, and cut to its track."""
        _check_among(interval.kind, KINDS)
        if interval.kind == POSTURE:
            _check_among(interval.label, POSTURES)
        track_id = self._track(interval.track_id).track_id
        if interval.object_id and not may_refer(interval, self._track(interval.object_id)):
            raise EditError(f"{self._name(interval.object_id)} cannot be the item or partner of that.")
        stamps_ns = self.revision.course(track_id).between(interval.start_ns, interval.end_ns).stamps_ns
        if not len(stamps_ns):
            raise EditError(f"Choose a start and a later end, with {self._name(track_id)} in view.")
        return replace(
            interval, label=_checked(interval.label), start_ns=int(stamps_ns[0]), end_ns=int(stamps_ns[-1])
        )

    def _stint(self, one: Interval | None) -> edits.Stint | None:
        if not one:
            return None
        other = one.object_id and self._track(one.object_id)
        anchor = anchor_of(self.revision, other.track_id, (one.start_ns + one.end_ns) // 2) if other else None
        return edits.Stint(
            kind=one.kind, label=one.label, start_ns=one.start_ns, end_ns=one.end_ns, other=anchor
        )

    def _around(
        self, earlier: int, later: int, stamp_ns: int, clear_ns: int = _CLEAR_NS
    ) -> tuple[edits.Anchor, edits.Anchor]:
        before = self.revision.course(earlier).between(0, stamp_ns - 1).stamps_ns
        after = self.revision.course(later).between(stamp_ns, self._track(later).end_ns).stamps_ns
        return (
            anchor_of(self.revision, earlier, int(before[-1]) - clear_ns),
            anchor_of(self.revision, later, int(after[0]) + clear_ns),
        )

    def _inside(self, track: TrackSpan, stamp_ns: int) -> edits.Anchor:
        """Near a stamp, and clear of the track's ends."""
        clear_ns = min(_CLEAR_NS, (track.end_ns - track.start_ns) // 2)
        return anchor_of(
            self.revision,
            track.track_id,
            min(max(stamp_ns, track.start_ns + clear_ns), track.end_ns - clear_ns),
        )

    def _track(self, track_id: int) -> TrackSpan:
        if track_id not in self.revision.tracks:
            raise EditError(f"There is no track {track_id} in {self.folder}.")
        return self.revision.tracks[track_id]

    def _name(self, track_id: int) -> str:
        return self._track(track_id).name

    def _pair(self, one: int, other: int) -> str:
        if one == other:
            raise EditError("Choose two different tracks.")
        return f"{self._name(one)} and {self._name(other)}"

    def _about(self, interval: Interval) -> str:
        return f"{interval.label!r} of {self._name(interval.track_id)} {self._when(interval.start_ns)}"

    def _when(self, stamp_ns: int) -> str:
        return f"at {(stamp_ns - self.revision.stamps_ns[0]) / NS_PER_S:.1f} s"


def _entry(path: Path, keys: tuple[str, str]) -> dict[str, Any] | None:
    return load_cell(path).model_dump(mode="json", exclude_none=True)[keys[0]].get(keys[1])


def _check_among(value: str, choices: Sequence[str]) -> None:
    if value not in choices:
        raise EditError(f"{value!r} is none of {', '.join(choices)}.")


def _checked(name: str) -> str:
    if not (name := name.strip()) or not name.isprintable():
        raise EditError("A name needs at least one character, and all on one line.")
    return name
