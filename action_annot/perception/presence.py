"""Who and what may be in the cell: all that is in view, and those who were lost from view."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.spatial import KDTree

from action_annot.model.arrays import NS_PER_S, Floats
from action_annot.model.cell import Cell
from action_annot.model.occupancy import Occupancy
from action_annot.model.origin import Origin
from action_annot.model.zone import footprint_of

_SAME_PLACE_M = 0.15
_MIN_SAME_SHARE = 0.7
# Less than this, next to an object, may be the last of someone who goes behind it.
_MIN_MERGING_M2 = 0.5


@dataclass(frozen=True, eq=False)
class Presence:
    """The voxels `centres` (n, 3) of one track, or of none (id 0), as last seen.

    Parts of it may be `unseen_m` beyond them. It `is_person` if it ever was one, or took one in.
    """

    track_id: int
    seen_ns: int
    centres: Floats
    area_m2: float
    unseen_m: float
    is_person: bool

    @cached_property
    def footprint(self) -> Any:
        return footprint_of(self.centres)


class Presences:
    """A lost person stays in `hidden` until found, unless they were last seen in an exit."""

    def __init__(self, cell: Cell) -> None:
        self._cell, self._settings = cell, cell.settings.separation
        self._epoch = 0
        self._seen: dict[int, Presence] = {}
        # When each track that could be a lost person first came into view.
        self._appeared_ns: dict[int, int] = {}
        self.hidden: list[Presence] = []

    @property
    def seen(self) -> list[Presence]:
        return [one for one in self._seen.values() if not self._is_parked(one)]

    def step(self, origin: Origin, occupancy: Occupancy) -> None:
        now_ns, before = origin.stamp_ns, self._seen
        lost = [one for one in before.values() if one.track_id]
        if origin.epoch != self._epoch:
            # Ids start again, and time may have jumped back.
            self._epoch, before, self._appeared_ns = origin.epoch, {}, {}
            lost, self.hidden = (
                [replace(one, track_id=0, seen_ns=min(one.seen_ns, now_ns - 1)) for one in group]
                for group in (lost, self.hidden)
            )
        known = {one.track_id: one for one in self.hidden if one.track_id} | before
        self._seen = {
            owner: self._sighted(owner, occupancy, now_ns, known.get(owner))
            for owner in np.unique(occupancy.owners).tolist()
        }
        in_view = self._seen.keys() - {0}
        self._appeared_ns = {key: ns for key, ns in self._appeared_ns.items() if key in in_view} | {
            key: now_ns for key in in_view - known.keys() if self._has_come_from_hiding(self._seen[key])
        }
        lost = [one for one in lost if one.track_id not in in_view]
        # An id that has passed, by clothes alone, to someone who was in view already finds nobody.
        relabelled = {
            one.track_id
            for one in self.hidden
            if one.track_id in in_view
            and any(_lives_on_in(other, self._seen[one.track_id]) for other in lost)
        }
        self.hidden = [
            replace(one, track_id=0) if one.track_id in relabelled else one
            for one in self.hidden
            if one.track_id not in in_view - relabelled
        ]
        self.hidden += [one for one in lost if not self._is_accounted_for(one)]
        self._find_again(occupancy.people, now_ns)
        oldest_ns = now_ns - self._cell.settings.tracking.max_gap_s * NS_PER_S
        self.hidden = [one for one in self.hidden if one.is_person or one.seen_ns >= oldest_ns]

    def _sighted(self, owner: int, occupancy: Occupancy, now_ns: int, before: Presence | None) -> Presence:
        own = occupancy.owners == owner
        is_well_seen = occupancy.views[own].max() >= 2
        unseen_m = self._settings.unseen_m if is_well_seen else self._settings.reach_m
        is_person = owner in occupancy.people or bool(before and before.is_person)
        return Presence(
            owner, now_ns, occupancy.centres[own], occupancy.areas[own].sum(), unseen_m, is_person
        )

    def _is_accounted_for(self, lost: Presence) -> bool:
        """It has left, was parked, or is still in view as part of another track."""
        if self._is_at_an_exit(lost) or self._is_parked(lost):
            return True
        for key, heir in self._seen.items():
            may_inherit = not lost.is_person or heir.is_person or lost.area_m2 >= _MIN_MERGING_M2
            if key and may_inherit and _lives_on_in(lost, heir):
                self._seen[key] = replace(heir, is_person=heir.is_person or lost.is_person)
                if lost.is_person:
                    self._appeared_ns.pop(key, None)
                return True
        return False

    def _find_again(self, people: frozenset[int], now_ns: int) -> None:
        """A person who appears inside the cell is one of those who were lost before, and could be there."""
        for key in sorted(people & self._appeared_ns.keys()):
            appeared_ns = self._appeared_ns.pop(key)
            gaps_m = {
                one: _gaps_m(one, self._seen[key]).min()
                for one in self.hidden
                if one.is_person and one.seen_ns < appeared_ns
            }
            speed_m_ns = self._settings.speed_m_s / NS_PER_S
            near = [
                one for one in gaps_m if gaps_m[one] <= one.unseen_m + speed_m_ns * (now_ns - one.seen_ns)
            ]
            if near:
                self.hidden.remove(min(near, key=gaps_m.__getitem__))

    def _has_come_from_hiding(self, new: Presence) -> bool:
        """Not through an exit, and not split from someone in view."""
        people = (one for one in self._seen.values() if one.is_person and one is not new)
        return not self._is_at_an_exit(new) and all(_gaps_m(new, one).min() > _SAME_PLACE_M for one in people)

    def _is_at_an_exit(self, one: Presence) -> bool:
        middle = footprint_of(one.centres.mean(axis=0, keepdims=True))
        return any(zone.distance(middle) == 0 for zone in self._cell.exits.values())

    def _is_parked(self, one: Presence) -> bool:
        """Whatever reaches out of the box counts as a whole."""
        return not one.is_person and any(
            ((one.centres >= box.min) & (one.centres <= box.max)).all() for box in self._cell.parked.values()
        )


def _lives_on_in(lost: Presence, heir: Presence) -> bool:
    return bool(np.mean(_gaps_m(lost, heir) < _SAME_PLACE_M) >= _MIN_SAME_SHARE)


def _gaps_m(one: Presence, other: Presence) -> Floats:
    """From each voxel of one to the nearest of the other."""
    return KDTree(other.centres).query(one.centres)[0]
