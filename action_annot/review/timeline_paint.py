"""Where things are on the timeline, and how they are drawn."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from action_annot.model.interval import Interval
from action_annot.model.labels import BY_PERSON, UNKNOWN
from action_annot.model.snapshot import PERSON
from action_annot.review import theme
from action_annot.review.lanes import Lane
from action_annot.review.session import REPAIRED, Session

NAMES_PX, RULER_PX, LANE_PX, _MARGIN_PX = 132, 24, 20, 8
_TICKS_S = 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1800, 3600, 36000
_TICK_PX, _LABELLED_PX = 70, 22
_LEFT = Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignLeft


@dataclass(frozen=True)
class Frame:
    """The part of the timeline that a widget of this `width` shows. A frame set lasts `period_s`."""

    session: Session
    start_s: float
    length_s: float
    period_s: float
    width: int
    height: int
    scrolled_px: int

    @property
    def px_per_s(self) -> float:
        return max(self.width - NAMES_PX - 2 * _MARGIN_PX, 1) / self.length_s

    def x(self, stamp_ns: int) -> float:
        return NAMES_PX + _MARGIN_PX + (self.session.seconds(stamp_ns) - self.start_s) * self.px_per_s

    def seconds_at(self, x: float) -> float:
        return self.start_s + (x - NAMES_PX - _MARGIN_PX) / self.px_per_s

    def top(self, lane: int) -> int:
        return RULER_PX + lane * LANE_PX - self.scrolled_px

    def lane_at(self, y: float) -> int:
        return int((y - RULER_PX + self.scrolled_px) // LANE_PX)

    def bar(self, lane: int, start_ns: int, end_ns: int) -> QRectF:
        """It reaches halfway to the frame sets beside it, and not far beyond the widget."""
        half_px = self.period_s * self.px_per_s / 2
        left, right = max(self.x(start_ns) - half_px, -20), min(self.x(end_ns) + half_px, self.width + 20)
        return QRectF(left, self.top(lane) + 2, max(right - left, 1), LANE_PX - 3)


def clock(seconds: float, digits: int = 0) -> str:
    minutes, seconds = divmod(round(seconds, digits), 60)
    return f"{minutes:.0f}:{seconds:0{2 + digits + bool(digits)}.{digits}f}"


def paint_timeline(painter: QPainter, frame: Frame, lanes: Sequence[Lane]) -> None:
    """All but what moves with the time or the pointer."""
    painter.fillRect(0, 0, frame.width, frame.height, theme.BASE)
    for index in range(frame.lane_at(RULER_PX), min(frame.lane_at(frame.height) + 1, len(lanes))):
        _paint_lane(painter, frame, index, lanes[index])
    _paint_ruler(painter, frame)


def _paint_lane(painter: QPainter, frame: Frame, index: int, lane: Lane) -> None:
    session, track, top = frame.session, lane.track, frame.top(index)
    colour, is_selected = theme.track_colour(track.track_id, track.label), track.track_id in session.track_ids
    if is_selected:
        painter.fillRect(0, top, frame.width, LANE_PX, theme.faded(theme.ACCENT, 45))
    painter.fillRect(
        frame.bar(index, track.start_ns, track.end_ns), theme.faded(colour, 150 if lane.is_first else 22)
    )
    reached = 0.0
    for one in lane.intervals:
        bar = frame.bar(index, one.start_ns, one.end_ns)
        if bar.right() > max(NAMES_PX, reached + 0.5) and bar.left() < frame.width:
            _paint_interval(painter, bar, one, track.label == PERSON)
            reached = bar.right()
    if lane.is_first and session.layer == REPAIRED:
        for stamp_ns in session.annotation.revision.key_stamps_ns(track.track_id):
            _paint_mark(painter, frame.x(stamp_ns), top + LANE_PX / 2, theme.TEXT, both_ways=True)
    painter.fillRect(0, top, NAMES_PX, LANE_PX, theme.ACCENT.darker(170) if is_selected else theme.PANEL)
    painter.fillRect(0, top, 4, LANE_PX, colour)
    if lane.is_first:
        painter.fillRect(0, top, frame.width, 1, theme.LINE)
    painter.setPen(theme.TEXT if lane.is_first else theme.FAINT)
    area = QRectF(10 if lane.is_first else 20, top, NAMES_PX - 28, LANE_PX)
    name = painter.fontMetrics().elidedText(
        track.name if lane.is_first else lane.kind, Qt.TextElideMode.ElideMiddle, round(area.width())
    )
    painter.drawText(area, _LEFT, name)
    if lane.is_first and track.reviewed:
        painter.setPen(theme.ACCEPTED)
        painter.drawText(QRectF(NAMES_PX - 16, top, 16, LANE_PX), _LEFT, "✓")


def _paint_interval(painter: QPainter, bar: QRectF, interval: Interval, is_own: bool) -> None:
    colour = theme.interval_colour(interval)
    painter.fillRect(bar.adjusted(0, 0, -1 if bar.width() > 3 else 0, 0), colour)
    area = bar.adjusted(max(NAMES_PX - bar.left(), 0) + 4, 0, -2, 0)
    if area.width() > _LABELLED_PX:
        mark = "✎ " if interval.source == BY_PERSON else "✓ " * interval.reviewed
        other = f" · {interval.object_id if is_own else interval.track_id}" * bool(interval.object_id)
        text = painter.fontMetrics().elidedText(
            mark + interval.label + other, Qt.TextElideMode.ElideRight, round(area.width())
        )
        painter.setPen(theme.FAINT if interval.label == UNKNOWN else theme.ink_on(colour))
        painter.drawText(area, _LEFT, text)


def _paint_ruler(painter: QPainter, frame: Frame) -> None:
    painter.fillRect(0, 0, frame.width, RULER_PX, theme.PANEL)
    painter.setPen(theme.FAINT)
    painter.drawText(QRectF(10, 0, NAMES_PX, RULER_PX), _LEFT, frame.session.layer)
    painter.setClipRect(NAMES_PX, 0, frame.width, RULER_PX)
    step_s = next((step for step in _TICKS_S if step * frame.px_per_s >= _TICK_PX), _TICKS_S[-1])
    for tick in range(int(frame.start_s / step_s), int((frame.start_s + frame.length_s) / step_s) + 1):
        x = NAMES_PX + _MARGIN_PX + (tick * step_s - frame.start_s) * frame.px_per_s
        painter.drawLine(QLineF(x, 6, x, RULER_PX))
        painter.drawText(
            QRectF(x + 4, 0, _TICK_PX, RULER_PX - 6), _LEFT, clock(tick * step_s, int(step_s < 1))
        )
    for doubt in frame.session.doubts:
        _paint_mark(
            painter,
            frame.x(doubt.stamp_ns),
            RULER_PX - 9,
            theme.faded(theme.DOUBT, round(170 + 85 * doubt.weight)),
        )
    painter.setClipping(False)


def _paint_mark(painter: QPainter, x: float, y: float, colour: QColor, both_ways: bool = False) -> None:
    """A triangle that points down, or a diamond."""
    painter.setPen(QPen(theme.CANVAS, 1))
    painter.setBrush(colour)
    painter.drawPolygon([QPointF(x + a, y + b) for a, b in ((-7, 0), (0, 8), (7, 0), (0, -8 * both_ways))])
    painter.setBrush(Qt.BrushStyle.NoBrush)
