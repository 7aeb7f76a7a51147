"""The edits as commands on the selection, with the questions that they ask."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtWidgets import QFileDialog, QWidget

from action_annot.model.arrays import NS_PER_S
from action_annot.model.errors import EditError
from action_annot.model.interval import POSTURES, Interval, TrackSpan
from action_annot.model.labels import ACTION, ACTIONS, KINDS, MOTION, PAIRS, POSTURE, TAUGHT, TOOLS, UNKNOWN
from action_annot.model.snapshot import OBJECT, PERSON
from action_annot.model.stamps import nearest
from action_annot.review.forms import Form, path_in
from action_annot.review.session import KIND, Session

_NUDGE_M = 0.05
_NEW_INTERVAL_NS = NS_PER_S
_SECTIONS = {"zones": "zone", "exits": "exit", "planes": "work plane", "meshes": "CAD mesh"}


class Editing:
    """Each raises an EditError if it cannot be done."""

    def __init__(self, window: QWidget, session: Session) -> None:
        self._window, self._session = window, session

    @property
    def track(self) -> TrackSpan:
        self._session.check_editable()
        if not self._session.track_ids:
            raise EditError("Select a track first: click it, or press Down.")
        return self._session.tracks[self._session.track_ids[0]]

    @property
    def interval(self) -> Interval:
        if not self._session.interval:
            raise EditError(
                "Select an interval first: click it, or select its track and press the full stop."
            )
        return self._session.interval

    def delete(self) -> None:
        track, interval = self.track, self._session.interval
        self._session.edit(
            lambda e: e.delete_interval(interval) if interval else e.delete_track(track.track_id)
        )

    def accept(self) -> None:
        track, interval = self.track, self._session.interval
        self._session.edit(
            lambda e: e.accept_interval(interval) if interval else e.accept_tracks([track.track_id])
        )

    def accept_all(self) -> None:
        self._session.edit(lambda editor: editor.accept_tracks(list(self._session.tracks)))

    def split(self) -> None:
        track, session = self.track, self._session
        session.select(session.edit(lambda editor: editor.split(track.track_id, session.stamp_ns)))

    def swap(self) -> None:
        own, session, stamp_ns = self.track.track_id, self._session, self._session.stamp_ns
        about = "From this frame set on, each has the other's id."
        self._with_other("Swap", about, lambda other: session.edit(lambda e: e.swap(own, other, stamp_ns)))

    def merge(self) -> None:
        own = self.track.track_id
        about = f"The other becomes part of {self.track.name}, which counts where both are there."
        self._with_other("Merge", about, lambda other: self._session.edit(lambda e: e.merge(own, other)))

    def rename(self, then: Callable[[], None] = lambda: None) -> None:
        """The interval's label, or else the track's class. A motion that is given a name is `taught`."""
        track, session, interval = self.track, self._session, self._session.interval

        def relabel(**fields: Any) -> None:
            session.change_interval(self.interval, **fields)
            then()

        def reclassify() -> None:
            session.edit(lambda editor: editor.set_class(track.track_id, field.text()))
            then()

        if interval:
            kind = TAUGHT if interval.kind == MOTION else interval.kind
            return self._ask_label("Relabel", track, kind, interval.label, interval.object_id, relabel)
        form = Form(self._window, f"Class of {track.name}", "Type person, object, or an item's name.")
        known = PERSON, OBJECT, *session.cell.items, *(one.label for one in session.tracks.values())
        field = form.name("&Class", track.label, known)
        return form.ask(reclassify)

    def add_interval(
        self, track_id: int | None = None, kind: str = ACTION, span: tuple[int, int] | None = None
    ) -> None:
        """By default for the selected person, from now on for a second."""
        session = self._session
        if track_id is not None:
            session.select(track_id)
        track = self.track
        start_ns, end_ns = span or (session.stamp_ns, session.stamp_ns + _NEW_INTERVAL_NS)

        def add(**fields: Any) -> None:
            made = session.edit(
                lambda e: e.add_interval(track.track_id, start_ns=start_ns, end_ns=end_ns, **fields)
            )
            session.set_shown((KIND, made.kind), True)
            session.select(track.track_id, made)

        self._ask_label("New interval", track, kind, "", None, add)

    def set_end(self, which: str) -> None:
        """`start_ns` or `end_ns` becomes the current moment."""
        self._session.change_interval(self.interval, **{which: self._session.stamp_ns})

    def nudge(self, index: int, sign: int) -> None:
        """Changes one of the six numbers of the selected box."""
        track, stamp_ns = self.track, self._session.stamp_ns
        if not (own := [one for one in self._session.entities(stamp_ns) if one.id == track.track_id]):
            raise EditError(f"Choose a frame set that has {track.name}.")
        box = own[0].box + sign * _NUDGE_M * np.eye(6)[index]
        self._session.edit(lambda editor: editor.set_box(track.track_id, stamp_ns, box.tolist()))

    def name_shape(self, section: str, corners: list[list[float]]) -> None:
        form = Form(self._window, f"New {_SECTIONS[section]}", "One that has this name is replaced.", "Save")
        name = form.name("&Name", "", getattr(self._session.cell, section))
        shape = (
            {"points": corners} if section == "planes" else {"polygon": [corner[:2] for corner in corners]}
        )
        self._ask_to_draw(form, lambda: (section, name.text(), shape))

    def add_mesh(self) -> None:
        def entry() -> tuple[str, str, dict[str, Any]]:
            path = path_in(file).absolute()
            return "meshes", path.stem, {"file": str(path), "scale": unit.currentData()}

        about = "STL, OBJ, PLY or glTF. It lies at the world's origin until the cell file gives it a place."
        form = Form(self._window, "Add a CAD mesh", about, "Add")
        file = form.path("&Mesh", None, QFileDialog.FileMode.ExistingFile)
        unit = form.choice("&Unit", [("metres", 1.0), ("millimetres", 0.001), ("inches", 0.0254)])
        self._ask_to_draw(form, entry)

    def remove_shape(self) -> None:
        entries = [(section, name) for section in _SECTIONS for name in getattr(self._session.cell, section)]
        if not entries:
            raise EditError("The cell has no zone, work plane or mesh.")
        form = Form(self._window, "Remove from the cell file", verb="Remove")
        field = form.choice("&Entry", ((f"{name} ({_SECTIONS[section]})", None) for section, name in entries))
        self._ask_to_draw(form, lambda: (*entries[field.currentIndex()], None))

    def _ask_to_draw(self, form: Form, entry: Callable[[], tuple[str, str, dict[str, Any] | None]]) -> None:
        path = self._session.cell_path or Path(self._session.annotation.folder, "cell.yaml").absolute()
        file = form.path("Cell &file", path, QFileDialog.FileMode.AnyFile)
        form.ask(lambda: self._session.edit(lambda editor: editor.draw(path_in(file), *entry())))

    def _with_other(self, verb: str, about: str, then: Callable[[int], None]) -> None:
        """Asks for the second track unless two are selected."""
        if len(self._session.track_ids) == 2:
            return then(self._session.track_ids[1])
        if not (others := self._others(self.track)):
            raise EditError("There is no other track.")
        form = Form(self._window, f"{verb} {self.track.name}", about, verb)
        field = form.choice("&With", others)
        return form.ask(lambda: then(field.currentData()))

    def _others(self, track: TrackSpan) -> list[tuple[str, int]]:
        """Those of its class first, and then the nearest in time and place."""
        session, now_ns = self._session, self._session.stamp_ns

        def place(track_id: int) -> Any:
            return (course := session.course(track_id)).centers[nearest(course.stamps_ns, now_ns)]

        def remoteness(other: TrackSpan) -> tuple[bool, int, float]:
            away_ns = max(other.start_ns - now_ns, now_ns - other.end_ns, 0)
            away_m = 0 if away_ns else np.linalg.norm(place(other.track_id) - place(track.track_id))
            return (other.label == PERSON) != (track.label == PERSON), away_ns, float(away_m)

        others = sorted((one for one in session.tracks.values() if one is not track), key=remoteness)
        return [(one.name, one.track_id) for one in others]

    def _ask_label(
        self,
        title: str,
        track: TrackSpan,
        kind: str,
        label: str,
        other: int | None,
        then: Callable[..., None],
    ) -> None:
        used = (one.label for one in self._session.annotation.intervals() if one.kind != POSTURE)
        form = Form(self._window, f"{title}: {track.name}")
        name = form.name(
            "&Label", label, POSTURES if kind == POSTURE else (*ACTIONS, *TOOLS, *PAIRS, UNKNOWN, *used)
        )
        kinds = form.choice("&Kind", ((one, one) for one in KINDS), kind)
        others = form.choice("&With", [("nothing", 0), *self._others(track)], other or 0)
        form.ask(
            lambda: then(label=name.text(), kind=kinds.currentData(), object_id=others.currentData() or None)
        )
