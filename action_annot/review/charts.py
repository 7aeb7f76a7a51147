"""Saving the timeline or a fingerprint as a picture."""

from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QFileDialog, QWidget

from action_annot.model.errors import OutputError
from action_annot.model.staging import staged
from action_annot.review.forms import Form, path_in
from action_annot.review.session import TRACK, Session

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SUFFIXES = ".png", ".svg", ".pdf"


def ask_to_save_chart(
    window: QWidget, session: Session, figure: "Figure | None", seconds: tuple[float, float]
) -> None:
    """Without a figure, the timeline between these times, as it is shown."""

    def save() -> None:
        if (path := path_in(field)).suffix.lower() not in _SUFFIXES:
            raise OutputError(f"The name must end in one of {', '.join(_SUFFIXES)}.")
        with staged(path) as draft:
            (figure or _timeline(session, seconds)).savefig(draft)
        session.said.emit(f"Saved {path}.")

    name = f"{session.annotation.folder.name}_{'fingerprint' if figure else 'timeline'}.png"
    form = Form(window, "Save the chart", "As PNG, SVG or PDF. A file of that name is replaced.", "Save")
    field = form.path("&To", Path(name).absolute(), QFileDialog.FileMode.AnyFile)
    form.ask(save)


def _timeline(session: Session, seconds: tuple[float, float]) -> "Figure":
    from action_annot.drawing.timeline import draw_timeline

    first_ns, last_ns = map(session.stamp_at, seconds)
    present = (one for one in session.tracks.values() if one.start_ns <= last_ns and one.end_ns >= first_ns)
    tracks = [one for one in present if session.shows(TRACK, one.track_id)]
    intervals = [one for track in tracks for one in session.intervals(track.track_id)]
    span = int(session.stamps_ns[0]), int(session.stamps_ns[-1])
    return draw_timeline(
        f"{session.annotation.folder.name}: {session.layer.lower()}", span, tracks, intervals, seconds
    )
