"""ASAM OpenLABEL 1.0."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from action_annot.export.destination import MARK
from action_annot.export.excerpt import Excerpt, Moment
from action_annot.export.text import Members, write_json
from action_annot.model.camera import Sensor
from action_annot.model.interval import Interval, TrackSpan
from action_annot.model.snapshot import Entity

Record = dict[str, Any]

_WORLD = "world"
_UPRIGHT = 0, 0, 0, 1
_HAS_ACTOR, _HAS_OBJECT = "isSubjectOfAction", "isObjectOfAction"


def write(excerpt: Excerpt, path: Path) -> None:
    sensors, tracks = excerpt.annotation.rig.sensors, excerpt.all_tracks
    # An actor or an item that is not selected is declared all the same, but is in no frame.
    named = {track_id for one in excerpt.intervals for track_id in (one.track_id, one.object_id)}
    declared = [
        track for track_id, track in tracks.items() if track_id in named or track_id in excerpt.tracks
    ]
    relations = [
        (uid, role, track_id)
        for uid, one in enumerate(excerpt.intervals)
        for role, track_id in ((_HAS_ACTOR, one.track_id), (_HAS_OBJECT, one.object_id or 0))
        if track_id in tracks
    ]
    presence: dict[int, list[Record]] = {track.track_id: [] for track in declared}
    metadata = {"schema_version": "1.0.0", "name": excerpt.name, "comment": MARK, "split": excerpt.part}
    content = {
        "metadata": metadata,
        "coordinate_systems": _coordinate_systems(sensors),
        "streams": {sensor.name: _stream(sensor) for sensor in sensors},
        "frame_intervals": [{"frame_start": 0, "frame_end": len(excerpt.stamps_ns) - 1}],
        "frames": Members(_frames(excerpt, relations, presence)),
        "objects": Members((one.track_id, _object(one, presence[one.track_id])) for one in declared),
        "actions": Members((uid, _action(excerpt, uid, one)) for uid, one in enumerate(excerpt.intervals)),
        "relations": Members((uid, _relation(excerpt, *one)) for uid, one in enumerate(relations)),
    }
    write_json(path, Members([("openlabel", Members(content.items()))]))


def _frames(
    excerpt: Excerpt, relations: list[tuple[int, str, int]], presence: dict[int, list[Record]]
) -> Iterator[tuple[int, Record]]:
    """Notes in `presence` the runs of frames that each object is in."""
    uids = {id(one): uid for uid, one in enumerate(excerpt.intervals)}
    related: list[list[int]] = [[] for _ in uids]
    for uid, (action, _, _) in enumerate(relations):
        related[action].append(uid)
    for moment in excerpt.moments():
        _note_presence(moment, presence)
        actions, stamp_ns = [uids[id(one)] for one in moment.intervals], moment.snapshot.stamp_ns
        yield (
            moment.number,
            {
                # As text, since many readers hold numbers as doubles, which are too coarse for it.
                "frame_properties": {"timestamp": str(stamp_ns)},
                "objects": {e.id: {"object_data": _state(e)} for e in moment.snapshot.entities},
                "actions": {uid: {} for uid in actions},
                "relations": {uid: {} for action in actions for uid in related[action]},
            },
        )


def _note_presence(moment: Moment, presence: dict[int, list[Record]]) -> None:
    for entity in moment.snapshot.entities:
        runs = presence[entity.id]
        if not runs or runs[-1]["frame_end"] < moment.number - 1:
            runs.append({"frame_start": moment.number})
        runs[-1]["frame_end"] = moment.number


def _state(entity: Entity) -> Record:
    record = entity.to_json()
    cuboid = [*record["center"], *_UPRIGHT, *record["size"]]
    state = {
        "cuboid": [{"name": "box", "coordinate_system": _WORLD, "val": cuboid}],
        "bbox": [
            {"name": name, "coordinate_system": name, "val": [(x + r) / 2, (y + b) / 2, r - x, b - y]}
            for name, (x, y, r, b) in entity.boxes.items()
        ],
        "point3d": [
            {
                "name": name,
                "coordinate_system": _WORLD,
                "val": place,
                "attributes": {"num": [{"name": "confidence", "val": record["joint_confidence"][name]}]},
            }
            for name, place in record["joints"].items()
        ],
        "boolean": [{"name": "filled", "val": entity.filled}],
        "text": [{"name": "frame_source", "val": entity.source}],
    }
    return {kind: values for kind, values in state.items() if values}


def _object(track: TrackSpan, runs: list[Record]) -> Record:
    return {"name": track.name, "type": track.label, "frame_intervals": runs, "object_data": _origin(track)}


def _action(excerpt: Excerpt, uid: int, interval: Interval) -> Record:
    data = _origin(interval)
    data["text"].append({"name": "kind", "val": interval.kind})
    places = "start_place", "mean_place", "end_place"
    data["vec"] = [{"name": name, "val": getattr(interval, name)} for name in places]
    return {
        "name": f"{interval.label} {uid}",
        "type": interval.label,
        "frame_intervals": _span(excerpt, interval),
        "action_data": data,
    }


def _relation(excerpt: Excerpt, action: int, role: str, track_id: int) -> Record:
    return {
        "name": "",
        "type": role,
        "frame_intervals": _span(excerpt, excerpt.intervals[action]),
        "rdf_subjects": [{"type": "object", "uid": str(track_id)}],
        "rdf_objects": [{"type": "action", "uid": str(action)}],
    }


def _origin(one: Interval | TrackSpan) -> Record:
    return {
        "text": [{"name": "source", "val": one.source}],
        "boolean": [{"name": "reviewed", "val": one.reviewed}],
    }


def _span(excerpt: Excerpt, one: Interval) -> list[Record]:
    return [{"frame_start": excerpt.number_at(one.start_ns), "frame_end": excerpt.number_at(one.end_ns)}]


def _coordinate_systems(sensors: tuple[Sensor, ...]) -> Record:
    world = {"type": "scene_cs", "parent": "", "children": [sensor.name for sensor in sensors]}
    return {_WORLD: world} | {
        sensor.name: {
            "type": "sensor_cs",
            "parent": _WORLD,
            "children": [],
            "pose_wrt_parent": {"matrix4x4": sensor.view.pose.ravel().tolist()},
        }
        for sensor in sensors
    }


def _stream(sensor: Sensor) -> Record:
    lens = sensor.view.intrinsics
    size = {"width_px": lens.width, "height_px": lens.height}
    if lens.fisheye:
        focus = {"focal_length_x": lens.fx, "focal_length_y": lens.fy}
        centre = {"center_x_px": lens.cx, "center_y_px": lens.cy}
        model = {"intrinsics_fisheye": size | focus | centre | {"lens_coeffs": lens.distortion[:4]}}
    else:
        matrix = [lens.fx, 0, lens.cx, 0, 0, lens.fy, lens.cy, 0, 0, 0, 1, 0]
        distortion = np.pad(lens.distortion, (0, max(5 - len(lens.distortion), 0))).tolist()
        model = {"intrinsics_pinhole": size | {"camera_matrix": matrix, "distortion_coeffs": distortion}}
    return {"type": "camera", "stream_properties": model}
