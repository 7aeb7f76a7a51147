"""The causal stage for pairs."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import combinations
from math import dist

from action_annot.actions.pairs.contacts import HOLDS
from action_annot.actions.pairs.events import events_between
from action_annot.actions.pairs.forecast import LOOKS_BACK_S, forecast_contact
from action_annot.actions.trail import RecentTrails, Trail
from action_annot.model.arrays import NS_PER_S, Floats
from action_annot.model.labels import PAIR, ROLE, Label
from action_annot.model.pair_event import ContactForecast, PairEvent
from action_annot.model.settings import PairSettings
from action_annot.model.skeleton import Joint, joints_of
from action_annot.model.snapshot import Snapshot

_MEMORY_S = 4.5
_LOOK_EVERY_NS = 0.13 * NS_PER_S
_PAIR_EVERY_NS, _CLOSE_PAIR_EVERY_NS = 0.5 * NS_PER_S, 0.25 * NS_PER_S
_CLOSE_M = 1.6
_JUST_NOW_NS = 0.15 * NS_PER_S


class PairRecogniser:
    """After each step, `events` holds what is going on, and `forecasts` one for each who might reach out."""

    def __init__(self, settings: PairSettings) -> None:
        self._settings = settings
        self._recent = RecentTrails(_MEMORY_S)
        self._pairs: dict[tuple[int, int], tuple[int, list[PairEvent]]] = {}
        self._phases: dict[tuple[int, int, str], float] = {}
        self._looked_ns = 0
        self.events: list[PairEvent] = []
        self.forecasts: list[ContactForecast] = []

    def step(self, snapshot: Snapshot) -> dict[int, list[Label]]:
        people, now_ns = set(self._recent.add(snapshot)), snapshot.stamp_ns
        if not 0 <= now_ns - self._looked_ns < _LOOK_EVERY_NS:
            places = {e.id: joints_of(e.skeleton)[Joint.PELVIS] for e in snapshot.entities if e.id in people}
            self._look(places, now_ns)
        self.forecasts = [forecast for forecast in self.forecasts if forecast.person_id in people]
        self.events = [e for ids, (_, events) in self._pairs.items() if people >= set(ids) for e in events]
        labels: dict[int, list[Label]] = {}
        earlier, self._phases = self._phases, {}
        for event in self.events:
            # A contact that lasts longer than expected holds the phase, and does not turn it back.
            key = event.first_id, event.second_id, event.label
            phase = self._phases[key] = max(event.phase_at(now_ns), earlier.get(key, 0))
            for person, other in event.actors.items():
                own = labels.setdefault(person, [])
                own.append(Label(PAIR, event.label, event.confidence, phase, other))
                if role := event.roles.get(person):
                    own.append(Label(ROLE, role, event.confidence, phase, other))
        return labels

    def _look(self, places: dict[int, Floats], now_ns: int) -> None:
        self._looked_ns, trail_of = now_ns, cache(self._recent.trail)
        forecasts = (
            forecast_contact(self._recent.trail(person, LOOKS_BACK_S), _partner_of(person, places))
            for person in places
        )
        self.forecasts = [forecast for forecast in forecasts if forecast]
        self._pairs = {
            (a, b): self._update((a, b), dist(places[a], places[b]), trail_of, now_ns)
            for a, b in combinations(sorted(places), 2)
        }

    def _update(
        self, ids: tuple[int, int], apart_m: float, trail_of: Callable[[int], Trail], now_ns: int
    ) -> tuple[int, list[PairEvent]]:
        """When the pair was last looked at, and what was going on."""
        looked_ns, earlier = self._pairs.get(ids, (now_ns + 1, []))
        if 0 <= now_ns - looked_ns < (_CLOSE_PAIR_EVERY_NS if apart_m < _CLOSE_M else _PAIR_EVERY_NS):
            return looked_ns, earlier
        events = events_between(trail_of(ids[0]), trail_of(ids[1]), self._settings)
        going_on = (e for e in events if e.end_ns is not None and e.end_ns > now_ns - _JUST_NOW_NS)
        return now_ns, [_continued(event, earlier, now_ns) for event in going_on]


def _partner_of(person: int, places: dict[int, Floats]) -> Floats | None:
    """Where (3,) the nearest other person stands, if close."""
    close = [at for other, at in places.items() if other != person and dist(at, places[person]) < _CLOSE_M]
    return min(close, key=lambda at: dist(at, places[person]), default=None)


def _continued(event: PairEvent, earlier: list[PairEvent], now_ns: int) -> PairEvent:
    """A walk outlasts the memory, so it keeps the start that it had. Nothing foretells its end."""
    if event.label in HOLDS:
        return event
    for one in earlier:
        if (one.label, one.actors) == (event.label, event.actors):
            event = replace(event, start_ns=one.start_ns, contact_ns=one.contact_ns, place=one.place)
    if event.release_ns is None or event.release_ns > now_ns - _JUST_NOW_NS:
        return replace(event, release_ns=None, end_ns=None)
    return event
