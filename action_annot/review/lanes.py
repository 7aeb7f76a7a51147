"""The timeline's rows: one for each track, made of lanes in which no intervals overlap."""

from collections import defaultdict
from dataclasses import dataclass

from action_annot.annotation.sweep import in_lanes
from action_annot.model.interval import Interval, TrackSpan
from action_annot.model.labels import ACTION, HANDLING, KINDS, POSTURE
from action_annot.model.snapshot import PERSON
from action_annot.review.session import KIND, REPAIRED, TRACK, Session


@dataclass(frozen=True, eq=False)
class Lane:
    """A row's first lane has the track's name. That of an object shows who handles it."""

    track: TrackSpan
    kind: str
    is_first: bool
    intervals: list[Interval]


def lanes_of(session: Session) -> list[Lane]:
    """People come first."""
    lanes, handled = list[Lane](), defaultdict(list)
    for track in sorted(session.tracks.values(), key=lambda track: (track.label != PERSON, track.start_ns)):
        by_kind = defaultdict(list)
        for one in session.intervals(track.track_id):
            by_kind[one.kind].append(one)
        for one in by_kind[HANDLING]:
            handled[one.object_id].append(one)
        if track.label == PERSON:
            always = POSTURE, ACTION if session.layer == REPAIRED and session.shows(KIND, ACTION) else None
            kinds = {kind: by_kind[kind] for kind in KINDS if by_kind[kind] or kind in always}
        else:
            kinds = {HANDLING: handled[track.track_id]}
        packed = [(kind, lane) for kind, intervals in kinds.items() for lane in in_lanes(intervals) or [[]]]
        if session.shows(TRACK, track.track_id):
            lanes += [Lane(track, kind, not index, lane) for index, (kind, lane) in enumerate(packed)]
    return lanes
