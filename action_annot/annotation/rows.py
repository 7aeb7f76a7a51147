"""Values to and from the rows of schema.sql."""

import json
from typing import Any

import numpy as np

from action_annot.model.interval import Interval
from action_annot.model.skeleton import Joint, Skeleton
from action_annot.model.snapshot import Entity

ENTITY_COLUMNS = "track_id, class, x, y, z, size_x, size_y, size_z, boxes, skeleton, posture, filled"
INTERVAL_COLUMNS = (
    "track_id, kind, label, start_ns, end_ns, start_place, mean_place, end_place, object_id, source"
)
REPAIR_COLUMNS = "stamp_ns, track_id, action, reason, doubt"

Row = tuple[Any, ...]


def entity_row(entity: Entity) -> Row:
    skeleton = entity.skeleton
    blob = skeleton and _skeleton_blob(skeleton)
    box = (*entity.center.tolist(), *entity.size.tolist())
    return entity.id, entity.label, *box, json.dumps(entity.boxes), blob, entity.posture, entity.filled


def _skeleton_blob(skeleton: Skeleton) -> bytes:
    joints, hands = np.column_stack([skeleton.joints, skeleton.confidence]), skeleton.found_hands
    return np.append(joints, () if hands is None or np.isnan(hands).all() else hands).astype("<f4").tobytes()


def entity_from(row: Row) -> Entity:
    track_id, label, *box, boxes, blob, posture, filled = row
    skeleton = None
    if blob:
        values = np.frombuffer(blob, "<f4").astype(float)
        joints, hands = values[: 4 * len(Joint)].reshape(-1, 4), values[4 * len(Joint) :].reshape(-1, 3)
        skeleton = Skeleton(joints[:, :3], joints[:, 3], hands if len(hands) else None)
    boxes = {sensor: tuple(corners) for sensor, corners in json.loads(boxes).items()}
    return Entity(
        track_id, label, np.array(box[:3]), np.array(box[3:]), boxes, skeleton, posture, filled=bool(filled)
    )


def interval_row(interval: Interval) -> Row:
    places = map(json.dumps, (interval.start_place, interval.mean_place, interval.end_place))
    span = interval.start_ns, interval.end_ns
    return (
        interval.track_id,
        interval.kind,
        interval.label,
        *span,
        *places,
        interval.object_id,
        interval.source,
    )


def interval_from(row: Row) -> Interval:
    track_id, kind, label, start_ns, end_ns, *places, object_id, source = row
    start, mean, end = (tuple(json.loads(place)) for place in places)
    return Interval(track_id, kind, label, start_ns, end_ns, start, mean, end, object_id, source)
