"""The moments that still need a look."""

from dataclasses import dataclass

from action_annot.annotation.revision import NOBODY
from action_annot.annotation.store import Annotation
from action_annot.model.arrays import NS_PER_S

LOOK_S = 1.0
"""A look at a moment takes in this much time around it."""


@dataclass(frozen=True)
class Doubt:
    """`track_id` is NOBODY if it is about something that was dropped. `weight` runs from 0 to 1.

    `origin` is the automatic track, which no edit changes.
    """

    stamp_ns: int
    track_id: int
    reason: str
    weight: float
    origin: int

    def __str__(self) -> str:
        return self.reason if self.track_id == NOBODY else f"Track {self.track_id}: {self.reason}"


def open_doubts(annotation: Annotation) -> list[Doubt]:
    """The heaviest first. Those of a track within one look are one, and an accepted track has none."""
    revision, doubts = annotation.revision, list[Doubt]()
    seen = {origin: list(stamps_ns) for origin, stamps_ns in revision.settled.items()}
    for repair in (one for one in annotation.repairs() if one.doubt):
        origin = NOBODY if repair.action == "dropped" else repair.track_id
        track = revision.tracks.get(revision.owner(origin, repair.stamp_ns))
        near = (abs(repair.stamp_ns - s) <= LOOK_S / 2 * NS_PER_S for s in seen.setdefault(origin, []))
        if not any(near) and (origin == NOBODY or (track and not track.reviewed)):
            seen[origin].append(repair.stamp_ns)
            track_id = track.track_id if track else NOBODY
            doubts.append(Doubt(repair.stamp_ns, track_id, repair.reason, repair.doubt, repair.track_id))
    return doubts
