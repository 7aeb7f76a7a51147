"""What all views share: the annotation, the time, the selection, and what is shown."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from action_annot.annotation.course import Course
from action_annot.annotation.doubts import Doubt, open_doubts
from action_annot.annotation.editor import Editor
from action_annot.annotation.edits import Draw
from action_annot.annotation.revision import identity
from action_annot.annotation.store import DATABASE, Annotation
from action_annot.annotation.tables import Layer
from action_annot.model.arrays import NS_PER_S, Ints
from action_annot.model.cell import Cell
from action_annot.model.cell_file import load_cell
from action_annot.model.errors import ActionAnnotError, EditError, StoreError
from action_annot.model.interval import Interval, TrackSpan
from action_annot.model.labels import ACTION, CONTACT, PATH, POSTURE, ROLE, WRITING
from action_annot.model.snapshot import Entity
from action_annot.model.stamps import nearest

RAW, _, REPAIRED = LAYERS = "Raw", "Filtered", "Repaired"
SENSOR, TRACK, KIND, PART = "sensor", "track", "kind", "part"
CLOUD, BOXES, SKELETONS, PATHS, SENSORS, ZONES, PLANES, MESHES = PARTS = (
    *("Cloud", "Boxes", "Skeletons", "Paths"),
    *("Sensors", "Zones", "Work planes", "CAD meshes"),
)
_WATCH_MS = 1000
Result = TypeVar("Result")
Switch = tuple[str, str | int]
"""Something that can be hidden: a sensor, a track, a kind of interval or a part of the picture."""


class Session(QObject):
    """`opened` is followed by `changed`, which is for anything that is drawn but the time and selection."""

    opened = Signal()
    changed = Signal()
    moved = Signal()
    selected = Signal()
    said = Signal(str)
    refused = Signal(str)

    annotation: Annotation

    def __init__(self, cell_path: Path | None = None, may_edit: bool = True) -> None:
        super().__init__()
        self.given_cell_path, self.may_edit = cell_path, may_edit
        self.is_open = False
        self.read_only_reason = ""
        self.stamps_ns: Ints = np.zeros(1, np.int64)
        self.index, self.layer = 0, REPAIRED
        self.track_ids: list[int] = []
        self.interval: Interval | None = None
        self.hidden: set[Switch] = {(KIND, kind) for kind in (WRITING, ROLE, CONTACT, PATH)}
        self._raw_courses: dict[int, Course] = {}
        self.has_own_settings, self._inode = False, 0
        self._watcher = QTimer(self, interval=_WATCH_MS)
        self._watcher.timeout.connect(lambda: self.attempt(self._follow_replacement))

    def open(self, folder: Path) -> None:
        """The open one stays if this is refused. Opened again, an annotation keeps its moment."""
        with Annotation(folder) as trial:
            stamps_ns = trial.revision.stamps_ns
        self._inode = (folder / DATABASE).stat().st_ino
        stamp_ns = self.stamp_ns if self.is_open and folder == self.annotation.folder else 0
        self.close()
        try:
            self.annotation = Editor(folder) if self.may_edit else Annotation(folder)
            self.read_only_reason = ""
        except StoreError as error:
            self.annotation, self.read_only_reason = Annotation(folder), str(error)
        self.is_open, self.stamps_ns, self._raw_courses = True, stamps_ns, {}
        self.index, self.track_ids, self.interval = nearest(self.stamps_ns, stamp_ns), [], None
        self.hidden = {switch for switch in self.hidden if switch[0] != TRACK}
        self._forget()
        self.said.emit(f"Opened {folder.name}.\nIt is in {folder.parent}.")
        self.opened.emit()
        self.changed.emit()
        self.moved.emit()
        self.selected.emit()
        self._watcher.start()
        if self.read_only_reason:
            self.refused.emit(self.read_only_reason)
        for loss in self.annotation.losses:
            self.refused.emit(f"Not carried over: {loss}")

    def close(self) -> None:
        if self.is_open:
            self.annotation.close()
        self.is_open = False
        self._watcher.stop()

    @property
    def stamp_ns(self) -> int:
        return int(self.stamps_ns[self.index])

    def seconds(self, stamp_ns: float) -> float:
        return (stamp_ns - int(self.stamps_ns[0])) / NS_PER_S

    def stamp_at(self, seconds: float) -> int:
        """That of the nearest frame set."""
        return int(
            self.stamps_ns[nearest(self.stamps_ns, int(self.stamps_ns[0]) + round(seconds * NS_PER_S))]
        )

    def seek(self, stamp_ns: int) -> None:
        self.step(nearest(self.stamps_ns, stamp_ns) - self.index)

    def step(self, frames: int) -> None:
        if (index := min(max(self.index + frames, 0), len(self.stamps_ns) - 1)) != self.index:
            self.index = index
            self.moved.emit()

    def select(self, track_id: int | None, interval: Interval | None = None, *, also: bool = False) -> None:
        """With `also`, it becomes the second of two."""
        kept = [one for one in self.track_ids[:1] if also and one != track_id]
        self.track_ids, self.interval = kept + ([] if track_id is None else [track_id]), interval
        self.selected.emit()

    def show_layer(self, layer: str) -> None:
        if layer != self.layer:
            self.layer, self.track_ids, self.interval = layer, [], None
            self._refresh()

    def set_shown(self, switch: Switch, is_shown: bool) -> None:
        (self.hidden.discard if is_shown else self.hidden.add)(switch)
        self.changed.emit()

    def shows(self, group: str, name: str | int) -> bool:
        return (group, name) not in self.hidden

    def go_to_track(self, track_id: int) -> None:
        """Selects it, at the nearest moment that has it."""
        stamps_ns = self.course(track_id).stamps_ns
        self.seek(int(stamps_ns[nearest(stamps_ns, self.stamp_ns)]))
        self.select(track_id)

    def step_track(self, way: int) -> None:
        """Selects the next of those in view, or of all if there is none."""
        if ids := [one.id for one in self.entities(self.stamp_ns)] or list(self.tracks):
            chosen = [ids.index(one) + way for one in self.track_ids[:1] if one in ids] or [min(way, 0)]
            self.go_to_track(ids[chosen[0] % len(ids)])

    def step_interval(self, way: int) -> None:
        """Selects the track's next one, or at first one of this moment, an action if there is one."""
        if not (own := self.intervals(self.track_ids[0]) if self.track_ids else []):
            raise EditError("Select a person first: click them, or press Down.")
        if self.interval in own:
            chosen = own[(own.index(self.interval) + way) % len(own)]
        else:
            now_ns = self.stamp_ns
            chosen = min(
                own, key=lambda one: (max(one.start_ns - now_ns, now_ns - one.end_ns, 0), one.kind != ACTION)
            )
        self.seek(min(max(self.stamp_ns, chosen.start_ns), chosen.end_ns))
        self.select(chosen.track_id, chosen)

    def attempt(self, command: Callable[[], object]) -> None:
        """A refusal is shown, and goes no further."""
        try:
            command()
        except ActionAnnotError as error:
            self.refused.emit(str(error))

    def check_editable(self) -> Editor:
        if not isinstance(self.annotation, Editor):
            raise EditError(f"This window cannot edit. {self.read_only_reason}")
        if self.layer != REPAIRED:
            raise EditError("Only the repaired objects can be edited. Press 3 to show them.")
        return self.annotation

    def edit(self, change: Callable[[Editor], Result]) -> Result:
        """Says what was done."""
        log = (editor := self.check_editable()).log
        result = change(editor)
        self._refresh()
        self.said.emit(result if isinstance(result, str) else log.done[-1].title)
        return result

    def change_interval(self, interval: Interval, **fields: Any) -> None:
        """It stays selected."""
        self.select(interval.track_id, self.edit(lambda editor: editor.change_interval(interval, **fields)))

    def keep_bag(self, path: Path) -> None:
        if isinstance(self.annotation, Editor):
            self.annotation.found_bag(path)
        self.said.emit(f"The recording is {path}.")

    @cached_property
    def tracks(self) -> dict[int, TrackSpan]:
        """Those of the layer, also the hidden ones."""
        if self.layer == REPAIRED:
            return dict(sorted(self.annotation.revision.tracks.items()))
        kept = set(self.annotation.meta["kept_raw_ids"])
        return {
            t.track_id: t for t in self.annotation.tracks("raw") if self.layer == RAW or t.track_id in kept
        }

    def intervals(self, track_id: int) -> list[Interval]:
        """Those that are shown, in order."""
        own = self.annotation.revision.intervals[track_id].values() if self.layer == REPAIRED else ()
        return sorted((one for one in own if self.shows(KIND, one.kind)), key=lambda one: one.start_ns)

    @cached_property
    def doubts(self) -> list[Doubt]:
        return open_doubts(self.annotation)

    def entities(self, stamp_ns: int) -> list[Entity]:
        """Those that are shown, with the labels that are."""
        return [
            replace(
                one,
                labels=tuple(label for label in one.labels if self.shows(KIND, label.kind)),
                posture=one.posture if self.shows(KIND, POSTURE) else None,
            )
            for one in self.annotation.snapshot(stamp_ns, self._stored_layer).entities
            if one.id in self.tracks and self.shows(TRACK, one.id)
        ]

    def course(self, track_id: int) -> Course:
        if self.layer == REPAIRED:
            return self.annotation.course(track_id)
        if track_id not in self._raw_courses:
            self._raw_courses[track_id] = self.annotation.course(track_id, "raw")
        return self._raw_courses[track_id]

    @property
    def cell_path(self) -> Path | None:
        """The one given, or else the one that was last drawn into."""
        changes = (change for edit in reversed(self.annotation.log.done) for change in edit.changes)
        drawn = next((change.path for change in changes if isinstance(change, Draw)), None)
        return self.given_cell_path or drawn

    @cached_property
    def cell(self) -> Cell:
        """The annotation's own, with the sections that the cell file has. Settings typed for a run stay."""
        try:
            given = load_cell(path) if (path := self.cell_path) else Cell()
        except ActionAnnotError as error:
            self.refused.emit(str(error))
            given = Cell()
        sections = given.model_fields_set - ({"settings"} if self.has_own_settings else set())
        return self.annotation.cell.model_copy(update={key: getattr(given, key) for key in sections})

    @property
    def _stored_layer(self) -> Layer:
        return "final" if self.layer == REPAIRED else "raw"

    def _follow_replacement(self) -> None:
        """`annotate` may have made the annotation anew."""
        with suppress(OSError):
            if (inode := (self.annotation.folder / DATABASE).stat().st_ino) != self._inode:
                self._inode = inode
                self.open(self.annotation.folder)

    def _refresh(self) -> None:
        self._forget()
        self.track_ids = [one for one in self.track_ids if one in self.tracks]
        if self.interval:
            self.interval = self.annotation.revision.intervals[self.interval.track_id].get(
                identity(self.interval)
            )
        self.changed.emit()
        self.selected.emit()

    def _forget(self) -> None:
        for name in ("tracks", "doubts", "cell"):
            vars(self).pop(name, None)
