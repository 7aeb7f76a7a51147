"""The cloud and the CAD meshes as one picture. It is made without OpenGL, so it works on any display."""

from typing import TYPE_CHECKING

import cv2
import numpy as np
from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from action_annot.drawing.viewpoint import Viewpoint
from action_annot.model.arrays import Floats, Image
from action_annot.model.camera import Camera
from action_annot.model.cell import MeshEntry
from action_annot.review import theme
from action_annot.review.reel import Reel
from action_annot.review.session import CLOUD, MESHES, PART, SENSOR, Session
from action_annot.review.workers import Worker

if TYPE_CHECKING:
    from action_annot.drawing.plant import Plant

_MAX_PIXELS = 110_000
_HOLE = np.ones((5, 5), np.uint8)


class Scenery(QObject):
    loaded = Signal()

    def __init__(self, session: Session, reel: Reel) -> None:
        super().__init__(session)
        self._session, self._reel, self.worker = session, reel, Worker(self)
        self._meshes: list[MeshEntry] = []
        self._plant: Plant | None = None
        self._plant_seen: tuple[object, Image, Floats] | None = None
        self._seen: tuple[object, QImage, Camera, Floats] | None = None
        self.worker.failed.connect(session.refused)
        session.changed.connect(self._load_meshes)

    def picture(self, viewpoint: Viewpoint, width: int, height: int) -> QImage:
        """It has fewer pixels than the view, so that each point covers more of that."""
        key = viewpoint, width, height, self._reel.shot, set(self._session.hidden), self._plant
        if not self._seen or self._seen[0] != key:
            shrink = min(np.sqrt(_MAX_PIXELS / (width * height)), 1)
            camera = viewpoint.camera(round(width * shrink), round(height * shrink))
            rgb, depths = self._render(camera, key[:3])
            picture = QImage(
                rgb.data, rgb.shape[1], rgb.shape[0], rgb.strides[0], QImage.Format.Format_RGB888
            )
            self._seen = key, picture.convertedTo(QImage.Format.Format_RGB32), camera, depths
        return self._seen[1]

    def surface_at(self, shares: Floats) -> Floats | None:
        """The world point that the last picture shows at these shares (2,) of its width and height."""
        if not self._seen:
            return None
        camera, depths = self._seen[2:]
        column, row = (shares * depths.shape[::-1]).astype(int)
        near = depths[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2]
        if not np.isfinite(near).any():
            return None
        return camera.position + camera.rays(np.array([[column, row]]))[0] * np.median(
            near[np.isfinite(near)]
        )

    def _render(self, camera: Camera, view: object) -> tuple[Image, Floats]:
        session, shape = self._session, (camera.intrinsics.height, camera.intrinsics.width)
        empty = np.array([[theme.CANVAS.red(), theme.CANVAS.green(), theme.CANVAS.blue()]], np.uint8)
        rgb, depths = np.full((*shape, 3), empty), np.full(shape, np.inf, np.float32)
        clouds = [one for name, one in self._reel.shot.clouds.items() if session.shows(SENSOR, name)]
        if clouds and session.shows(PART, CLOUD):
            cloud = clouds[0].joined(clouds)
            seen, depths = cloud.nearest_by_pixel(camera)
            rgb = np.concatenate([cloud.colours, empty]).take(seen, axis=0)
            cv2.copyTo(cv2.morphologyEx(rgb, cv2.MORPH_CLOSE, _HOLE), (seen < 0).view(np.uint8), rgb)
        if self._plant and session.shows(PART, MESHES):
            if not self._plant_seen or self._plant_seen[0] != view:
                self._plant_seen = view, *self._plant.seen_by(camera)
            _, steel, steel_depths = self._plant_seen
            # A fence must not hide who is behind it.
            rgb = np.where(
                (steel_depths < depths)[..., None], cv2.addWeighted(steel, 0.65, rgb, 0.35, 0), rgb
            )
            depths = np.minimum(depths, steel_depths)
        return rgb, depths

    def _load_meshes(self) -> None:
        def load() -> "Plant | None":
            from action_annot.drawing.plant import Plant

            return Plant(meshes) if meshes else None

        if (meshes := list(self._session.cell.meshes.values())) != self._meshes:
            self._meshes = meshes
            self.worker.ask(load, self._take)

    def _take(self, plant: "Plant | None") -> None:
        self._plant, self._plant_seen = plant, None
        self.loaded.emit()
