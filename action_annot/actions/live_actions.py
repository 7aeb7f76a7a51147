"""The causal stage that says what each person is doing."""

from collections import deque
from dataclasses import dataclass, field

import numpy as np

from action_annot.actions.held_items import weigh_in
from action_annot.actions.recogniser import Recogniser
from action_annot.actions.windows import STEPS, as_windows, resample
from action_annot.model.arrays import NS_PER_S, Floats
from action_annot.model.labels import ACTION, HANDLING, UNKNOWN, Label
from action_annot.model.settings import RecognitionSettings
from action_annot.model.snapshot import PERSON, Entity, Snapshot

_MIN_HISTORY_S, _MAX_UNSEEN_S, _MARGIN_S = 0.4, 0.5, 1.5
_KEPT_SHARE = 0.6
"""An action lasts until its probability falls to this share of what starts one."""


@dataclass(eq=False)
class _Person:
    first_s: float
    times_s: deque[float] = field(default_factory=deque)
    skeletons: deque[Floats] = field(default_factory=deque)
    probabilities: Floats | None = None
    label: Label = field(default=Label(ACTION, UNKNOWN))


class LiveActions:
    """Gives each person whose skeleton was just seen one label, which may be `unknown`."""

    def __init__(self, recogniser: Recogniser, settings: RecognitionSettings) -> None:
        self._recogniser, self._settings = recogniser, settings
        self._people: dict[int, _Person] = {}
        self._now_s = self._judged_s = -np.inf

    def step(self, snapshot: Snapshot) -> dict[int, list[Label]]:
        now_s = snapshot.stamp_ns / NS_PER_S
        if now_s < self._now_s:
            self._people, self._judged_s = {}, -np.inf
        is_new, self._now_s = now_s != self._now_s, now_s
        entities = [entity for entity in snapshot.entities if entity.label == PERSON]
        if is_new:
            self._remember(entities)
        entities = [
            entity
            for entity in entities
            if entity.id in self._people and now_s - self._people[entity.id].times_s[-1] <= _MAX_UNSEEN_S
        ]
        if entities and now_s - self._judged_s >= 1 / self._settings.rate_hz:
            self._judge(entities)
        return {entity.id: [self._people[entity.id].label] for entity in entities}

    def _remember(self, entities: list[Entity]) -> None:
        oldest_s = self._now_s - self._recogniser.window_s - _MARGIN_S
        self._people = {key: person for key, person in self._people.items() if person.times_s[-1] > oldest_s}
        for entity in entities:
            if entity.skeleton and self._recogniser.sees(np.isfinite(entity.skeleton.joints[:, 0])):
                if entity.id not in self._people:
                    self._people[entity.id] = _Person(self._now_s)
                person = self._people[entity.id]
                person.times_s.append(self._now_s)
                person.skeletons.append(entity.skeleton.joints)
                while person.times_s[0] <= oldest_s:
                    person.times_s.popleft()
                    person.skeletons.popleft()

    def _judge(self, entities: list[Entity]) -> None:
        recogniser, people = self._recogniser, [self._people[entity.id] for entity in entities]
        at_s = self._now_s + np.linspace(-recogniser.window_s, 0, STEPS)
        tracks = [resample(np.array(person.times_s), np.array(person.skeletons), at_s) for person in people]
        beliefs = recogniser(as_windows(np.stack(tracks, axis=1)[None]), np.array([recogniser.window_s]))
        fresh = 1 - np.exp((self._judged_s - self._now_s) / self._settings.smoothing_s)
        self._judged_s = self._now_s
        for index, (entity, person) in enumerate(zip(entities, people, strict=True)):
            if not beliefs.seen[0, index, -1] or self._now_s - person.first_s < _MIN_HISTORY_S:
                continue
            latest, partner = beliefs.moments[0, index, -1], beliefs.partners[0, index]
            for label in entity.labels:
                if label.kind == HANDLING:
                    weigh_in(latest, recogniser.labels, label.name)
            earlier = latest if person.probabilities is None else person.probabilities
            person.probabilities = earlier + fresh * (latest - earlier)
            name, confidence = self._choose(person.probabilities, person.label.name)
            other_id = entities[partner].id if partner >= 0 and name != UNKNOWN else None
            person.label = Label(ACTION, name, confidence, other_id=other_id)

    def _choose(self, probabilities: Floats, current: str) -> tuple[str, float]:
        labels, needed = self._recogniser.labels, self._settings.min_confidence
        best, kept = int(probabilities.argmax()), labels.index(current)
        if probabilities[best] < needed:
            best = kept if probabilities[kept] >= _KEPT_SHARE * needed else -1
        return labels[best], float(probabilities[best])
