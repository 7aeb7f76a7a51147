"""Objects in people's hands, with hindsight."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from action_annot.actions.handling import HOLD, Encounter, handling_of, in_hand, is_near
from action_annot.annotation.history import History
from action_annot.annotation.meetings import TrackPath
from action_annot.annotation.smoothing import velocities_over_floor
from action_annot.model.arrays import NS_PER_S, Floats, Ints, Mask
from action_annot.model.interval import Interval
from action_annot.model.labels import HANDLING
from action_annot.model.skeleton import WRISTS


@dataclass(frozen=True, eq=False)
class Handler(TrackPath):
    """As much of a person's history as objects need. `wrists` is (n, 2, 3).

    `spans` (n, 2, 3) holds the centre and size of their raw box, with whatever was not yet told from them.
    """

    wrists: Floats
    climbs: Mask
    spans: Floats

    @classmethod
    def of(cls, person: History, raw: History) -> Self:
        climbs = np.array([posture == "climbing" for posture in person.postures])
        spans = np.stack([raw.centers, raw.sizes], axis=1)
        return cls(
            person.id, person.stamps_ns, person.centers.copy(), person.joints[:, WRISTS], climbs, spans
        )

    def holds(self, item: History, index: int) -> bool:
        now = self._moments(item.stamps_ns[index])
        is_present = self.stamps_ns[now] == item.stamps_ns[index]
        return bool(is_present and in_hand(self.wrists[now], item.centers[index], item.sizes[index]))

    def covers(self, stamps_ns: Ints, place: Floats) -> Mask:
        """When their raw box reached over a place."""
        spans = self.spans[self._moments(stamps_ns)]
        return is_near(place, spans[:, 0], spans[:, 1], 0) & (stamps_ns >= self.stamps_ns[0])

    def carried(self, item: History, index: int, stamps_ns: Ints) -> Floats:
        """Where an object is at these stamps (n, 3), if they hold it as they do at its `index`."""
        then = self.centers[self._moments(item.stamps_ns[index])]
        return item.centers[index] + (self.centers[self._moments(stamps_ns)] - then) * (1, 1, 0)

    def _moments(self, stamps_ns: Ints) -> Ints:
        return np.minimum(np.searchsorted(self.stamps_ns, stamps_ns), len(self.stamps_ns) - 1)


def unseen_stretches(
    item: History, people: Sequence[Handler], all_stamps_ns: Ints, max_lead_s: float
) -> Iterator[tuple[Ints, Floats, str]]:
    """Where an object was while it could not be told from people: stamps, centres and the reason."""
    indexes = np.searchsorted(all_stamps_ns, item.stamps_ns)
    earliest = np.searchsorted(all_stamps_ns, item.stamps_ns[0] - round(max_lead_s * NS_PER_S))
    before_ns = all_stamps_ns[earliest : indexes[0]]
    for person in people if len(before_ns) else ():
        if person.holds(item, 0) and len(stamps_ns := before_ns[before_ns >= person.stamps_ns[0]]):
            yield (
                stamps_ns,
                person.carried(item, 0, stamps_ns),
                f"first seen in the hands of person {person.id}",
            )
            break
        if (covered := person.covers(before_ns, item.centers[0]))[-1]:
            yield (
                before_ns[covered],
                item.centers[[0] * covered.sum()],
                f"first seen beside person {person.id}",
            )
            break
    for last in np.flatnonzero(np.diff(indexes) > 1).tolist():
        giver, taker = (next((one for one in people if one.holds(item, i)), None) for i in (last, last + 1))
        if giver and taker:
            stamps_ns = all_stamps_ns[indexes[last] + 1 : indexes[last + 1]]
            share = (stamps_ns[:, None] - item.stamps_ns[last]) / np.ptp(item.stamps_ns[last : last + 2])
            given, taken = giver.carried(item, last, stamps_ns), taker.carried(item, last + 1, stamps_ns)
            yield stamps_ns, given + share * (taken - given), f"hidden in the hands of person {giver.id}"


def handling_intervals(item: History, person: Handler) -> list[Interval]:
    """The intervals are the person's, and name the object."""
    first, beyond = np.searchsorted(item.stamps_ns, person.stamps_ns[[0, -1]] + np.array([0, 1]))
    start, end = np.searchsorted(person.stamps_ns, item.stamps_ns[[0, -1]] + np.array([0, 1]))
    stamps_ns, own, theirs = np.intersect1d(
        item.stamps_ns[first:beyond], person.stamps_ns[start:end], return_indices=True
    )
    own, theirs = first + own, start + theirs
    centers, sizes, places = item.centers[own], item.sizes[own], person.centers[theirs]
    if not is_near(places, centers, sizes).any():
        return []
    times_s = (stamps_ns - stamps_ns[0]) / NS_PER_S
    velocity, walk = np.hsplit(velocities_over_floor(times_s, np.hstack([centers[:, :2], places[:, :2]])), 2)
    body = person.wrists[theirs], person.climbs[theirs]
    names = handling_of(Encounter(stamps_ns, centers, sizes, velocity, places, walk, *body))
    labels = [None if name == HOLD else name for name in names]
    return Interval.runs(person.id, HANDLING, stamps_ns, places, labels, item.id)
