"""Every sensor's image, with the results drawn over it."""

from dataclasses import dataclass
from math import ceil

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter

from action_annot.model.arrays import Floats, Mask
from action_annot.model.camera import Sensor
from action_annot.review import theme
from action_annot.review.reel import Reel
from action_annot.review.scene_view import SceneView, pixel_of, rectangle_around
from action_annot.review.session import BOXES, PART, SENSOR, Session
from action_annot.review.sketch import Sketch

_GAP_PX, _GRIP_PX = 2, 5


@dataclass
class _Grip:
    """A box that is being dragged by some of its `edges`. Both boxes are in the sensor's pixels."""

    track_id: int
    stamp_ns: int
    sensor: str
    edges: Mask
    old: Floats
    new: Floats


class ImageView(SceneView):
    """A double click shows one sensor alone. The selected track's boxes can be dragged."""

    def __init__(self, session: Session, reel: Reel) -> None:
        super().__init__(session, reel)
        self._alone: str | None = None
        self._grip: _Grip | None = None

    def show_next_alone(self) -> None:
        choices = [None, *(sensor.name for sensor in self._sensors())]
        self._alone = (
            choices[(choices.index(self._alone) + 1) % len(choices)] if self._alone in choices else None
        )
        self.update()

    def tiles(self) -> dict[Sensor, QRectF]:
        """In the grid that makes them largest."""
        sensors = [one for one in self._sensors() if one.name == self._alone] or self._sensors()
        shapes = [np.array([one.view.intrinsics.width / one.view.intrinsics.height, 1]) for one in sensors]
        if not sensors:
            return {}
        room, widest = np.array([self.width(), self.height()]), np.max(shapes, axis=0)
        grids = [np.array([columns, ceil(len(sensors) / columns)]) for columns in range(1, len(sensors) + 1)]
        grid = max(grids, key=lambda one: (room / one / widest).min())
        cell = widest * (room / grid / widest).min()
        tiles = {}
        for index, (sensor, shape) in enumerate(zip(sensors, shapes, strict=True)):
            size = shape * ((cell - _GAP_PX) / shape).min()
            corner = (room - grid * cell) / 2 + cell * divmod(index, grid[0])[::-1] + (cell - size) / 2
            tiles[sensor] = QRectF(*corner.round().tolist(), *size.round().tolist())
        return tiles

    def draw(self, painter: QPainter) -> None:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        for sensor, area in self.tiles().items():
            painter.setClipRect(area)
            if picture := self.reel.shot.pictures.get(sensor.name):
                painter.drawImage(area, picture)
            else:
                painter.fillRect(area, theme.BASE)
            sketch, tags = Sketch(painter, sensor.view, area), []
            seen = [entity for entity in self.reel.entities if sensor.name in entity.boxes]
            sketch.bodies(self.session, seen, self.reel.shot.stamp_ns)
            for entity in seen:
                grip, is_selected = self._grip, entity.id in self.session.track_ids
                is_dragged = grip and (grip.track_id, grip.sensor) == (entity.id, sensor.name)
                corners = np.reshape(grip.new if grip and is_dragged else entity.boxes[sensor.name], (2, 2))
                box = rectangle_around(sketch.on_screen(corners - 0.5))
                colour = theme.track_colour(entity.id, entity.label)
                self.boxes.append((box, entity, sensor.name))
                if self.session.shows(PART, BOXES):
                    sketch.pen(theme.TEXT if is_selected else colour, 2.5 if is_selected else 1.5)
                    painter.drawRect(box)
                    tags.append((entity.caption, box.left(), box.top(), colour))
            for tag in tags:
                sketch.tag(*tag)
            has_lost = self.reel.shot.pictures and not picture
            sketch.tag(sensor.name + ": no image" * bool(has_lost), area.left(), area.bottom(), theme.CANVAS)
        painter.setClipping(False)
        if self.reel.problem:
            painter.setPen(theme.FAINT)
            flags = Qt.AlignmentFlag.AlignHCenter | Qt.TextFlag.TextWordWrap
            painter.drawText(self.rect().adjusted(16, 16, -16, -16), flags, self.reel.problem)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self.session.is_open:
            hit = (sensor.name for sensor, area in self.tiles().items() if area.contains(event.position()))
            self._alone = None if self._alone else next(hit, None)
            self.update()

    def begin_drag(self, start: QPointF, event: QMouseEvent) -> None:
        if (found := self.selected_box(start, _GRIP_PX)) and (sensor := found[2]):
            edges = np.abs(np.array(found[0].getCoords()) - np.tile(pixel_of(start), 2)) <= _GRIP_PX
            box = np.array(found[1].boxes[sensor], float)
            self._grip = _Grip(found[1].id, self.reel.shot.stamp_ns, sensor, edges | ~edges.any(), box, box)

    def drag(self, start: QPointF, now: QPointF) -> None:
        if grip := self._grip:
            scale = next(
                s.view.intrinsics.width / a.width() for s, a in self.tiles().items() if s.name == grip.sensor
            )
            grip.new = grip.old + grip.edges * np.tile(pixel_of(now - start), 2) * scale

    def end_drag(self) -> None:
        if grip := self._grip:
            self._grip, box = None, np.sort(grip.new.reshape(2, 2), axis=0).ravel().tolist()
            self.session.edit(lambda editor: editor.set_box(grip.track_id, grip.stamp_ns, box, grip.sensor))

    def _sensors(self) -> list[Sensor]:
        return [one for one in self.session.annotation.rig.sensors if self.session.shows(SENSOR, one.name)]
