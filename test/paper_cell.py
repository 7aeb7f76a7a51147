"""Annotations made up from a few straight walks."""

import numpy as np
from scenery import RIG, STANDING, stamp

from action_annot.annotation.finishing import posture_intervals
from action_annot.annotation.history import History
from action_annot.annotation.writer import new_annotation
from action_annot.model.cell import Cell
from action_annot.model.interval import Interval, Repair
from action_annot.model.skeleton import Skeleton
from action_annot.model.snapshot import Entity, Snapshot, corners_of
from action_annot.model.tracks import Poses

RATE_HZ, SECONDS = 10, 8
FRAMES = RATE_HZ * SECONDS


def at(seconds):
    return stamp(round(seconds * RATE_HZ) / RATE_HZ)


def walk(y, first_s=0, beyond_s=SECONDS, speed=0.3):
    """Places by frame, along x."""
    frames = range(round(first_s * RATE_HZ), round(beyond_s * RATE_HZ))
    return {frame: (speed * frame / RATE_HZ - 1, y) for frame in frames}


def performing(clip):
    """Joints by frame, in place of a walk."""
    return dict(enumerate(clip.skeletons[:: round(clip.fps / RATE_HZ), 0][:FRAMES]))


def entity(track_id, label, place):
    joints = place if np.ndim(place) == 2 else STANDING + np.array([*place, 0])
    place = joints[2, :2]
    size = np.array([0.4, 0.5, 1.8] if label == "person" else [0.4, 0.4, 0.4])
    center = np.array([*place, size[2] / 2])
    pixels = RIG.sensors[0].view.project(corners_of(center, size)).round().astype(int)
    boxes = {"cam1": (*pixels.min(axis=0).tolist(), *pixels.max(axis=0).tolist())}
    if label != "person":
        return Entity(track_id, label, center, size, boxes)
    skeleton = Skeleton(joints, np.ones(15))
    return Entity(track_id, label, center, size, boxes, skeleton, "walking")


def write_annotation(folder, tracks, intervals=(), doubts=(), bag=None, **options):
    """`tracks` holds a class and places by id. An interval is id, kind, label, from, to, and any object."""
    states = {
        track_id: {frame: entity(track_id, label, place) for frame, place in places.items()}
        for track_id, (label, places) in tracks.items()
    }
    with new_annotation(folder, **options) as draft:
        span = at(0), at((FRAMES - 1) / RATE_HZ)
        cell, rig = Cell().model_dump(mode="json"), RIG.to_json()
        draft.set_meta(bag=bag and str(bag), background=None, span_ns=span, rig=rig, cell=cell)
        draft.set_meta(kept_raw_ids=list(tracks)[:-1])
        for frame in range(FRAMES):
            seen = tuple(own[frame] for own in states.values() if frame in own)
            draft.add_raw(Snapshot(at(frame / RATE_HZ), seen), Poses(at(frame / RATE_HZ), ()))
        for own in states.values():
            history = History.of((at(frame / RATE_HZ), one, 0, None) for frame, one in sorted(own.items()))
            draft.add_final(history)
            draft.add_intervals(posture_intervals(history))
        draft.add_intervals(
            Interval(track_id, kind, label, at(start_s), at(end_s), *[(0, 0, 0)] * 3, *other)
            for track_id, kind, label, start_s, end_s, *other in intervals
        )
        draft.add_repairs(
            Repair(at(s), track_id, "kept", reason, weight) for s, track_id, reason, weight in doubts
        )
    return folder


def write_swapped(folder, **options):
    """Two people whose ids are swapped from 4 s on, and a box that one of them carries."""
    tracks = {
        1: ("person", walk(-0.6, 0, 4) | walk(0.6, 4)),
        2: ("person", walk(0.6, 0, 4) | walk(-0.6, 4)),
        3: ("object", walk(1.3, 1, 7)),
    }
    intervals = [(1, "action", "wave", 1, 3), (1, "action", "clap", 5, 7), (1, "handling", "carry", 3, 6, 3)]
    doubts = [(4, 2, "they may have swapped", 0.8), (1, 3, "little evidence", 0.3)]
    return write_annotation(folder, tracks, intervals, doubts, **options)
