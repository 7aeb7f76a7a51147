"""Tracks and skeletons, to and from messages."""

from array import array
from typing import Any

import numpy as np

from action_annot.model.origin import Origin
from action_annot.model.skeleton import Skeleton
from action_annot.model.snapshot import OBJECT, PERSON, PixelBox
from action_annot.model.tracks import Pose, Poses, Track, Tracks
from action_annot.wire.basics import Types, origin_fields, xyz_from, xyz_message
from action_annot.wire.geometry import stamp_ns


def tracks_message(types: Types, tracks: Tracks, origin: Origin, floor_known: bool) -> Any:
    owners = np.zeros(len(tracks.owners), np.uint16)
    for number, track in enumerate(tracks.tracks, 1):
        owners[tracks.owners == track.id] = number
    return types.Tracks(
        **origin_fields(types, origin),
        tracks=[_track_message(types, track) for track in tracks.tracks],
        floor_known=floor_known,
        owners=array("H", owners.tobytes()),
    )


def tracks_from(message: Any) -> Tracks:
    tracks = tuple(map(_track_from, message.tracks))
    ids = np.array([0, *(track.id for track in tracks)])
    return Tracks(stamp_ns(message), tracks, ids[np.asarray(message.owners, np.uint16)])


def poses_message(types: Types, poses: Poses, origin: Origin) -> Any:
    skeletons = [_pose_message(types, pose) for pose in poses.poses]
    return types.Skeletons(**origin_fields(types, origin), skeletons=skeletons)


def poses_from(message: Any) -> Poses:
    poses = (
        Pose(
            one.id,
            _skeleton_from(one),
            one.evidence,
            one.looks,
            np.array(one.clothes, float) if len(one.clothes) else None,
            one.name or None,
        )
        for one in message.skeletons
    )
    return Poses(stamp_ns(message), tuple(poses))


def _track_message(types: Types, track: Track) -> Any:
    boxes = [
        types.ImageBox(
            sensor=sensor,
            region=types.RegionOfInterest(
                x_offset=left, y_offset=top, width=right - left, height=bottom - top
            ),
        )
        for sensor, (left, top, right, bottom) in track.boxes.items()
    ]
    return types.Track(
        id=track.id,
        label=track.label,
        evidence=float(track.evidence),
        center=xyz_message(types.Point, track.center),
        size=xyz_message(types.Vector3, track.size),
        velocity=xyz_message(types.Vector3, track.velocity),
        boxes=boxes,
    )


def _track_from(message: Any) -> Track:
    center, size, velocity = map(xyz_from, (message.center, message.size, message.velocity))
    boxes = {box.sensor: _corners(box.region) for box in message.boxes}
    name = None if message.label in (PERSON, OBJECT) else message.label
    return Track(message.id, center, size, velocity, boxes, message.evidence, name)


def _corners(region: Any) -> PixelBox:
    return region.x_offset, region.y_offset, region.x_offset + region.width, region.y_offset + region.height


def _pose_message(types: Types, pose: Pose) -> Any:
    fields: dict[str, Any] = {}
    if pose.clothes is not None:
        fields["clothes"] = pose.clothes.tolist()
    if skeleton := pose.skeleton:
        fields["joints"] = [xyz_message(types.Point, joint) for joint in skeleton.joints]
        fields["hands"] = [xyz_message(types.Point, hand) for hand in skeleton.hands]
        if skeleton.found_hands is not None:
            fields["hands_found"] = np.isfinite(skeleton.found_hands[:, 0]).tolist()
        fields["confidence"] = skeleton.confidence.tolist()
    return types.Skeleton(
        id=pose.track_id, evidence=float(pose.evidence), looks=pose.looks, name=pose.name or "", **fields
    )


def _skeleton_from(message: Any) -> Skeleton | None:
    if not len(message.joints):
        return None
    joints, hands = (
        np.array([xyz_from(point) for point in points]) for points in (message.joints, message.hands)
    )
    found = (
        np.where(np.array(message.hands_found)[:, None], hands, np.nan) if any(message.hands_found) else None
    )
    return Skeleton(joints, np.array(message.confidence, float), found)
