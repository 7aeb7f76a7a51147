"""What the workspace view and the image view have in common."""

from abc import abstractmethod

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from action_annot.model.arrays import Floats
from action_annot.model.snapshot import Entity
from action_annot.review import theme
from action_annot.review.reel import Reel
from action_annot.review.session import Session

_DRAG_PX = 4


class SceneView(QWidget):
    """A click selects. `boxes` holds the rectangles on the screen of what was last drawn."""

    def __init__(self, session: Session, reel: Reel) -> None:
        super().__init__()
        self.session, self.reel = session, reel
        self.boxes: list[tuple[QRectF, Entity, str | None]] = []
        self._pressed, self._is_dragging = QPointF(), False
        self._grip: object = None
        self.setMinimumSize(240, 180)
        (font := self.font()).setPointSizeF(0.9 * font.pointSizeF())
        self.setFont(font)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        for signal in (reel.shown, session.selected):
            signal.connect(lambda: self.update())
        session.opened.connect(self._forget_drag)

    @abstractmethod
    def draw(self, painter: QPainter) -> None:
        """Also fills `boxes`."""

    @abstractmethod
    def begin_drag(self, start: QPointF, event: QMouseEvent) -> None:
        """Sets `_grip` if the drag takes hold of a box."""

    @abstractmethod
    def drag(self, start: QPointF, now: QPointF) -> None:
        """Shows where the drag has got to, and edits nothing."""

    @abstractmethod
    def end_drag(self) -> None:
        """Makes the edit, if a box was held."""

    def _forget_drag(self) -> None:
        self._grip = None

    def click(self, event: QMouseEvent) -> None:
        hits = [
            (box.width() * box.height(), one.id)
            for box, one, _ in self.boxes
            if box.contains(event.position())
        ]
        also = bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
        self.session.select(min(hits)[1] if hits else None, also=also)

    def selected_box(self, place: QPointF, margin_px: float = 0) -> tuple[QRectF, Entity, str | None] | None:
        margins = -margin_px, -margin_px, margin_px, margin_px
        own = (one for one in self.boxes if one[1].id in self.session.track_ids[:1])
        return next((one for one in own if one[0].adjusted(*margins).contains(place)), None)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.CANVAS)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.boxes = []
            if self.session.is_open:
                self.draw(painter)
            else:
                painter.setPen(theme.FAINT)
                painter.drawText(
                    self.rect(), Qt.AlignmentFlag.AlignCenter, "Ctrl+O opens an annotation or a bag."
                )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed, self._is_dragging = event.position(), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not (self.session.is_open and event.buttons()):
            return
        if not self._is_dragging and (event.position() - self._pressed).manhattanLength() > _DRAG_PX:
            self._is_dragging = True
            self.begin_drag(self._pressed, event)
        if self._is_dragging:
            self.drag(self._pressed, event.position())
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._is_dragging:
            self.session.attempt(self.end_drag)
        elif self.session.is_open and event.button() == Qt.MouseButton.LeftButton:
            self.click(event)
        self._is_dragging = False
        self.update()


def pixel_of(place: QPointF) -> Floats:
    return np.array([place.x(), place.y()])


def rectangle_around(pixels: Floats) -> QRectF:
    """Of places (n, 2) on the screen."""
    return QRectF(QPointF(*pixels.min(axis=0).tolist()), QPointF(*pixels.max(axis=0).tolist()))
