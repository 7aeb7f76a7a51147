"""The timeline: seeking, selecting, and dragging intervals."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import QLineF, QPointF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from action_annot.model.arrays import NS_PER_S
from action_annot.model.interval import Interval
from action_annot.model.snapshot import PERSON
from action_annot.model.stamps import period_of
from action_annot.review import theme
from action_annot.review.lanes import Lane, lanes_of
from action_annot.review.session import Session
from action_annot.review.timeline_paint import LANE_PX, NAMES_PX, RULER_PX, Frame, paint_timeline

_GRIP_PX, _DRAG_PX = 5, 4
_MIN_LENGTH_S = 1.0


@dataclass
class _Grip:
    """An interval that is being dragged by one or both of its `ends`, or a new one. `span` is where it is."""

    lane: int
    interval: Interval | None
    ends: tuple[bool, bool]
    from_x: float
    span: tuple[int, int] | None = None


class TimelineView(QAbstractScrollArea):
    """A drag along the ruler seeks. One in a lane moves the selected interval, or else outlines a new one."""

    outlined = Signal(int, str, tuple)
    activated = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.lanes: list[Lane] = []
        self._length_s = self._whole_s = self._period_s = 1.0
        self._drawn: tuple[Frame, QPixmap] | None = None
        self._grip: _Grip | None = None
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.viewport().setMouseTracking(True)
        session.opened.connect(self._start_over)
        session.changed.connect(self._lay_out)
        session.selected.connect(self._show_selection)
        session.moved.connect(self._follow)

    @property
    def frame(self) -> Frame:
        start_s, size = self.horizontalScrollBar().value() / 1000, self.viewport().size()
        scrolled_px = self.verticalScrollBar().value()
        return Frame(
            self._session, start_s, self._length_s, self._period_s, size.width(), size.height(), scrolled_px
        )

    def zoom(self, factor: float, about_s: float | None = None) -> None:
        """About the current moment, unless another is given."""
        about_s = self._session.seconds(self._session.stamp_ns) if about_s is None else about_s
        share = (about_s - self.frame.start_s) / self._length_s
        self._length_s = min(max(self._length_s / factor, _MIN_LENGTH_S), self._whole_s)
        self._fit_scroll_bars()
        self.horizontalScrollBar().setValue(round(1000 * (about_s - share * self._length_s)))

    def show_at_most(self, length_s: float) -> None:
        self.zoom(max(self._length_s / length_s, 1))

    def paintEvent(self, event: QPaintEvent) -> None:
        frame, session = self.frame, self._session
        with QPainter(self.viewport()) as painter:
            if not session.is_open:
                return painter.fillRect(self.rect(), theme.BASE)
            painter.drawPixmap(0, 0, self._still_part(frame))
            painter.setClipRect(NAMES_PX, RULER_PX, frame.width, frame.height)
            painter.setPen(QPen(theme.TEXT, 2))
            if (grip := self._grip) and grip.span:
                painter.setBrush(theme.faded(theme.ACCENT, 150))
                painter.drawRect(frame.bar(grip.lane, *grip.span))
            elif (one := session.interval) and (lane := self._selected_lane()) is not None:
                painter.drawRect(frame.bar(lane, one.start_ns, one.end_ns))
            painter.setClipRect(NAMES_PX, 0, frame.width, frame.height)
            painter.setPen(QPen(theme.WRONG, 2))
            return painter.drawLine(QLineF(x := frame.x(session.stamp_ns), 0, x, frame.height))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_scroll_bars()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier or event.position().y() < RULER_PX:
            self.zoom(1.3 ** (event.angleDelta().y() / 120), self.frame.seconds_at(event.position().x()))
        else:
            super().wheelEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        place, session = event.position(), self._session
        self._grip = None
        if session.is_open and place.y() < RULER_PX:
            self._seek(place)
        elif session.is_open and event.button() == Qt.MouseButton.LeftButton:
            self._grip = self._grip_at(place)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        place, grip = event.position(), self._grip
        if not self._session.is_open:
            return
        if not event.buttons():
            is_on_end = (grip := self._grip_at(place)) and grip.interval and not all(grip.ends)
            self.viewport().setCursor(
                Qt.CursorShape.SizeHorCursor if is_on_end else Qt.CursorShape.ArrowCursor
            )
        elif not grip:
            self._seek(place)
        elif (
            grip.from_x > NAMES_PX
            and self.lanes[grip.lane].track.label == PERSON
            and (grip.span or abs(place.x() - grip.from_x) > _DRAG_PX)
        ):
            self._drag(grip, place.x())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        grip, self._grip, session = self._grip, None, self._session
        if grip and grip.span and grip.interval:
            session.attempt(
                partial(session.change_interval, grip.interval, start_ns=grip.span[0], end_ns=grip.span[1])
            )
        elif grip and grip.span:
            self.outlined.emit(self.lanes[grip.lane].track.track_id, self.lanes[grip.lane].kind, grip.span)
        elif grip:
            also = bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier)
            interval = None if also else self._interval_at(grip.lane, grip.from_x)
            session.select(
                interval.track_id if interval else self.lanes[grip.lane].track.track_id, interval, also=also
            )
            if not also:
                self._seek(event.position())
        self.viewport().update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.position().y() >= RULER_PX and self._grip_at(event.position()):
            self.activated.emit()

    def _drag(self, grip: _Grip, x: float) -> None:
        session, frame = self._session, self.frame
        if one := grip.interval:
            old_s = [session.seconds(one.start_ns), session.seconds(one.end_ns)]
        else:
            old_s = [frame.seconds_at(grip.from_x)] * 2
        new_s = old_s + np.array(grip.ends) * (x - grip.from_x) / frame.px_per_s
        first_ns, second_ns = map(session.stamp_at, new_s.tolist())
        grip.span = min(first_ns, second_ns), max(first_ns, second_ns)
        session.seek(first_ns if grip.ends[0] else second_ns)
        self.viewport().update()

    def _grip_at(self, place: QPointF) -> _Grip | None:
        lane, chosen = self.frame.lane_at(place.y()), self._session.interval
        if place.y() < RULER_PX or lane >= len(self.lanes):
            return None
        if chosen and lane == self._selected_lane():
            bar = self.frame.bar(lane, chosen.start_ns, chosen.end_ns)
            to_start, to_end = abs(place.x() - bar.left()), abs(place.x() - bar.right())
            if min(to_start, to_end) <= _GRIP_PX:
                return _Grip(lane, chosen, (to_start < to_end, to_start >= to_end), place.x())
            if bar.left() < place.x() < bar.right():
                return _Grip(lane, chosen, (True, True), place.x())
        return _Grip(lane, None, (False, True), place.x())

    def _interval_at(self, lane: int, x: float) -> Interval | None:
        bars = ((one, self.frame.bar(lane, one.start_ns, one.end_ns)) for one in self.lanes[lane].intervals)
        return next((one for one, bar in bars if max(bar.left(), NAMES_PX) <= x <= bar.right()), None)

    def _selected_lane(self) -> int | None:
        session = self._session
        own = (i for i, lane in enumerate(self.lanes) if lane.track.track_id in session.track_ids[-1:])
        one = session.interval
        return next(
            (
                i
                for i in own
                if not one or (self.lanes[i].kind == one.kind and one in self.lanes[i].intervals)
            ),
            None,
        )

    def _seek(self, place: QPointF) -> None:
        if place.x() > NAMES_PX:
            self._session.seek(self._session.stamp_at(self.frame.seconds_at(place.x())))

    def _still_part(self, frame: Frame) -> QPixmap:
        if not self._drawn or self._drawn[0] != frame:
            pixmap = QPixmap(self.viewport().size() * self.devicePixelRatio())
            pixmap.setDevicePixelRatio(self.devicePixelRatio())
            with QPainter(pixmap) as painter:
                painter.setFont(self.font())
                paint_timeline(painter, frame, self.lanes)
            self._drawn = frame, pixmap
        return self._drawn[1]

    def _start_over(self) -> None:
        stamps_ns = self._session.stamps_ns
        self._length_s = self._whole_s = max(self._session.seconds(int(stamps_ns[-1])), _MIN_LENGTH_S)
        self._period_s = period_of(stamps_ns) / NS_PER_S

    def _lay_out(self) -> None:
        self.lanes, self._drawn, self._grip = lanes_of(self._session), None, None
        self._fit_scroll_bars()

    def _fit_scroll_bars(self) -> None:
        """The one across counts milliseconds, and the one down pixels."""
        across, down = self.horizontalScrollBar(), self.verticalScrollBar()
        room_px = self.viewport().height() - RULER_PX
        for bar, whole, page in (
            (across, 1000 * self._whole_s, 1000 * self._length_s),
            (down, len(self.lanes) * LANE_PX, room_px),
        ):
            bar.setRange(0, max(round(whole - page), 0))
            bar.setPageStep(round(page))
            bar.setSingleStep(round(page / 12))
        self.viewport().update()

    def _show_selection(self) -> None:
        lane, frame = self._selected_lane(), self.frame
        if lane is not None and not RULER_PX <= frame.top(lane) <= frame.height - LANE_PX:
            self.verticalScrollBar().setValue((lane - 1) * LANE_PX)
        self._drawn = None
        self.viewport().update()

    def _follow(self) -> None:
        now_s = self._session.seconds(self._session.stamp_ns)
        if not (self._grip or 0 <= now_s - self.frame.start_s <= self._length_s):
            self.horizontalScrollBar().setValue(round(1000 * (now_s - self._length_s / 4)))
        self.viewport().update()
