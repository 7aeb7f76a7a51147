"""Whether the graph's results can be trusted. Silence is measured on the steady clock, in sensor periods."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from enum import IntEnum

from action_annot.model.frames import Frame
from action_annot.sensors.pace import Pace

_STAGE_SILENCE_S = 1.0


class Level(IntEnum):
    BLIND = 0
    DEGRADED = 1
    OK = 2


@dataclass(frozen=True)
class SensorHealth:
    name: str
    alive: bool
    age_s: float
    period_s: float


@dataclass(frozen=True)
class Verdict:
    level: Level
    reasons: tuple[str, ...]
    sensors: tuple[SensorHealth, ...]


class Health:
    """Judges by what comes out of the stages, so that no fault before them can go unseen."""

    def __init__(self, missed_periods: float) -> None:
        self._missed_periods = missed_periods
        self._sensors: dict[str, Pace] = defaultdict(Pace)
        self._captures: dict[str, Pace] = defaultdict(Pace)
        self._tracks, self._actions = Pace(), Pace()

    def expect(self, sensors: Iterable[str]) -> None:
        for name in sensors:
            self._sensors.setdefault(name, Pace())

    def saw_tracks(self, sensors: Iterable[str], stamp_s: float, now_s: float) -> None:
        self._tracks.beat(now_s)
        for name in sensors:
            self._sensors[name].beat(now_s)
            self._captures[name].beat(stamp_s)

    def saw_actions(self, now_s: float) -> None:
        self._actions.beat(now_s)

    def judge(self, now_s: float, problems: Collection[str]) -> Verdict:
        """`problems` are what the nodes report of themselves."""
        sensors = tuple(self._sensor_health(name, now_s) for name in sorted(self._sensors))
        if not any(sensor.alive for sensor in sensors):
            return Verdict(Level.BLIND, ("No tracks are coming.", *problems), sensors)
        reasons = [f"{sensor.name} is silent." for sensor in sensors if not sensor.alive]
        # Skeletons may skip frame sets, so they get more time.
        if now_s - self._actions.last_s > max(_STAGE_SILENCE_S, self._missed_periods * self._tracks.period_s):
            reasons.append("No skeletons or actions are coming.")
        return Verdict(Level.DEGRADED if reasons or problems else Level.OK, (*reasons, *problems), sensors)

    def _sensor_health(self, name: str, now_s: float) -> SensorHealth:
        # Tracks come in a burst when a stage catches up, and slower than their stamps in a slow simulation.
        period_s = max(self._sensors[name].period_s, self._captures[name].period_s)
        age_s = now_s - self._sensors[name].last_s
        return SensorHealth(name, age_s <= self._missed_periods * period_s, age_s, period_s)


def why_blind(sensor: str, frame: Frame | None) -> str | None:
    """Why an image that has arrived is of no use, if so. `frame` is None if it cannot be decoded."""
    if frame is None:
        return f"{sensor}'s depth is damaged, or has changed size. Check its driver, and restart the graph."
    return None if frame.has_depth else f"{sensor} sees nothing. Is it covered or dazzled, or its unit wrong?"
