"""The cell in 3D."""

from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QWheelEvent

from action_annot.drawing.colours import ZONE_RGB
from action_annot.drawing.viewpoint import Viewpoint, at_height
from action_annot.model.arrays import Floats
from action_annot.model.camera import Camera
from action_annot.model.snapshot import BOX_EDGES, Entity, corners_of
from action_annot.review import theme
from action_annot.review.reel import Reel
from action_annot.review.scene_view import SceneView, pixel_of, rectangle_around
from action_annot.review.scenery import Scenery
from action_annot.review.session import BOXES, PART, PLANES, SENSOR, SENSORS, ZONES, Session
from action_annot.review.sketch import Sketch

_RADIANS_PER_PX, _BESIDE_RAD = 0.008, 0.6
_FRAMED_TRACKS = 10
_GRID_M, _CONE_M, _AHEAD_M = 6, 0.3, 3.0
_HINTS = {
    "zones": "Click the zone's corners on the floor. Enter ends it, and Esc cancels.",
    "planes": "Click three corners of the surface. Esc cancels.",
}


@dataclass
class _Grip:
    """A box (6,) that is being moved over the floor, or resized."""

    entity: Entity
    stamp_ns: int
    resizes: bool
    box: Floats


class WorkspaceView(SceneView):
    """Dragging turns it, or with the right button shifts it. The selected box moves, or with Shift resizes.

    While `drawing` names a section of the cell file, clicks gather `corners`, and `drawn` gives them.
    """

    drawn = Signal(str, list)

    def __init__(self, session: Session, reel: Reel) -> None:
        super().__init__(session, reel)
        self.scenery = Scenery(session, reel)
        self.viewpoint = self._home = self._before = Viewpoint.around(np.empty((0, 3)))
        self.drawing: str | None = None
        self._corners: list[Floats] = []
        self._grip: _Grip | None = None
        self._shifts = False
        self.scenery.loaded.connect(lambda: self.update())
        session.opened.connect(self._frame)

    @property
    def camera(self) -> Camera:
        return self.viewpoint.camera(self.width(), self.height())

    def look(self, viewpoint: Viewpoint | None = None) -> None:
        """Without one, at the whole cell."""
        self.viewpoint = viewpoint or self._home
        self.update()

    def start_drawing(self, section: str | None) -> None:
        self.drawing, self._corners = section, []
        self.setCursor(Qt.CursorShape.CrossCursor if section else Qt.CursorShape.ArrowCursor)
        self.update()

    def end_drawing(self) -> None:
        if len(self._corners) < 3:
            return self.session.refused.emit("Click at least three corners.")
        section, corners = self.drawing, np.round(self._corners, 3).tolist()
        self.start_drawing(None)
        return self.drawn.emit(section, corners)

    def draw(self, painter: QPainter) -> None:
        area, session = QRectF(self.rect()), self.session
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(area, self.scenery.picture(self.viewpoint, self.width(), self.height()))
        sketch, tags = Sketch(painter, self.camera, area), []
        self._draw_cell(sketch)
        sketch.bodies(session, self.reel.entities, self.reel.shot.stamp_ns)
        for entity in self.reel.entities:
            box = self._grip.box if self._grip and self._grip.entity.id == entity.id else entity.box
            corners, colour = corners_of(box[:3], box[3:]), theme.track_colour(entity.id, entity.label)
            if np.isfinite(pixels := sketch.project(corners)).all():
                self.boxes.append((around := rectangle_around(pixels), entity, None))
                if session.shows(PART, BOXES):
                    ink, width = (theme.TEXT, 2) if entity.id in session.track_ids else (colour, 1.2)
                    sketch.lines(corners[BOX_EDGES], ink, width, dashed=entity.filled)
                    tags.append((entity.caption, around.left(), around.top() - 2, colour))
        for tag in tags:
            sketch.tag(*tag)
        if self.drawing:
            sketch.path(np.reshape(self._corners + self._corners[:1], (-1, 3)), theme.DOUBT, 2)
            for number, corner in enumerate(self._corners, 1):
                sketch.lines(np.array([[corner, corner + 1e-4]]), theme.DOUBT, 7)
                sketch.name(str(number), corner, theme.DOUBT)
            sketch.tag(_HINTS[self.drawing], 0, area.bottom(), theme.DOUBT)

    def click(self, event: QMouseEvent) -> None:
        if not self.drawing:
            return super().click(event)
        pixel = pixel_of(event.position())
        if self.drawing == "zones":
            corner = at_height(self.camera, pixel, 0)
        else:
            corner = self.scenery.surface_at(pixel / (self.width(), self.height()))
        if corner is None:
            return self.session.refused.emit("There is no surface at that place.")
        self._corners.append(corner)
        return self.end_drawing() if self.drawing == "planes" and len(self._corners) == 3 else None

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.look(self.viewpoint.zoomed(1.15 ** (event.angleDelta().y() / 120)))

    def begin_drag(self, start: QPointF, event: QMouseEvent) -> None:
        self._before, self._shifts = self.viewpoint, event.buttons() != Qt.MouseButton.LeftButton
        if not (self._shifts or self.drawing) and (found := self.selected_box(start)):
            resizes = bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
            self._grip = _Grip(found[1], self.reel.shot.stamp_ns, resizes, found[1].box)

    def drag(self, start: QPointF, now: QPointF) -> None:
        camera, (right, down) = self._before.camera(self.width(), self.height()), pixel_of(now - start)
        if grip := self._grip:
            center, size = grip.entity.center, grip.entity.size
            old, new = (at_height(camera, pixel_of(place), center[2]) for place in (start, now))
            if old is not None and new is not None:
                # Resized, the sides that were grasped follow the pointer, and the others stay.
                way, grown = new - old, np.maximum(size + np.sign(old - center) * (new - old), 0.05)
                grip.box = np.concatenate((center + way / 2, grown) if grip.resizes else (center + way, size))
        elif self._shifts:
            metres_per_px = self._before.distance_m / camera.intrinsics.fx
            self.viewpoint = self._before.shifted(-camera.pose[:3, :2] @ (right, down) * metres_per_px)
        else:
            self.viewpoint = self._before.turned(-right * _RADIANS_PER_PX, down * _RADIANS_PER_PX)

    def end_drag(self) -> None:
        if grip := self._grip:
            self._grip = None
            self.session.edit(lambda editor: editor.set_box(grip.entity.id, grip.stamp_ns, grip.box.tolist()))

    def _draw_cell(self, sketch: Sketch) -> None:
        session, steps = self.session, np.arange(-_GRID_M, _GRID_M + 1)
        middle = np.round(self._home.target) * (1, 1, 0)
        grid = middle + np.stack(np.meshgrid(steps, steps, [0]), axis=-1)[:, :, 0]
        for rows in (grid, grid.swapaxes(0, 1)):
            ends = np.stack([rows[:, :-1:2], rows[:, 2::2]], axis=2)
            sketch.lines(ends.reshape(-1, 2, 3), theme.faded(theme.FAINT, 45))
        for sensor in session.annotation.rig.sensors if session.shows(PART, SENSORS) else ():
            lens, eye = sensor.view.intrinsics, sensor.view.position
            pixels = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)]) * (lens.width, lens.height)
            rim = eye + _CONE_M * sensor.view.rays(pixels)
            colour = theme.TEXT if session.shows(SENSOR, sensor.name) else theme.LINE
            sketch.path(rim, colour)
            sketch.lines(np.stack(np.broadcast_arrays(eye, rim), axis=1), colour)
            sketch.name(sensor.name, eye, colour)
        for name, zone in (
            (session.cell.exits | session.cell.zones).items() if session.shows(PART, ZONES) else ()
        ):
            sketch.path(outline := np.pad(zone.outline(), ((0, 0), (0, 1))), QColor(*ZONE_RGB), 2)
            sketch.name(name, outline[0], QColor(*ZONE_RGB))
        for name, plane in session.cell.planes.items() if session.shows(PART, PLANES) else ():
            sketch.path(plane.outline(), theme.ACCEPTED, 2)
            sketch.name(name, plane.outline()[0], theme.ACCEPTED)

    def _frame(self) -> None:
        """From beside the first sensor, taking in the sensors and what they face; or else some tracks."""
        cameras = [sensor.depth for sensor in self.session.annotation.rig.sensors]
        places = [one.position + reach_m * one.pose[:3, 2] for one in cameras for reach_m in (0, _AHEAD_M)]
        if not cameras:
            for track_id in list(self.session.tracks)[:_FRAMED_TRACKS]:
                places += list(self.session.course(track_id).centers[::10])
        home = Viewpoint.around(np.reshape(places, (-1, 3)))
        if cameras:
            back_x, back_y, _ = -cameras[0].pose[:3, 2]
            home = replace(home, yaw=float(np.arctan2(back_y, back_x)) + _BESIDE_RAD)
        if home != self._home:
            self.viewpoint = self._home = home
        self.start_drawing(None)
