"""From tracks to times and places, and back."""

from collections import Counter
from contextlib import suppress

import numpy as np

from action_annot.annotation.edits import Anchor, Trace
from action_annot.annotation.revision import NOBODY, Revision
from action_annot.model.arrays import NS_PER_S
from action_annot.model.errors import EditError
from action_annot.model.snapshot import Entity
from action_annot.model.stamps import nearest

_MAX_LAG_S, _MAX_DISTANCE_M = 0.25, 0.5
_WEIGHTS = np.repeat([1, 0.5], 3)  # Sizes vary more between runs than centres do.
_CLEARLY_NEARER = 1.5
_TRACE_STEP_S, _MAX_ANCHORS = 1.0, 64
_MAX_OVERHANG_S, _MIN_SHARE_ALONG = 1.0, 0.8


def anchor_of(revision: Revision, track_id: int, stamp_ns: int) -> Anchor:
    """At the track's state that is nearest to a stamp."""
    course = revision.course(track_id)
    index = nearest(course.stamps_ns, stamp_ns)
    stamp_ns, origin = int(course.stamps_ns[index]), course.origins[index]
    entity = next(one for one in revision.automatic.entities(stamp_ns) if one.id == origin)
    return Anchor(stamp_ns=stamp_ns, box=entity.box.tolist())


def trace_of(revision: Revision, track_id: int) -> Trace:
    track = revision.tracks[track_id]
    steps = min(2 + int((track.end_ns - track.start_ns) / NS_PER_S / _TRACE_STEP_S), _MAX_ANCHORS - 1)
    stamps_ns = (track.start_ns + (track.end_ns - track.start_ns) * i // steps for i in range(steps + 1))
    return tuple(dict.fromkeys(anchor_of(revision, track_id, stamp_ns) for stamp_ns in stamps_ns))


def state_at(revision: Revision, anchor: Anchor) -> tuple[int, Entity]:
    """The automatic one, with its stamp."""
    stamp_ns = int(revision.stamps_ns[nearest(revision.stamps_ns, anchor.stamp_ns)])
    if abs(stamp_ns - anchor.stamp_ns) > _MAX_LAG_S * NS_PER_S:
        raise EditError("That moment is not in this result.")
    entities = revision.automatic.entities(stamp_ns)
    distances = [float(np.linalg.norm((one.box - anchor.box) * _WEIGHTS)) for one in entities]
    first, second, *_ = *sorted(distances), np.inf, np.inf
    if first > _MAX_DISTANCE_M:
        raise EditError("Nothing is found at that place now.")
    if second < _CLEARLY_NEARER * first:
        raise EditError("Two tracks are at that place now.")
    return stamp_ns, entities[distances.index(first)]


def track_at(revision: Revision, anchor: Anchor) -> int:
    stamp_ns, entity = state_at(revision, anchor)
    if (track_id := revision.owner(entity.id, stamp_ns)) == NOBODY:
        raise EditError("The track at that place was deleted by an earlier edit.")
    return track_id


def tracks_along(revision: Revision, trace: Trace) -> list[int]:
    """The track that it follows, or the pieces that it is in now. Refuses one that is more than that."""
    found = {}
    for anchor in trace:
        with suppress(EditError):
            found[anchor.stamp_ns] = track_at(revision, anchor)
    if 2 * len(found) < len(trace):
        raise EditError("No track follows that path now.")
    for track_id, hits in Counter(found.values()).items():
        track = revision.tracks[track_id]
        overhang_ns = max(trace[0].stamp_ns - track.start_ns, track.end_ns - trace[-1].stamp_ns)
        during = sum(track.start_ns <= anchor.stamp_ns <= track.end_ns for anchor in trace)
        if overhang_ns > _MAX_OVERHANG_S * NS_PER_S or hits < _MIN_SHARE_ALONG * during:
            raise EditError(f"Track {track_id} follows that path now, but also goes elsewhere.")
    return sorted(set(found.values()))
