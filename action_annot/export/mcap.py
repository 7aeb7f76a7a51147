"""The graph's topics as a rosbag2 MCAP file, which plays beside the recording."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer

from action_annot.annotation.store import INDEX, Annotation
from action_annot.drawing.markers import Trails, markers_for
from action_annot.export.destination import MARK
from action_annot.export.excerpt import Excerpt
from action_annot.export.ros_types import message_types
from action_annot.model.arrays import NS_PER_S, Floats, Ints
from action_annot.model.doings import Doings
from action_annot.model.origin import Origin
from action_annot.model.snapshot import OBJECT, PERSON, Entity, Snapshot
from action_annot.model.tracks import Pose, Poses, Track, Tracks
from action_annot.perception.evidence import SURE
from action_annot.sensors.bag import Bag
from action_annot.sensors.bag_writer import LATCHED
from action_annot.sensors.body_source import read_bodies
from action_annot.sensors.placement import WORLD_FRAMES
from action_annot.sensors.recording import Recording
from action_annot.sensors.robot_history import TF_STATIC
from action_annot.sensors.times import load_times
from action_annot.wire.actions import actions_message
from action_annot.wire.basics import Types, header_message, quaternion_message, xyz_message
from action_annot.wire.results import poses_message, tracks_message

_SOURCE_KEYS = "id", "source", "posture_source", "labels"


@dataclass(frozen=True, eq=False)
class _Setting:
    """How the bag names the world, and when it logged the images with these sorted stamps.

    `roots` has the pose (4, 4) in the world of each TF tree that holds a sensor and lacks the world.
    """

    frame: str
    stamps_ns: Ints
    logs_ns: Ints
    roots: dict[str, Floats] = field(default_factory=dict)

    def log_ns(self, stamp_ns: int) -> int:
        index = min(int(np.searchsorted(self.stamps_ns, stamp_ns)), len(self.stamps_ns) - 1)
        return stamp_ns + int(self.logs_ns[index] - self.stamps_ns[index])


def write(excerpt: Excerpt, path: Path) -> None:
    (store, types), setting, connections = message_types(), _setting_of(excerpt.annotation), {}
    with TemporaryDirectory(dir=path.parent) as scratch:
        writer = Writer(Path(scratch, "bag"), version=8, storage_plugin=StoragePlugin.MCAP)
        writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
        writer.set_custom_data("creator", MARK)
        with writer:
            log_ns = 0
            for stamp_ns, topic, message in _messages(types, excerpt, setting):
                if topic not in connections:
                    qos = [LATCHED] * (topic == TF_STATIC)
                    connections[topic] = writer.add_connection(
                        topic, message.__msgtype__, typestore=store, offered_qos_profiles=qos
                    )
                log_ns = max(log_ns, setting.log_ns(stamp_ns))
                writer.write(connections[topic], log_ns, store.serialize_cdr(message, message.__msgtype__))
        Path(scratch, "bag", "bag.mcap").rename(path)


def _messages(types: Types, excerpt: Excerpt, setting: _Setting) -> Iterator[tuple[int, str, Any]]:
    rig, cell, trails = excerpt.annotation.rig, excerpt.annotation.cell, Trails()
    sensors, (first_ns, last_ns) = tuple(sensor.name for sensor in rig.sensors), excerpt.span_ns
    valid_ns = round(cell.settings.sync.missed_periods * excerpt.period_ns)
    if setting.roots:
        yield first_ns, TF_STATIC, _tf_message(types, first_ns, setting)
    before = Snapshot(0, ())
    for moment in excerpt.moments():
        snapshot, stamp_ns, entities = moment.snapshot, moment.snapshot.stamp_ns, moment.snapshot.entities
        origin = Origin(
            stamp_ns, setting.frame, 1, moment.number + 1, stamp_ns + valid_ns, sensors, stamp_ns == last_ns
        )
        tracks = Tracks(stamp_ns, tuple(_track(e, stamp_ns, before) for e in entities), np.empty(0, int))
        poses = Poses(stamp_ns, tuple(Pose(e.id, e.skeleton, 0, 0, name=_item(e)) for e in entities))
        header = header_message(types, stamp_ns, setting.frame)
        messages = {
            "tracks": tracks_message(types, tracks, origin, rig.floor_known),
            "skeletons": poses_message(types, poses, origin),
            "actions": actions_message(types, Doings(snapshot, {}, {}, {}, [], []), origin),
            "markers": markers_for(types, header, entities, trails.step(1, entities), {}, cell),
            "sources": types.String(data=json.dumps(_sources(snapshot))),
        }
        yield from ((stamp_ns, f"/action_annot/{name}", message) for name, message in messages.items())
        before = snapshot


def _sources(snapshot: Snapshot) -> dict[str, Any]:
    """Who made what, for which the graph's messages have no field: a part of the line of `jsonl`."""
    line = snapshot.to_json()
    return line | {"objects": [{key: one[key] for key in _SOURCE_KEYS} for one in line["objects"]]}


def _track(entity: Entity, stamp_ns: int, before: Snapshot) -> Track:
    earlier = next((one for one in before.entities if one.id == entity.id), entity)
    velocity = (entity.center - earlier.center) * NS_PER_S / max(stamp_ns - before.stamp_ns, 1)
    evidence = SURE if entity.label == PERSON else -SURE
    return Track(entity.id, entity.center, entity.size, velocity, entity.boxes, evidence, _item(entity))


def _item(entity: Entity) -> str | None:
    return None if entity.label in (PERSON, OBJECT) else entity.label


def _tf_message(types: Types, stamp_ns: int, setting: _Setting) -> Any:
    return types.TFMessage(
        transforms=[
            types.TransformStamped(
                header=header_message(types, stamp_ns, setting.frame),
                child_frame_id=root,
                transform=types.Transform(
                    translation=xyz_message(types.Vector3, pose[:3, 3]),
                    rotation=quaternion_message(types, pose),
                ),
            )
            for root, pose in setting.roots.items()
        ]
    )


def _setting_of(annotation: Annotation) -> _Setting:
    cell, same = annotation.cell, np.zeros(1, np.int64)
    if not (annotation.bag and annotation.bag.exists()):
        return _Setting((cell.world_frame or WORLD_FRAMES[0]).lstrip("/"), same, same)
    with Bag(annotation.bag) as bag:
        recording = Recording(bag, cell, load_times(annotation.folder / INDEX))
        if topic := recording.body_topic:
            first, log_ns = next(read_bodies(bag, topic, cell)), next(bag.read([topic])).log_ns
            return _Setting(first.frame, same + first.stamp_ns, same + log_ns)
        world, tree, roots = recording.placement.frame, bag.static_poses(), dict[str, Floats]()
        sensors = {sensor.name: sensor for sensor in annotation.rig.sensors}
        sources = [source for source in recording.sources if source.name in sensors]
        for source in sources:
            frame = (source.colour or source.depth).frame_id
            root = tree.ancestors(frame)[-1]
            if tree.pose(frame, world) is None and (from_root := tree.pose(root, frame)) is not None:
                roots.setdefault(root, sensors[source.name].view.pose @ from_root)
        times = recording.times[sources[0].depth.topic]
        return _Setting(world, times.stamps_ns[times.used], times.logs_ns[times.used], roots)
