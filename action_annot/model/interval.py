"""A label that holds for one track over a stretch of time."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

from action_annot.model.arrays import Floats, Ints
from action_annot.model.labels import BY_MODEL

POSTURES = ("standing", "walking", "sitting", "bending", "kneeling", "crouching", "lying", "climbing")


@dataclass(frozen=True)
class Interval:
    """Both ends are stamps of frame sets, and included. Places are world positions in metres.

    The kinds are listed in `labels`. `object_id` is the track of the item or the partner. It is
    `reviewed` once a person has accepted, changed or made it.
    """

    track_id: int
    kind: str
    label: str
    start_ns: int
    end_ns: int
    start_place: tuple[float, float, float]
    mean_place: tuple[float, float, float]
    end_place: tuple[float, float, float]
    object_id: int | None = None
    source: str = BY_MODEL
    reviewed: bool = False

    def shared_ns(self, start_ns: int, end_ns: int) -> int:
        """Below 0 if it lies apart from that time."""
        return min(end_ns, self.end_ns) - max(start_ns, self.start_ns)

    def is_mostly_within(self, start_ns: int, end_ns: int) -> bool:
        return 2 * self.shared_ns(start_ns, end_ns) >= self.end_ns - self.start_ns

    def overlaps(self, other: Self) -> bool:
        return self.track_id == other.track_id and self.shared_ns(other.start_ns, other.end_ns) >= 0

    @classmethod
    def runs(
        cls,
        track_id: int,
        kind: str,
        stamps_ns: Ints,
        places: Floats,
        labels: Sequence[str | None],
        object_id: int | None = None,
    ) -> list[Self]:
        """One for each run of a label over frame sets."""
        changes = [i for i in range(1, len(labels)) if labels[i] != labels[i - 1]]
        intervals = []
        for first, beyond in pairwise([0, *changes, len(labels)]):
            if label := labels[first]:
                own, (start_ns, end_ns) = places[first:beyond], stamps_ns[[first, beyond - 1]].tolist()
                start, mean, end = (tuple(p.round(3).tolist()) for p in (own[0], own.mean(axis=0), own[-1]))
                intervals.append(cls(track_id, kind, label, start_ns, end_ns, start, mean, end, object_id))
        return intervals


@dataclass(frozen=True)
class TrackSpan:
    """A track's class, and the stamps at which it is first and last seen.

    The `source` is a person who changed its class or what it is made of. It is `reviewed` once accepted.
    """

    track_id: int
    label: str
    start_ns: int
    end_ns: int
    source: str = BY_MODEL
    reviewed: bool = False

    @property
    def name(self) -> str:
        return f"{self.label} {self.track_id}"


@dataclass(frozen=True)
class Repair:
    """A track was cut, joined, filled, dropped or kept. `doubt`, from 0 to 1, ranks that for review."""

    stamp_ns: int
    track_id: int
    action: str
    reason: str
    doubt: float
