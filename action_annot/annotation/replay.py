"""Making stored changes true of a revision."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from action_annot.annotation import edits
from action_annot.annotation.anchoring import state_at, track_at, tracks_along
from action_annot.annotation.revision import NOBODY, Identity, Revision, identity
from action_annot.model.arrays import NS_PER_S, Ints
from action_annot.model.errors import EditError
from action_annot.model.interval import Interval
from action_annot.model.labels import ACTION, BY_MODEL, BY_PERSON, MOTION, POSTURE, TAUGHT, TOOL
from action_annot.model.series import runs
from action_annot.model.snapshot import PERSON
from action_annot.model.stamps import nearest, period_of

_ONE_AT_A_TIME = POSTURE, ACTION, TOOL, TAUGHT, MOTION
_SLACK_S = 1.0


@dataclass(frozen=True)
class Loss:
    """An edit that does not fit this result. It stays in the log."""

    title: str
    reason: str
    stamp_ns: int

    def __str__(self) -> str:
        return f"{self.title}: {self.reason}"


def replay(revision: Revision, done: Iterable[edits.Edit]) -> list[Loss]:
    losses = []
    for edit in done:
        for change in edit.changes:
            try:
                apply(revision, change)
            except EditError as error:
                losses.append(Loss(edit.title, str(error), _moment_of(change)))
    return losses


def apply(revision: Revision, change: edits.Change) -> None:
    """A change that is refused changes nothing."""
    match change:
        case edits.Delete(trace=trace):
            revision.hand_over(dict.fromkeys(tracks_along(revision, trace), NOBODY))
        case edits.Classify(trace=trace, label=label, source=source):
            for track_id in tracks_along(revision, trace):
                revision.classify(track_id, label, source)
        case edits.Accept(trace=trace):
            track_id, *others = tracks_along(revision, trace)
            if others:
                raise EditError("That track is in several pieces now.")
            revision.tracks[track_id] = replace(revision.tracks[track_id], reviewed=True)
        case edits.Split(stamp_ns=stamp_ns, before=before, after=after):
            if (track_id := track_at(revision, before)) == track_at(revision, after):
                revision.hand_over({track_id: revision.new_track(track_id)}, stamp_ns)
        case edits.Swap():
            _swap(revision, change)
        case edits.Merge():
            _merge(revision, change)
        case edits.KeyFrame():
            _key_frame(revision, change)
        case edits.Mark():
            _mark(revision, change)
        case edits.Settle(stamp_ns=stamp_ns, track=anchor):
            revision.settled[state_at(revision, anchor)[1].id if anchor else NOBODY].append(stamp_ns)


def shared_stamps(revision: Revision, one: int, other: int) -> tuple[Ints, float]:
    """Those at which both tracks are there, and how many seconds they amount to."""
    stamps_ns = np.intersect1d(revision.course(one).stamps_ns, revision.course(other).stamps_ns)
    return stamps_ns, len(stamps_ns) * period_of(revision.stamps_ns) / NS_PER_S


def _swap(revision: Revision, change: edits.Swap) -> None:
    one, other = track_at(revision, change.before), track_at(revision, change.after)
    try:
        is_apart = len({track_at(revision, anchor) for anchor in change.close}) > 1
    except EditError:
        is_apart = one != other
    if is_apart != (one != other):
        raise EditError("The ids do not change at that very moment now. Look at the second around it.")
    if is_apart:
        _check_class(revision, one, other, change.stamp_ns)
        _check_class(revision, other, one, change.stamp_ns)
        revision.hand_over({one: other, other: one}, change.stamp_ns)


def _merge(revision: Revision, change: edits.Merge) -> None:
    if (kept := track_at(revision, change.kept)) != (other := track_at(revision, change.other)):
        stamps_ns, shared_s = shared_stamps(revision, kept, other)
        if shared_s > change.shared_s + _SLACK_S:
            raise EditError(f"Tracks {kept} and {other} are there side by side now.")
        _check_class(revision, other, kept)
        _check_overlap(revision, other, kept, stamps_ns)
        theirs_ns = revision.course(other).stamps_ns
        for first, last in runs(~np.isin(theirs_ns, stamps_ns)):
            _fill_gap(revision, kept, other, *theirs_ns[[first, last]].tolist())
        revision.hand_over({other: kept}, skipped_ns=stamps_ns)


def _fill_gap(revision: Revision, kept: int, other: int, start_ns: int, end_ns: int) -> None:
    """Decides whose intervals hold in a gap of `kept` that `other` fills: those that a person vouches for."""
    own_kinds = {one.kind for one in _made_by_person(revision, other) if one.shared_ns(start_ns, end_ns) >= 0}
    for one in list(revision.intervals[kept].values()):
        if one.shared_ns(start_ns, end_ns) < 0:
            continue
        if one.source == BY_PERSON or (one.reviewed and one.kind not in own_kinds):
            _make_room(revision, other, identity(one))
        else:
            revision.cut_out(one, start_ns, end_ns)


def _check_class(revision: Revision, giver: int, taker: int, start_ns: int = 0) -> None:
    """An object has no intervals, so those that a person made must not be handed to one."""
    if (track := revision.tracks[taker]).label != PERSON:
        for one in _made_by_person(revision, giver):
            if one.end_ns >= start_ns:
                raise EditError(
                    f"That would lose your {one.label!r} of track {giver}, since {track.name} is no person. "
                    "Make it one, or delete that interval, first."
                )


def _check_overlap(revision: Revision, giver: int, taker: int, shared_ns: Ints) -> None:
    """Where both are there the giver's intervals go, which must not be most of one that a person made."""
    for one in _made_by_person(revision, giver):
        own_ns = revision.course(giver).between(one.start_ns, one.end_ns).stamps_ns
        if 2 * np.isin(own_ns, shared_ns).sum() > len(own_ns):
            raise EditError(
                f"That would lose your {one.label!r} of track {giver}, since track {taker} counts at that "
                "time. Merge them the other way round, or delete that interval first."
            )


