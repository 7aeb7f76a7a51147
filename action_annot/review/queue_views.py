"""The queue and the annotations as lists."""

from collections.abc import Callable, Sequence
from functools import partial
from html import escape

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTreeWidgetItem

from action_annot.annotation.doubts import Doubt
from action_annot.review import theme
from action_annot.review.queue import Queue
from action_annot.review.session import Session
from action_annot.review.side_list import SideList
from action_annot.review.timeline_paint import clock

_MAX_TASKS = 200

Row = tuple[str, str, QColor, Callable[[], None]]
"""A text, a remark in a colour, and what a click does."""


class _List(SideList):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._clicks: list[Callable[[], None]] = []
        self.setRootIsDecorated(False)
        self.clicked.connect(lambda index: session.attempt(self._clicks[index.row()]))

    def fill(self, rows: Sequence[Row], current: int | None) -> None:
        self._clicks = [row[3] for row in rows]
        while self.topLevelItemCount() > len(rows):
            self.takeTopLevelItem(len(rows))
        for index, (text, remark, colour, _) in enumerate(rows):
            item = self.topLevelItem(index) or QTreeWidgetItem(self)
            item.setText(0, text)
            item.setText(1, remark)
            item.setToolTip(0, f"<p>{escape(text)}</p>")
            item.setForeground(1, colour)
            item.setSelected(index == current)
            if index == current:
                self.scrollToItem(item)


class TaskList(_List):
    def __init__(self, session: Session, queue: Queue) -> None:
        super().__init__(session)
        self._queue = queue
        queue.changed.connect(self._show)

    def _show(self) -> None:
        queue, rows = self._queue, list[Row]()
        for task in queue.tasks[:_MAX_TASKS]:
            where = f"{task.folder.name} " * (len(queue.standings) > 1) + clock(task.seconds, 1)
            colour = theme.DOUBT if isinstance(task.about, Doubt) else theme.ACCEPTED
            rows.append((task.text, where, colour, partial(queue.go_to, task)))
        if not rows:
            rows.append(("Nothing is doubtful.", "", theme.FAINT, lambda: None))
        self.fill(rows, queue.tasks.index(queue.current) if queue.current else None)


class RecordingList(_List):
    def __init__(self, session: Session, queue: Queue) -> None:
        super().__init__(session)
        self._session, self._queue = session, queue
        queue.changed.connect(self._show)

    def open_next(self, way: int) -> None:
        folders = list(self._queue.standings)[::way]
        after = folders.index(self._session.annotation.folder) + 1
        self._queue.open_first_of(folders[after:] + folders[:after])

    def _show(self) -> None:
        session, standings, rows = self._session, self._queue.standings, list[Row]()
        for folder, standing in standings.items():
            colour = (
                theme.ACCEPTED if standing.is_reviewed else theme.DOUBT if standing.doubts else theme.FAINT
            )
            rows.append((folder.name, standing.status, colour, partial(session.open, folder)))
        self.fill(rows, list(standings).index(session.annotation.folder) if session.is_open else None)
