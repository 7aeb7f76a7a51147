"""Scores tracks, classes, joints and postures against a truth in the same world frame."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from action_annot.evaluation.errors import EvaluationError
from action_annot.evaluation.matching import Timeline, assign, share, tolerance_ns
from action_annot.model.arrays import Floats, Mask
from action_annot.model.series import runs
from action_annot.model.skeleton import JOINT_NAMES, joints_of
from action_annot.model.snapshot import OBJECT, PERSON, Entity, Snapshot

MAX_CENTRE_DISTANCE_M = 0.5
_WRONG_SKELETON_M, _BRIDGED_FRAMES = 0.15, 2


@dataclass(frozen=True)
class Scores:
    """Shares run from 0 to 1. A figure is None where there was nothing to count."""

    frames: int
    true_people: int
    person_tracks: int
    idf1: float | None
    id_switches: int
    person_object_switches: int
    found_with_right_class: float | None
    objects_found_with_right_class: float | None
    false_objects: int
    joint_error_mm: float | None
    joints_present: float | None
    posture_accuracy: float | None
    per_joint_error_mm: dict[str, float]


@dataclass(frozen=True)
class _Frame:
    """`distances` (true, found) between centres; `pairs` gives each true entity its match, if it has one."""

    stamp_ns: int
    true: Sequence[Entity]
    found: Sequence[Entity]
    distances: Floats
    pairs: list[tuple[Entity, Entity | None]]


def score(result: Iterable[Snapshot], truth: Iterable[Snapshot]) -> Scores:
    """Scores each true frame set within the result's time range. One that the result skips is missed."""
    frames = _match(Timeline(result), sorted(truth, key=lambda snapshot: snapshot.stamp_ns))
    pairs = [pair for frame in frames for pair in frame.pairs]
    matched = [(true, found) for true, found in pairs if found]
    postures = [bool(found and found.posture == true.posture) for true, found in pairs if true.posture]
    objects = [bool(found and _right_class(true, found)) for true, found in pairs if true.label != PERSON]
    errors_mm = np.reshape(
        [
            1000 * np.linalg.norm(true.skeleton.joints - found.skeleton.joints, axis=1)
            for true, found in matched
            if true.skeleton and found.skeleton
        ],
        (-1, len(JOINT_NAMES)),
    )
    present = np.isfinite(errors_mm)
    true_joints = sum(np.isfinite(true.skeleton.joints[:, 0]).sum() for true, _ in pairs if true.skeleton)
    return Scores(
        frames=len(frames),
        true_people=len({true.id for true, _ in pairs if true.label == PERSON}),
        person_tracks=len({found.id for frame in frames for found in frame.found if found.label == PERSON}),
        idf1=_idf1(frames),
        id_switches=_changes((true.id, found.id) for true, found in matched if true.label == PERSON),
        person_object_switches=_changes((found.id, true.label == PERSON) for true, found in matched),
        found_with_right_class=share(sum(_right_class(*pair) for pair in matched), len(pairs)),
        objects_found_with_right_class=share(sum(objects), len(objects)),
        false_objects=sum(len(frame.found) for frame in frames) - len(matched),
        joint_error_mm=share(np.nansum(errors_mm), present.sum()),
        joints_present=share(present.sum(), true_joints),
        posture_accuracy=share(sum(postures), len(postures)),
        per_joint_error_mm={
            name: float(np.nanmean(errors_mm[:, joint]))
            for joint, name in enumerate(JOINT_NAMES)
            if present[:, joint].any()
        },
    )


