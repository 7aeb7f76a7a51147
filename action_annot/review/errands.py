"""What the window opens, runs and writes. The long jobs run in the background, one at a time."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QFileDialog, QWidget

from action_annot.annotation.options import Options
from action_annot.annotation.store import annotations_under
from action_annot.model.cell import Cell
from action_annot.model.cell_file import load_cell
from action_annot.model.errors import ActionAnnotError, EditError
from action_annot.model.on_progress import OnProgress
from action_annot.model.snapshot import OBJECT, PERSON
from action_annot.review.editing import Editing
from action_annot.review.export_form import ExportForm
from action_annot.review.forms import Form, path_in
from action_annot.review.queue import Queue
from action_annot.review.reel import Reel
from action_annot.review.session import Session
from action_annot.review.settings_form import SettingsForm
from action_annot.review.workers import Worker

if TYPE_CHECKING:
    from action_annot.annotation.proposals import Proposal
    from action_annot.batch.job import Outcome

_FOLDER = QFileDialog.FileMode.Directory


class Errands(QObject):
    """The jobs import what they need when they run, so that the window opens quickly."""

    started = Signal(str)

    def __init__(self, window: QWidget, session: Session, queue: Queue, reel: Reel) -> None:
        super().__init__(window)
        self._window, self._session, self._queue, self._reel = window, session, queue, reel
        self.worker = Worker(self)
        self.worker.failed.connect(session.refused)

    def open(self, path: Path) -> None:
        """An annotation, a folder of them, or a recording, which is annotated first."""
        if folders := annotations_under(path.resolve()):
            self._queue.include(folders)
            return self._queue.open_first_of(folders)
        from action_annot.sensors.bag import bag_parts

        bag_parts(path)
        return self._ask_to_annotate(path)

    def ask_to_open(self) -> None:
        form = Form(self._window, "Open", "An annotation, a folder of annotations, or a bag.", "Open")
        field = form.path("&Path", None, _FOLDER)
        form.ask(lambda: self.open(path_in(field)))

    def ask_for_bag(self) -> None:
        about = f"This was made from {self._session.annotation.bag}. Only the images and the cloud need it."
        form = Form(self._window, "Where is the recording?", about, "Use it")
        field = form.path("&Bag", None, _FOLDER)
        form.ask(lambda: self._reel.load(path_in(field)))

    def ask_to_annotate_again(self) -> None:
        def run() -> None:
            given = Options(settings.cell(), _path_or_none(background.text()), overwrite=True)
            # The form shows the stored background, so an empty field means none.
            self._annotate(folder, None, given.over(replace(stored, background=None)))

        folder, stored = self._session.annotation.folder, Options.stored(self._session.annotation.meta)
        about = "Your edits are carried over. Any that no longer fit are listed in the log."
        form = Form(self._window, f"Annotate {folder.name} again", about, "Run")
        background = form.path("&Background", stored.background, _FOLDER)
        form.body.addWidget(settings := SettingsForm(self._session.cell))
        form.ask(run)

    def ask_to_export(self) -> None:
        def run() -> None:
            folders, name, path = form.folders, form.format, path_in(form.output)
            selection, blur = form.selection, form.blur.isChecked()

            def work() -> object:
                from action_annot.export.run import export

                return export(folders, name, path, selection, blur=blur, progress=self.worker.progress)

            self._start(
                "Exporting", work, lambda balance: self._session.said.emit(f"Exported {path}.\n{balance}")
            )

        form = ExportForm(
            self._window, self._session.annotation.folder, self._folders(), self._session.track_ids
        )
        form.ask(run)

    def teach(self, editing: Editing) -> None:
        """Asks for the selection's name, and then looks for others like it."""
        if not self._session.interval and editing.track.label == PERSON:
            raise EditError("Select an interval or an object to teach.")
        self._check_idle()
        editing.rename(lambda: self._find_look_alikes(editing))

    def _find_look_alikes(self, editing: Editing) -> None:
        source, folders = self._session.annotation.folder, self._folders()
        interval, track = self._session.interval, editing.track
        if not interval and track.label in (PERSON, OBJECT):
            raise EditError("Give the item a name of its own.")

        def work() -> list["Proposal"]:
            from action_annot.annotation.look_alikes import like_interval, like_item

            if interval:
                return like_interval(source, interval, folders, self.worker.progress)
            return like_item(source, track, folders, self.worker.progress)

        def offer(proposals: list["Proposal"]) -> None:
            self._queue.propose(proposals)
            self._session.said.emit(
                f"Look-alikes of {(interval or track).label!r}: {len(proposals)}."
                + " Press D to go through them." * bool(proposals)
            )

        self._start("Looking for others like it", work, offer)

    def _ask_to_annotate(self, bag: Path) -> None:
        def run() -> None:
            path = _path_or_none(cell.text())
            options = Options(load_cell(path) if path else Cell(), _path_or_none(background.text()))
            self._annotate(bag, path_in(output), options)

        about = "The cell file and the bag of the empty cell are optional."
        form = Form(self._window, f"Annotate {bag.name}", about, "Run")
        output = form.path("&Into", Path("annotations").absolute(), _FOLDER)
        cell = form.path("&Cell file", self._session.given_cell_path, QFileDialog.FileMode.ExistingFile)
        background = form.path("&Background", None, _FOLDER)
        form.ask(run)

    def _annotate(self, source: Path, output: Path | None, options: Options) -> None:
        def show(outcome: "Outcome") -> None:
            if not outcome.folder:
                raise ActionAnnotError(outcome.reason)
            notes = replace(outcome, losses=()).notes  # Opening it lists those.
            self._session.said.emit(
                "\n".join([f"{outcome.folder}: {outcome.summary or outcome.reason}", *notes])
            )
            self._session.has_own_settings = True
            self.open(outcome.folder)

        self._start(
            f"Annotating {source.name}",
            lambda: _annotated(source, output, options, self.worker.progress),
            show,
        )

    def _start(self, title: str, work: Callable[[], Any], then: Callable[[Any], None]) -> None:
        self._check_idle()
        self.worker.ask(work, then)
        self.started.emit(title)

    def _check_idle(self) -> None:
        if self.worker.is_busy:
            raise EditError("Another job is running. Wait for it, or stop it in the status bar.")

    def _folders(self) -> list[Path]:
        return [folder for folder, standing in self._queue.standings.items() if standing.is_readable]


def _annotated(source: Path, output: Path | None, options: Options, progress: OnProgress) -> "Outcome":
    """In a process of its own, which leaves this one's core to the window. An annotation has no `output`."""
    from action_annot.batch.job import Job
    from action_annot.batch.plan import plan, plan_update
    from action_annot.batch.pool import in_processes

    step = plan([source], output, options)[0] if output else plan_update(source, source, options)
    if not isinstance(step, Job):
        return step
    with closing(in_processes([step], 1, lambda share: progress(round(1000 * share), 1000))) as finished:
        return next(finished)[1]


def _path_or_none(text: str) -> Path | None:
    return Path(text.strip()).expanduser() if text.strip() else None