def _made_by_person(revision: Revision, track_id: int) -> list[Interval]:
    return [one for one in revision.intervals[track_id].values() if one.source == BY_PERSON]


def _key_frame(revision: Revision, change: edits.KeyFrame) -> None:
    track_at(revision, change.track)
    stamp_ns, entity = state_at(revision, change.track)
    if change.sensor and change.sensor not in entity.boxes:
        raise EditError(f"{change.sensor} does not see it at that moment.")
    revision.set_box(stamp_ns, entity, change.sensor, np.array(change.box))


def _mark(revision: Revision, change: edits.Mark) -> None:
    track = revision.tracks[track_id := track_at(revision, change.track)]
    if track.label != PERSON:
        raise EditError(f"Only people have intervals, and track {track_id} is {track.label!r}.")
    old, new = (stint and _identity(revision, stint) for stint in (change.old, change.new))
    own = revision.intervals[track_id]
    if new and max(track.start_ns - new.start_ns, new.end_ns - track.end_ns) > _SLACK_S * NS_PER_S:
        raise EditError(f"Track {track_id} is not there for all of that time.")
    if new and new == old and new in own:
        source = own[new].source if change.source == BY_MODEL else change.source
        own[new] = replace(own[new], source=source, reviewed=True)
        return
    if new:
        course = revision.course(track_id).between(new.start_ns, new.end_ns)
        if not (made := course.interval(track_id, new.kind, new.label, new.object_id)):
            raise EditError(f"Track {track_id} is not there at that time.")
    if old:
        _remove(revision, track_id, old)
    if new:
        _make_room(revision, track_id, new)
        revision.add(replace(made[0], source=change.source, reviewed=True))


def _make_room(revision: Revision, track_id: int, new: Identity) -> None:
    """Cuts its time out of the intervals that it contradicts or repeats."""
    for one in _meeting(revision, track_id, new):
        if new.kind in _ONE_AT_A_TIME or _is_alike(one, new):
            revision.cut_out(one, new.start_ns, new.end_ns)


def _remove(revision: Revision, track_id: int, old: Identity) -> None:
    """An interval that is mostly within it goes whole, since ends vary from run to run."""
    for one in _meeting(revision, track_id, old):
        if _is_alike(one, old):
            gone = one if one.is_mostly_within(old.start_ns, old.end_ns) else old
            revision.cut_out(one, gone.start_ns, gone.end_ns)


def _meeting(revision: Revision, track_id: int, what: Identity) -> list[Interval]:
    """The track's intervals of its kind that share time with it."""
    own = revision.intervals[track_id].values()
    return [one for one in own if one.kind == what.kind and one.shared_ns(what.start_ns, what.end_ns) >= 0]


def _is_alike(interval: Interval, what: Identity) -> bool:
    return (interval.label, interval.object_id) == (what.label, what.object_id)


def _identity(revision: Revision, stint: edits.Stint) -> Identity:
    start_ns, end_ns = (
        int(revision.stamps_ns[nearest(revision.stamps_ns, s)]) for s in (stint.start_ns, stint.end_ns)
    )
    if max(start_ns - stint.start_ns, stint.end_ns - end_ns) > _SLACK_S * NS_PER_S:
        raise EditError("This result covers only a part of that time.")
    other_id = track_at(revision, stint.other) if stint.other else None
    return Identity(stint.kind, stint.label, start_ns, end_ns, other_id)


def _moment_of(change: edits.Change) -> int:
    match change:
        case edits.Delete(trace=trace) | edits.Classify(trace=trace) | edits.Accept(trace=trace):
            return trace[0].stamp_ns
        case edits.Merge(other=anchor) | edits.KeyFrame(track=anchor) | edits.Mark(track=anchor):
            return anchor.stamp_ns
    return getattr(change, "stamp_ns", 0)
