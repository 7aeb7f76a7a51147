"""Moving through time at the recording's rate. Frame sets that there is no time for are skipped."""

from time import monotonic

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from action_annot.model.arrays import NS_PER_S
from action_annot.review.session import Session

SPEEDS = 0.25, 0.5, 1, 2, 4, 8, 16
_TICK_MS = 10
_REPLAY_NS = NS_PER_S


class Playback(QObject):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self.speed = session, 1.0
        self._timer = QTimer(self, interval=_TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._from_ns = self._reached_ns = 0
        self._since_s = 0.0
        self._back_to_ns: int | None = None
        session.opened.connect(self.pause)

    @property
    def is_playing(self) -> bool:
        return self._timer.isActive()

    def toggle(self) -> None:
        if self.is_playing:
            return self.pause()
        if self._session.index == len(self._session.stamps_ns) - 1:
            self._session.seek(0)
        return self._play(None)

    def replay(self) -> None:
        """Plays the time around this moment, and comes back to it."""
        stamp_ns = self._back_to_ns or self._session.stamp_ns
        self._session.seek(stamp_ns - _REPLAY_NS)
        self._play(stamp_ns)

    def pause(self) -> None:
        self._timer.stop()
        self._back_to_ns = None
        self.changed.emit()

    def step(self, frames: int) -> None:
        self.pause()
        self._session.step(frames)

    def skip(self, seconds: float) -> None:
        self._session.seek(self._session.stamp_ns + round(seconds * NS_PER_S))

    def set_speed(self, index: int) -> None:
        self.speed = SPEEDS[min(max(index, 0), len(SPEEDS) - 1)]
        self._restart_clock()
        self.changed.emit()

    def _play(self, back_to_ns: int | None) -> None:
        self._back_to_ns = back_to_ns
        self._restart_clock()
        self._timer.start()
        self.changed.emit()

    def _restart_clock(self) -> None:
        self._from_ns = self._reached_ns = self._session.stamp_ns
        self._since_s = monotonic()

    def _tick(self) -> None:
        session, back_to_ns = self._session, self._back_to_ns
        if session.stamp_ns != self._reached_ns:  # Someone has jumped.
            self._restart_clock()
        now_ns = self._from_ns + round((monotonic() - self._since_s) * self.speed * NS_PER_S)
        session.seek(now_ns)
        self._reached_ns = session.stamp_ns
        if now_ns > session.stamps_ns[-1] or (back_to_ns and now_ns > back_to_ns + _REPLAY_NS):
            self.pause()
            session.seek(back_to_ns or now_ns)
