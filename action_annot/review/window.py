"""The window: its parts, and how they are laid out."""

from datetime import datetime
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QCloseEvent, QKeySequence
from PySide6.QtWidgets import (
    QMainWindow,
    QMenu,
    QMenuBar,
    QPlainTextEdit,
    QSplitter,
    QTabWidget,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from action_annot.review.charts import ask_to_save_chart
from action_annot.review.commands import Command, Menu, menus
from action_annot.review.editing import Editing
from action_annot.review.errands import Errands
from action_annot.review.fingerprint_view import FingerprintView
from action_annot.review.forms import Form
from action_annot.review.image_view import ImageView
from action_annot.review.playback import Playback
from action_annot.review.project_tree import ProjectTree
from action_annot.review.queue import Queue
from action_annot.review.queue_views import RecordingList, TaskList
from action_annot.review.reel import Reel
from action_annot.review.session import Session
from action_annot.review.status import StatusBar
from action_annot.review.timeline_view import TimelineView
from action_annot.review.toolbar import Toolbar
from action_annot.review.workers import Worker
from action_annot.review.workspace_view import WorkspaceView

_TITLE = "action_annot review"
_MAX_LOG_LINES = 5000
_AROUND_DOUBT_S = 30
_MOUSE = """A click selects, and Ctrl+click adds a second track.
Workspace: drag to turn, right-drag to shift, wheel to zoom. Drag the selected box, with Shift to resize it.
Images: drag the selected box or its edges. A double click shows one sensor alone.
Timeline: drag the selected interval or its ends, or elsewhere in a lane for a new one. Ctrl+wheel zooms."""


class Window(QMainWindow):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setWindowTitle(_TITLE)
        self.session = session
        self.playback, self.queue, self.reel = Playback(session), Queue(session), Reel(session)
        self.editing, self.errands = Editing(self, session), Errands(self, session, self.queue, self.reel)
        self.workspace, self.images = WorkspaceView(session, self.reel), ImageView(session, self.reel)
        self.timeline, self.fingerprint = TimelineView(session), FingerprintView(session)
        self.log = QPlainTextEdit(readOnly=True, maximumBlockCount=_MAX_LOG_LINES)
        self.log.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.tree, self.tasks = ProjectTree(session), TaskList(session, self.queue)
        self.recordings = RecordingList(session, self.queue)
        self.charts = _tabs({"Timeline": self.timeline, "Fingerprint": self.fingerprint, "Log": self.log})
        self._lists = _tabs({"Doubts": self.tasks, "Annotations": self.recordings})
        self.status = StatusBar(session, self.queue, self.errands)
        self._commands: dict[QAction, Command] = {}
        self._fill(self.menuBar(), menus(self))
        self.addToolBar(
            Toolbar({one.title: action for action, one in self._commands.items()}, session, self.playback)
        )
        self.setStatusBar(self.status)

        across, down = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
        views = _split(across, {self.workspace: 42, self.images: 58})
        main = _split(down, {views: 66, self.charts: 34})
        side = _split(down, {_tabs({"Project": self.tree}): 66, self._lists: 34})
        self.setCentralWidget(_split(across, {main: 80, side: 20}))

        session.opened.connect(self._show_opened)
        for signal in (session.said, session.refused):
            signal.connect(lambda text: self.log.appendPlainText(f"{datetime.now():%H:%M:%S}  {text}"))
        self.queue.changed.connect(self._show_counts)
        self.queue.jumped.connect(self._show_task)
        self.reel.bag_missing.connect(self._ask_for_bag)
        self.workspace.drawn.connect(self.editing.name_shape)
        self.timeline.outlined.connect(
            lambda *where: session.attempt(partial(self.editing.add_interval, *where))
        )
        self.timeline.activated.connect(partial(session.attempt, self.editing.rename))

    @property
    def is_busy(self) -> bool:
        return self.queue.is_reading or any(worker.is_busy for worker in (self.reel.worker, *self._workers))

    def confirm(self) -> None:
        if self.workspace.drawing:
            self.workspace.end_drawing()
        else:
            self.queue.answer(agrees=True)

    def escape(self) -> None:
        self.workspace.start_drawing(None)
        self.session.select(self.session.interval.track_id if self.session.interval else None)

    def save_chart(self) -> None:
        frame, figure = self.timeline.frame, self.fingerprint.figure if self.fingerprint.isVisible() else None
        ask_to_save_chart(self, self.session, figure, (frame.start_s, frame.start_s + frame.length_s))

    def show_keys(self) -> None:
        form, table = Form(self, "Keys and mouse", _MOUSE), QTreeWidget()
        table.setRootIsDecorated(False)
        table.setMinimumSize(700, 400)
        table.setHeaderLabels(["Command", "Keys"])
        table.addTopLevelItems(
            [QTreeWidgetItem([one.title, "  or  ".join(one.keys.split())]) for one in self._commands.values()]
        )
        table.resizeColumnToContents(0)
        form.body.addWidget(table)
        form.ask(lambda: None)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.playback.pause()
        self.queue.stop()
        self.reel.close()
        for worker in self._workers:
            worker.close()
        self.session.close()

    @property
    def _workers(self) -> list[Worker]:
        """But for the reel's, which the reel closes."""
        return [self.errands.worker, self.fingerprint.worker, self.workspace.scenery.worker]

    def _fill(self, parent: QMenu | QMenuBar, menu: Menu) -> None:
        for entry in menu:
            if isinstance(entry, Command):
                action = parent.addAction(entry.title)
                action.setShortcuts([QKeySequence(key) for key in entry.keys.split()])
                action.setToolTip(f"{entry.title.rstrip('…')} ({entry.keys.split()[0]})")
                action.setEnabled(not entry.needs_annotation)
                action.triggered.connect(lambda _=False, run=entry.run: self.session.attempt(run))
                self._commands[action] = entry
            elif entry:
                self._fill(parent.addMenu(entry[0]), entry[1])
            else:
                parent.addSeparator()

    def _show_opened(self) -> None:
        for form in self.findChildren(Form):  # They ask about what was open before.
            form.reject()
        name = self.session.annotation.folder.name + " (read-only)" * bool(self.session.read_only_reason)
        self.setWindowTitle(f"{name} - {_TITLE}")
        for action in self._commands:
            action.setEnabled(True)

    def _show_counts(self) -> None:
        standings = self.queue.standings.values()
        self._lists.setTabText(0, f"Doubts {len(self.queue.tasks)}")
        self._lists.setTabText(1, f"Reviewed {sum(one.is_reviewed for one in standings)}/{len(standings)}")

    def _show_task(self) -> None:
        self.playback.pause()
        self.timeline.show_at_most(_AROUND_DOUBT_S)

    def _ask_for_bag(self) -> None:
        if self.session.may_edit:
            self.errands.ask_for_bag()


def _tabs(pages: dict[str, QWidget]) -> QTabWidget:
    tabs = QTabWidget(documentMode=True)
    tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    tabs.tabBar().setDrawBase(False)
    for title, page in pages.items():
        tabs.addTab(page, title)
    return tabs


def _split(orientation: Qt.Orientation, shares: dict[QWidget, int]) -> QSplitter:
    splitter = QSplitter(orientation, handleWidth=3)
    for widget in shares:
        splitter.addWidget(widget)
    splitter.setSizes([100 * share for share in shares.values()])
    return splitter
