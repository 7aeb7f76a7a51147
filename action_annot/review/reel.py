"""The pictures and the cloud of the current moment, read from the bag on another thread."""

from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from action_annot.annotation.store import BACKGROUND, Annotation
from action_annot.drawing.overlay import picture_of
from action_annot.model.errors import ActionAnnotError
from action_annot.model.snapshot import Entity
from action_annot.review.session import Session
from action_annot.review.workers import Worker

if TYPE_CHECKING:
    from action_annot.drawing.fused import FusedCloud


@dataclass(frozen=True, eq=False)
class Shot:
    """Both by sensor."""

    stamp_ns: int
    pictures: dict[str, QImage] = field(default_factory=dict)
    clouds: dict[str, "FusedCloud"] = field(default_factory=dict)


class Reel(QObject):
    """`shot` and `entities` are always of one moment. `problem` says why there are no images."""

    shown = Signal()
    bag_missing = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self._reader, self.worker = session, _Reader(), Worker(self)
        self.shot, self.entities, self.problem = Shot(0), list[Entity](), ""
        self._is_ready = False
        self.worker.failed.connect(self._go_without)
        session.opened.connect(self.load)
        session.moved.connect(self._fetch)
        session.changed.connect(lambda: self._show(self.shot))

    def load(self, bag: Path | None = None) -> None:
        """`bag` is where the user says that the recording has gone."""
        annotation = self._session.annotation
        self._is_ready, self.problem = False, "Reading the recording…"
        self.worker.cancel()
        self.worker.ask(partial(self._reader.open, annotation.folder, bag), partial(self._loaded, bag))
        self._show(Shot(self._session.stamp_ns))

    def close(self) -> None:
        self.worker.close(self._reader.close)

    def _loaded(self, bag: Path | None, problem: str) -> None:
        annotation = self._session.annotation
        if problem:
            self._go_without(problem)
            if annotation.rig.sensors and annotation.bag and not annotation.bag.exists():
                self.bag_missing.emit()
            return
        self._is_ready = True
        self._fetch()
        if bag:
            self._session.keep_bag(bag)

    def _go_without(self, problem: str) -> None:
        if problem != self.problem:
            self._session.said.emit(problem)
        self.problem = problem
        self._show(Shot(self._session.stamp_ns))

    def _fetch(self) -> None:
        if self._is_ready:
            self.worker.ask(partial(self._reader.shot, self._session.stamp_ns), self._show)
        else:
            self._show(Shot(self._session.stamp_ns))

    def _show(self, shot: Shot) -> None:
        self.shot, self.entities = shot, self._session.entities(shot.stamp_ns)
        self.problem = "" if shot.pictures else self.problem
        self.shown.emit()


class _Reader:
    """It lives on the worker's thread, as SQLite asks."""

    def __init__(self) -> None:
        self._open = ExitStack()

    def open(self, folder: Path, bag: Path | None) -> str:
        """Gives what is wrong, if anything."""
        # These are slow to import, and the window can be used meanwhile.
        from action_annot.annotation.footage import Footage
        from action_annot.drawing.fused import Fuser
        from action_annot.perception.background_file import load_background

        self.close()
        try:
            with Annotation(folder) as annotation:
                self._footage, self._rig = self._open.enter_context(Footage(annotation, bag)), annotation.rig
            self._fuser = Fuser(self._rig, load_background(folder / BACKGROUND))
        except ActionAnnotError as error:
            return str(error)
        return ""

    def shot(self, stamp_ns: int) -> Shot:
        frame_set, pictures = self._footage.at(stamp_ns), {}
        for sensor in self._rig.sensors:
            if frame := frame_set.frames.get(sensor.name):
                bgr = picture_of(sensor, frame.colour(), frame.depth_mm)
                picture = QImage(
                    bgr.data, bgr.shape[1], bgr.shape[0], bgr.strides[0], QImage.Format.Format_BGR888
                )
                pictures[sensor.name] = picture.convertedTo(QImage.Format.Format_RGB32)
        return Shot(stamp_ns, pictures, self._fuser.clouds(frame_set))

    def close(self) -> None:
        self._open.close()
