"""Drawing what is in the world, as one camera sees it in a part of a widget."""

from collections.abc import Iterable

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from action_annot.drawing.colours import bone_rgb
from action_annot.model.arrays import NS_PER_S, Floats
from action_annot.model.camera import Camera
from action_annot.model.skeleton import BONES
from action_annot.model.snapshot import PERSON, Entity
from action_annot.review import theme
from action_annot.review.session import PART, PATHS, SKELETONS, Session

_PAST_S, _FUTURE_S, _SELECTED_FACTOR = 5, 2, 6
_MAX_PATH_POINTS = 120
_MAX_PX = 1e4


class Sketch:
    def __init__(self, painter: QPainter, camera: Camera, area: QRectF) -> None:
        self.painter, self.camera, self.area = painter, camera, area
        self._scale = area.width() / camera.intrinsics.width
        self._tags: list[QRectF] = []

    def on_screen(self, pixels: Floats) -> Floats:
        """From the camera's pixels (..., 2)."""
        return (pixels + 0.5) * self._scale + (self.area.left(), self.area.top())

    def project(self, points: Floats) -> Floats:
        return self.on_screen(self.camera.project(points.reshape(-1, 3))).reshape(*points.shape[:-1], 2)

    def lines(self, ends: Floats, colour: QColor, width: float = 1, dashed: bool = False) -> None:
        """`ends` (n, 2, 3)."""
        rows = self.project(ends).reshape(-1, 4)
        self.pen(colour, width, dashed)
        self.painter.drawLines([QLineF(*row) for row in rows[(np.abs(rows) < _MAX_PX).all(axis=1)].tolist()])

    def path(self, points: Floats, colour: QColor, width: float = 1, dashed: bool = False) -> None:
        self.lines(np.stack([points[:-1], points[1:]], axis=1), colour, width, dashed)

    def pen(self, colour: QColor, width: float = 1, dashed: bool = False) -> None:
        style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
        self.painter.setPen(QPen(colour, width, style, Qt.PenCapStyle.RoundCap))

    def tag(self, text: str, x: float, y: float, colour: QColor) -> None:
        """Above a place on the screen, clear of other tags, and within the area."""
        metrics, area = self.painter.fontMetrics(), self.area
        if np.isfinite([x, y]).all() and area.adjusted(-30, -30, 30, 30).contains(x, y):
            text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, round(area.width()) - 8)
            width, height = metrics.horizontalAdvance(text) + 8, metrics.height()
            left, top = min(max(x, area.left()), area.right() - width), max(y - height, area.top())
            box = QRectF(left, top, width, height)
            while box.top() - height >= area.top() and any(map(box.intersects, self._tags)):
                box.translate(0, -2)
            self._tags.append(box)
            self.painter.fillRect(box, colour)
            self.painter.setPen(theme.ink_on(colour))
            self.painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)

    def name(self, text: str, place: Floats, colour: QColor) -> None:
        if (np.abs(pixel := self.project(place)) < _MAX_PX).all():
            self.painter.setPen(colour)
            self.painter.drawText(QPointF(*(pixel + np.array([5, -5])).tolist()), text)

    def bodies(self, session: Session, entities: Iterable[Entity], stamp_ns: int) -> None:
        """Their walking paths and skeletons."""
        for entity in entities:
            is_selected = entity.id in session.track_ids
            if session.shows(PART, PATHS) and (entity.label == PERSON or is_selected):
                course, colour = session.course(entity.id), theme.track_colour(entity.id, entity.label)
                for seconds, alpha in ((-_PAST_S, 255), (_FUTURE_S, 110)):
                    far_ns = stamp_ns + seconds * (_SELECTED_FACTOR if is_selected else 1) * NS_PER_S
                    places = course.between(*sorted((stamp_ns, far_ns))).centers * (1, 1, 0)
                    self.path(places[:: len(places) // _MAX_PATH_POINTS + 1], theme.faded(colour, alpha), 1.5)
            if session.shows(PART, SKELETONS) and entity.skeleton:
                for rgb, bones in _BONES_BY_COLOUR.items():
                    self.lines(entity.skeleton.joints[bones], QColor(*rgb), 1 + self.area.width() / 600)


_BONES_BY_COLOUR = {
    rgb: np.array([bone for bone in BONES if bone_rgb(bone[1]) == rgb])
    for rgb in {bone_rgb(end) for _, end in BONES}
}
