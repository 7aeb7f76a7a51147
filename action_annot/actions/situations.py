"""What each person does, with what and where, in the words of an activity's steps."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from action_annot.actions.floor_area import FloorArea
from action_annot.model.activities import Step
from action_annot.model.arrays import NS_PER_S
from action_annot.model.labels import HANDLING
from action_annot.model.snapshot import PERSON, Entity, Snapshot
from action_annot.model.zone import Zone

SET_DOWN = "set_down"
ITEM_ACTIONS = ("carry", "push", "pull", "climb", SET_DOWN)

_BESIDE_M = 0.6
# A carry that pauses for less than the first goes on. Setting down shows until the second.
_LET_GO_S, _SET_DOWN_S = 0.5, 2.0


@dataclass(frozen=True)
class Item:
    id: int
    name: str
    zones: frozenset[str]


@dataclass(frozen=True)
class Deed:
    """`zones` hold the person. With no `action`, they are just there, or just at the item."""

    zones: frozenset[str]
    action: str | None = None
    item: Item | None = None

    def fits(self, step: Step) -> bool:
        zones = self.zones
        if step.item:
            if not self.item or self.item.name not in step.item:
                return False
            zones |= self.item.zones
        return (not step.action or self.action in step.action) and not (
            step.zone and zones.isdisjoint(step.zone)
        )


@dataclass(frozen=True)
class Situation:
    posture: str | None
    deeds: Sequence[Deed]

    def fulfils(self, step: Step) -> Deed | None:
        """The deed by which it does, if any."""
        if step.posture and self.posture not in step.posture:
            return None
        return next((deed for deed in self.deeds if deed.fits(step)), None)


class Situations:
    """Causal. It remembers what people carried, to tell when they set it down."""

    def __init__(self, zones: Mapping[str, Zone]) -> None:
        self._areas = {name: FloorArea(zone) for name, zone in zones.items()}
        self._carries: dict[int, dict[int, tuple[int, Deed]]] = {}  # By object and person: the last moment.

    def step(self, snapshot: Snapshot) -> dict[int, Situation]:
        """By the track id of each person."""
        centers = np.array([entity.center for entity in snapshot.entities]).reshape(-1, 3)
        inside = {name: area.holds(centers) for name, area in self._areas.items()}
        people, things = [], []
        for index, entity in enumerate(snapshot.entities):
            zones = frozenset(name for name, holds in inside.items() if holds[index])
            if entity.label == PERSON:
                people.append((entity, zones))
            else:
                things.append((entity, Item(entity.id, entity.label, zones)))
        items = {item.id: item for _, item in things}
        deeds = {person.id: _deeds(person, zones, things) for person, zones in people}
        self._add_setting_down(snapshot.stamp_ns, deeds, items)
        return {person.id: Situation(person.posture, deeds[person.id]) for person, _ in people}

    def _add_setting_down(
        self, stamp_ns: int, deeds: Mapping[int, list[Deed]], items: Mapping[int, Item]
    ) -> None:
        """It happens where the carry ended, once nobody carries the item."""
        for person_id, own in deeds.items():
            for deed in own:
                if deed.action == "carry" and deed.item:
                    self._carries.setdefault(deed.item.id, {})[person_id] = stamp_ns, deed
        for object_id, carriers in list(self._carries.items()):
            let_go_ns = max(last_ns for last_ns, _ in carriers.values())
            for person_id, (last_ns, carry) in list(carriers.items()):
                if let_go_ns - last_ns > _LET_GO_S * NS_PER_S:  # They handed it over.
                    del carriers[person_id]
                elif stamp_ns - let_go_ns >= _LET_GO_S * NS_PER_S and person_id in deeds:
                    deeds[person_id].append(
                        replace(carry, action=SET_DOWN, item=items.get(object_id, carry.item))
                    )
            if stamp_ns - let_go_ns >= _SET_DOWN_S * NS_PER_S:
                del self._carries[object_id]


def _deeds(person: Entity, zones: frozenset[str], things: Sequence[tuple[Entity, Item]]) -> list[Deed]:
    deeds, items = [Deed(zones)], {item.id: item for _, item in things}
    for label in person.labels:
        if label.kind == HANDLING and label.other_id in items:
            deeds.append(Deed(zones, label.name, items[label.other_id]))
    at_hand = [deed.item for deed in deeds]
    at_hand += [item for entity, item in things if _gap_m(person, entity) < _BESIDE_M]
    for action in (None, *(label.name for label in person.labels)):
        # Only perception says which item is carried: one that stands by is not.
        deeds += [Deed(zones, action, item) for item in ([None] if action in ITEM_ACTIONS else at_hand)]
    return deeds


def _gap_m(person: Entity, thing: Entity) -> float:
    """Over the floor, from a person's middle to a thing's box."""
    return float(np.hypot(*np.maximum(np.abs(person.center - thing.center) - thing.size / 2, 0)[:2]))