def mistakes(result: Iterable[Snapshot], truth: Iterable[Snapshot]) -> Iterator[tuple[str, int, int]]:
    """The kind, the first and the last stamp of each: one thing that is wrong in one way, in a row."""
    frames = _match(Timeline(result), sorted(truth, key=lambda snapshot: snapshot.stamp_ns))
    wrong: dict[tuple[str, int], Mask] = defaultdict(lambda: np.zeros(len(frames), bool))
    last_match: dict[int, int] = {}
    for index, frame in enumerate(frames):
        for true, found in frame.pairs:
            wrong["missed", true.id][index] = not found
            if found:
                errors_m = np.linalg.norm(joints_of(true.skeleton) - joints_of(found.skeleton), axis=1)
                wrong["class", true.id][index] = not _right_class(true, found)
                wrong["id", true.id][index] = last_match.get(true.id, found.id) != found.id
                wrong["posture", true.id][index] = bool(true.posture) and true.posture != found.posture
                wrong["skeleton", true.id][index] = np.nansum(errors_m - _WRONG_SKELETON_M) > 0
                last_match[true.id] = found.id
        for extra in set(frame.found) - {found for _, found in frame.pairs}:
            wrong["false", extra.id][index] = True
    for (kind, _), mask in wrong.items():
        yield from (
            (kind, frames[first].stamp_ns, frames[last].stamp_ns)
            for first, last in runs(mask, _BRIDGED_FRAMES)
        )


def _match(result: Timeline, truth: Sequence[Snapshot]) -> list[_Frame]:
    within_ns = tolerance_ns([snapshot.stamp_ns for snapshot in truth])
    frames: list[_Frame] = []
    last_match: dict[int, int] = {}
    for snapshot in truth:
        if result.covers(snapshot.stamp_ns, within_ns):
            nearest = result.nearest(snapshot.stamp_ns, within_ns)
            frames.append(_match_frame(snapshot, nearest.entities if nearest else (), last_match))
            last_match |= {true.id: found.id for true, found in frames[-1].pairs if found}
    if not frames:
        raise EvaluationError("The annotation and the truth share no time. Give the truth of the same bag.")
    return frames


def _match_frame(truth: Snapshot, found: Sequence[Entity], last_match: dict[int, int]) -> _Frame:
    """Among entities near enough, the right class comes first, then the last match, then the nearest."""
    true = truth.entities
    distances, penalties = np.zeros((2, len(true), len(found)))
    for row, column in np.ndindex(distances.shape):
        one, other = true[row], found[column]
        distances[row, column] = np.linalg.norm(one.center - other.center)
        penalties[row, column] = 2 * (not _right_class(one, other)) + (last_match.get(one.id) != other.id)
    columns = dict(assign(distances + penalties, distances <= MAX_CENTRE_DISTANCE_M))
    pairs = [(entity, found[columns[row]] if row in columns else None) for row, entity in enumerate(true)]
    return _Frame(truth.stamp_ns, true, found, distances, pairs)


def _right_class(true: Entity, found: Entity) -> bool:
    """Naming an item is right where the truth only says that it is an object."""
    return found.label == true.label or (true.label == OBJECT and found.label != PERSON)


def _idf1(frames: Sequence[_Frame]) -> float | None:
    """Each true person gets the one person track, for the whole recording, that is with them longest."""
    together = Counter(
        (frame.true[row].id, frame.found[column].id)
        for frame in frames
        for row, column in np.argwhere(frame.distances <= MAX_CENTRE_DISTANCE_M)
        if frame.true[row].label == frame.found[column].label == PERSON
    )
    people, tracks = (sorted({pair[side] for pair in together}) for side in (0, 1))
    counts = np.array([[together[person, track] for track in tracks] for person in people], float)
    counts = counts.reshape(len(people), len(tracks))
    kept = sum(counts[pair] for pair in assign(-counts, np.ones(counts.shape, bool)))
    sightings = sum(entity.label == PERSON for frame in frames for entity in (*frame.true, *frame.found))
    return share(2 * kept, sightings)


def _changes(values: Iterable[tuple[int, int]]) -> int:
    """How often, among (id, value) pairs in order of time, an id's value differs from its last one."""
    changes, last = 0, dict[int, int]()
    for id_, value in values:
        changes += last.get(id_, value) != value
        last[id_] = value
    return changes
