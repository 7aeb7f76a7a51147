"""Work on other threads. Its results arrive on the window's."""

from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from action_annot.model.errors import ActionAnnotError


class Worker(QObject):
    """Does one piece of work at a time. Of those that are asked for meanwhile, only the latest waits."""

    failed = Signal(str)
    progressed = Signal(float)
    rested = Signal()
    _ended = Signal(object, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = ThreadPoolExecutor(1)
        self._waiting: tuple[Callable[[], Any], Callable[[Any], None]] | None = None
        self.is_busy = self._is_cancelled = False
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def ask(self, work: Callable[[], Any], then: Callable[[Any], None]) -> None:
        self._waiting = work, then
        if not self.is_busy:
            self._start()

    def progress(self, done: int, total: int) -> None:
        """For the work to call. It raises once that is cancelled."""
        if self._is_cancelled:
            raise CancelledError
        self.progressed.emit(done / max(total, 1))

    def cancel(self) -> None:
        self._waiting, self._is_cancelled = None, True

    def close(self, last: Callable[[], None] = lambda: None) -> None:
        """Waits for the thread, which does `last` before it ends."""
        self.cancel()
        self._thread.submit(last)
        self._thread.shutdown()

    def _start(self) -> None:
        if self._waiting:
            (work, then), self._waiting, self.is_busy, self._is_cancelled = self._waiting, None, True, False
            self._thread.submit(work).add_done_callback(lambda future: self._ended.emit(future, then))

    def _deliver(self, future: Future[Any], then: Callable[[Any], None]) -> None:
        is_wanted, self.is_busy = not self._is_cancelled, False
        self._start()
        try:
            if is_wanted:
                then(future.result())
        except ActionAnnotError as error:
            self.failed.emit(str(error))
        finally:
            if not self.is_busy:
                self.rested.emit()
