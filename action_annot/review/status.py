"""The status bar: the last message, the doubt at hand, and the running job."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QProgressBar, QSizePolicy, QStatusBar, QToolButton

from action_annot.annotation.doubts import Doubt
from action_annot.review import theme
from action_annot.review.errands import Errands
from action_annot.review.forms import plain_label
from action_annot.review.queue import Queue
from action_annot.review.session import Session


class StatusBar(QStatusBar):
    def __init__(self, session: Session, queue: Queue, errands: Errands) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session, self._queue = session, queue
        self.message, self._standing, self._job = plain_label(""), plain_label(""), plain_label("")
        self._progress = QProgressBar(textVisible=False)
        self._progress.setMaximumWidth(160)
        self._stop = QToolButton()
        self._stop.setText("Stop")
        self._stop.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.message.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.addWidget(self.message, 1)
        for label in (self.message, self._standing, self._job):
            label.setWordWrap(False)
            label.setContentsMargins(6, 0, 6, 0)
        for widget in (self._job, self._progress, self._stop, self._standing):
            self.addPermanentWidget(widget)
        session.said.connect(lambda text: self._say(text, theme.TEXT))
        session.refused.connect(lambda text: self._say(text, theme.WRONG))
        session.changed.connect(self._show_standing)
        queue.jumped.connect(self._show_task)
        errands.started.connect(self._show_job)
        errands.worker.rested.connect(lambda: self._show_job(""))
        errands.worker.progressed.connect(self._show_progress)
        self._stop.clicked.connect(errands.worker.cancel)
        self._show_job("")

    def _say(self, text: str, colour: QColor) -> None:
        self.message.setText(text.partition("\n")[0])
        self.message.setStyleSheet(f"color: {colour.name()}")

    def _show_task(self) -> None:
        if task := self._queue.current:
            keys = "D skips it" if isinstance(task.about, Doubt) else "Backspace dismisses it"
            self._say(f"{task.text}   (Shift+Space replays it, Enter accepts it, {keys})", theme.DOUBT)

    def _show_standing(self) -> None:
        annotation, reason = self._session.annotation, self._session.read_only_reason
        lost = f", {len(annotation.losses)} not carried over (F7)" * bool(annotation.losses)
        self._standing.setText("Read-only" if reason else f"Edits on disk: {len(annotation.log.done)}{lost}")
        self._standing.setStyleSheet(f"color: {(theme.WRONG if reason or lost else theme.FAINT).name()}")

    def _show_job(self, title: str) -> None:
        self._job.setText(title)
        self._progress.setRange(0, 0)
        for widget in (self._job, self._progress, self._stop):
            widget.setVisible(bool(title))

    def _show_progress(self, share: float) -> None:
        self._progress.setRange(0, 1000)
        self._progress.setValue(round(1000 * share))
