"""The causal stage for pairs."""

from dataclasses import replace
from itertools import combinations
from math import dist

from action_annot.actions.pairs.events import events_between
from action_annot.actions.pairs.forecast import forecast_contact
from action_annot.actions.trail import RecentTrails, Trail
from action_annot.model.arrays import NS_PER_S, Floats
from action_annot.model.labels import Label
from action_annot.model.pair_event import ContactForecast, PairEvent
from action_annot.model.pair_settings import PairSettings
from action_annot.model.skeleton import Joint
from action_annot.model.snapshot import Snapshot

_MEMORY_S = 4.5
_FORECAST_EVERY_NS = 0.13 * NS_PER_S
_PAIR_EVERY_NS, _CLOSE_PAIR_EVERY_NS = 0.49 * NS_PER_S, 0.25 * NS_PER_S
_CLOSE_M = 1.5
_JUST_NOW_NS = 0.15 * NS_PER_S


class PairRecogniser:
    """After each step, `events` holds what is going on, and `forecasts` one for each person."""

    def __init__(self, settings: PairSettings) -> None:
        self._settings = settings
        self._recent = RecentTrails(_MEMORY_S)
        self._pairs: dict[tuple[int, int], tuple[int, list[PairEvent]]] = {}
        self._looked_ns = 0
        self.events: list[PairEvent] = []
        self.forecasts: list[ContactForecast] = []

    def step(self, snapshot: Snapshot) -> dict[int, list[Label]]:
        people, now_ns = sorted(self._recent.add(snapshot)), snapshot.stamp_ns
        if not 0 <= now_ns - self._looked_ns < _FORECAST_EVERY_NS:
            self._looked_ns, trails = now_ns, list(map(self._recent.trail, people))
            self.forecasts = [one for t in trails if (one := forecast_contact(t, _partner_of(t, trails)))]
            self._pairs = {(a.id, b.id): self._update(a, b, now_ns) for a, b in combinations(trails, 2)}
        self.forecasts = [forecast for forecast in self.forecasts if forecast.person_id in people]
        self.events = [
            e for ids, (_, events) in self._pairs.items() if set(ids) <= set(people) for e in events
        ]
        labels: dict[int, list[Label]] = {}
        for event in self.events:
            phase = event.phase_at(now_ns)
            for person, other in event.actors.items():
                own = labels.setdefault(person, [])
                own.append(Label("pair", event.label, event.confidence, phase, other))
                if role := event.roles.get(person):
                    own.append(Label("role", role, event.confidence, phase, other))
        return labels

    def _update(self, one: Trail, other: Trail, now_ns: int) -> tuple[int, list[PairEvent]]:
        """When the pair was last looked at, and what was going on."""
        looked_ns, earlier = self._pairs.get((one.id, other.id), (now_ns + 1, []))
        is_close = dist(one.points[-1, Joint.PELVIS], other.points[-1, Joint.PELVIS]) < _CLOSE_M
        if 0 <= now_ns - looked_ns < (_CLOSE_PAIR_EVERY_NS if is_close else _PAIR_EVERY_NS):
            return looked_ns, earlier
        events = events_between(one, other, self._settings)
        going_on = (e for e in events if e.end_ns is not None and e.end_ns > now_ns - _JUST_NOW_NS)
        return now_ns, [_continued(event, earlier, now_ns) for event in going_on]


def _partner_of(trail: Trail, trails: list[Trail]) -> Floats | None:
    """Where (3,) the nearest other person stands, if close."""
    places = [other.points[-1, Joint.PELVIS] for other in trails if other is not trail]
    apart_m = [dist(place, trail.points[-1, Joint.PELVIS]) for place in places]
    close = [index for index, distance_m in enumerate(apart_m) if distance_m < _CLOSE_M]
    return places[min(close, key=apart_m.__getitem__)] if close else None


def _continued(event: PairEvent, earlier: list[PairEvent], now_ns: int) -> PairEvent:
    """A walk outlasts the memory, so it keeps the start that it had. Nothing foretells its end."""
    if event.label in ("hand_over", "shake_hands"):
        return event
    for one in earlier:
        if (one.label, one.actors) == (event.label, event.actors):
            event = replace(event, start_ns=one.start_ns, contact_ns=one.contact_ns, place=one.place)
    if event.release_ns is None or event.release_ns > now_ns - _JUST_NOW_NS:
        return replace(event, release_ns=None, end_ns=None)
    return event
