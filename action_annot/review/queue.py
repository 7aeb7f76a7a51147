"""What is left to look at, across all annotations: doubts and proposals."""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from action_annot.annotation.anchoring import track_at
from action_annot.annotation.doubts import Doubt, open_doubts
from action_annot.annotation.proposals import Proposal
from action_annot.annotation.store import Annotation
from action_annot.model.arrays import NS_PER_S
from action_annot.model.errors import ActionAnnotError, EditError, StoreError
from action_annot.review.session import REPAIRED, Session


@dataclass(frozen=True)
class Task:
    folder: Path
    seconds: float
    about: Doubt | Proposal

    @property
    def moment(self) -> object:
        """What stays the same when an edit gives it another track."""
        return (self.folder, replace(self.about, track_id=0)) if isinstance(self.about, Doubt) else self.about

    @property
    def text(self) -> str:
        if isinstance(one := self.about, Doubt):
            return str(one)
        return f"{one.label}?" + (f" For {(one.span[1] - one.span[0]) / NS_PER_S:.1f} s" if one.span else "")


@dataclass(frozen=True)
class Standing:
    """How far the review of one annotation is."""

    doubts: tuple[Task, ...] = ()
    status: str = "…"
    is_reviewed: bool = False
    first_ns: int = 0
    is_readable: bool = True

    @classmethod
    def of(cls, annotation: Annotation, open_ones: Sequence[Doubt]) -> "Standing":
        first_ns = annotation.meta["span_ns"][0]
        doubts = tuple(
            Task(annotation.folder, (one.stamp_ns - first_ns) / NS_PER_S, one) for one in open_ones
        )
        tracks = annotation.revision.tracks.values()
        left = sum(not track.reviewed for track in tracks)
        is_reviewed = bool(annotation.log.done) and not (left or doubts)
        status = f"{len(doubts)} doubtful" if doubts else f"{left} to accept" if left else "nothing in view"
        return cls(doubts, "✓ reviewed" if is_reviewed else status, is_reviewed, first_ns)


class Queue(QObject):
    """`tasks` has the proposals first, and then the doubts by weight. `current` was last jumped to."""

    changed = Signal()
    jumped = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.standings: dict[Path, Standing] = {}
        self.tasks: list[Task] = []
        self.current: Task | None = None
        self._place = 0
        self._proposals: list[Task] = []
        self._unread: deque[Path] = deque()
        # One annotation at a time, so that a thousand of them leave the window responsive.
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._read_next)
        session.changed.connect(self._read_open)

    @property
    def is_reading(self) -> bool:
        return self._timer.isActive()

    def include(self, folders: Sequence[Path]) -> None:
        self._unread += [folder for folder in folders if folder not in self.standings]
        self.standings |= {folder: Standing() for folder in self._unread if folder not in self.standings}
        self._timer.start()

    def open_first_of(self, folders: Sequence[Path]) -> None:
        """Passes over those that cannot be read."""
        for folder in folders[:-1]:
            with suppress(StoreError):
                return self._session.open(folder)
        return self._session.open(folders[-1])

    def stop(self) -> None:
        self._timer.stop()

    def propose(self, proposals: Sequence[Proposal]) -> None:
        self._proposals = [
            Task(p.folder, (p.stamp_ns - self.standings[p.folder].first_ns) / NS_PER_S, p) for p in proposals
        ]
        self.current, self._place = None, 0
        self._sort()

    def step(self, way: int) -> None:
        """To the next task, or the one before."""
        if not self.tasks:
            raise EditError("Nothing doubtful is left.")
        self.go_to(self.tasks[(self._place + (way if self.current else min(way, 0))) % len(self.tasks)])

    def go_to(self, task: Task) -> None:
        session, about = self._session, task.about
        if task.folder != session.annotation.folder:
            session.open(task.folder)
        session.show_layer(REPAIRED)
        session.seek(about.stamp_ns)
        with suppress(EditError):
            track_id = (
                about.track_id
                if isinstance(about, Doubt)
                else track_at(session.annotation.revision, about.anchor)
            )
            session.select(track_id if track_id in session.tracks else None)
        self.current = task
        self._sort()
        self.jumped.emit()

    def answer(self, agrees: bool) -> None:
        """Takes the current task off the queue, and goes on. A proposal is made true if one `agrees`."""
        if not (task := self.current) or task.folder != self._session.annotation.folder:
            self.step(1)  # Nothing is at hand, or an edit has mended it.
            return
        if isinstance(about := task.about, Proposal):
            if agrees:
                self._session.edit(about.accept)
            self._proposals.remove(task)
            self._sort()
        elif agrees:
            self._session.edit(lambda editor: editor.settle(about))
        if self.tasks:
            self.step(1)

    def _read_open(self) -> None:
        self.standings[self._session.annotation.folder] = Standing.of(
            self._session.annotation, self._session.doubts
        )
        self._sort()

    def _read_next(self) -> None:
        if not self._unread:
            self._timer.stop()
            return self._sort()
        if self.standings[folder := self._unread.popleft()] == Standing():
            try:
                with Annotation(folder) as annotation:
                    self.standings[folder] = Standing.of(annotation, open_doubts(annotation))
            except ActionAnnotError as error:
                self.standings[folder] = Standing(status="unreadable", is_readable=False)
                self._session.refused.emit(str(error))
        return None

    def _sort(self) -> None:
        doubts = (task for standing in self.standings.values() for task in standing.doubts)
        self.tasks = self._proposals + sorted(doubts, key=lambda task: -task.about.weight)
        if old := self.current:
            same = (t for t in self.tasks if t.moment == old.moment)
            self.current = old if old in self.tasks else next(same, None)
        if self.current:
            self._place = self.tasks.index(self.current)
        self.changed.emit()
