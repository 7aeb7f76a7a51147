"""The hand's fingerprint for the selected tool interval."""

from dataclasses import replace
from functools import lru_cache, partial
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from action_annot.annotation.store import Annotation
from action_annot.model.cell import Cell
from action_annot.model.interval import Interval
from action_annot.model.work_plane import WorkPlane
from action_annot.review import theme
from action_annot.review.session import Session
from action_annot.review.workers import Worker

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_DPI = 150


class FingerprintView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.worker = session, Worker(self)
        self.figure: Figure | None = None
        self._picture, self._text = QImage(), ""
        self.worker.failed.connect(self._say)
        session.selected.connect(self._ask)

    def showEvent(self, event: QShowEvent) -> None:
        self._ask()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), Qt.GlobalColor.white if self.figure else theme.BASE)
            if self.figure:
                area = QRect(
                    self.rect().topLeft(),
                    self._picture.size().scaled(self.size(), Qt.AspectRatioMode.KeepAspectRatio),
                )
                area.moveCenter(self.rect().center())
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.drawImage(area, self._picture)
            else:
                painter.setPen(theme.FAINT)
                painter.drawText(
                    self.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self._text
                )

    def _ask(self) -> None:
        self.worker.cancel()
        if (interval := self._session.interval) and self.isVisible():
            self._say("Working it out…")
            self.worker.ask(
                partial(_chart, self._session.annotation.folder, self._session.cell, interval), self._take
            )
        else:
            self._say("Select a tool interval on the timeline to see the hand's path on its work plane.")

    def _say(self, text: str) -> None:
        self.figure, self._text = None, text
        self.update()

    def _take(self, result: tuple["Figure", QImage]) -> None:
        self.figure, self._picture = result
        self.update()


def _chart(folder: Path, cell: Cell, interval: Interval) -> tuple["Figure", QImage]:
    from action_annot.actions.tools.offline import fingerprints_of
    from action_annot.annotation.clips import performers_in
    from action_annot.drawing.fingerprints import draw_fingerprints

    with Annotation(folder) as annotation:
        clip = performers_in(annotation)[interval.track_id].cut(interval.start_ns, interval.end_ns).clip
    uses = fingerprints_of(clip, cell.settings.tools, list(cell.planes.values()) or _planes_of(folder), None)
    longest = max(uses, key=lambda use: len(use.core))
    longest = replace(longest, stretch=replace(longest.stretch, person=interval.track_id))
    figure = draw_fingerprints(f"{interval.label}, in seconds from its start", [longest])
    figure.savefig(png := BytesIO(), dpi=_DPI)
    return figure, QImage.fromData(png.getvalue())


@lru_cache(maxsize=1)
def _planes_of(folder: Path) -> list[WorkPlane]:
    from action_annot.annotation.scenes import stored_scene

    with Annotation(folder) as annotation:
        return stored_scene(annotation).planes
