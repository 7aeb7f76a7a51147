"""The stage that gives tracks their skeletons, and the evidence for their class."""

from collections import defaultdict

import numpy as np

from action_annot.model.arrays import NS_PER_S, Ints
from action_annot.model.frames import Foreground, Rig
from action_annot.model.settings import SkeletonSettings
from action_annot.model.tracks import Poses, Track, Tracks
from action_annot.perception import evidence
from action_annot.perception.cloud import Cloud
from action_annot.perception.framing import around_joints, around_points
from action_annot.perception.looks import Look, Outcome, take_looks
from action_annot.perception.pose_network import PoseNetwork
from action_annot.perception.silhouette import draw_silhouette
from action_annot.perception.subject import Subject

_REMEMBER_S = 30


class SkeletonEstimator:
    """Which crops run depends on stamps and earlier results alone, so a recording always gives the same."""

    def __init__(self, rig: Rig, settings: SkeletonSettings, network: PoseNetwork) -> None:
        self._rig = rig
        self._settings = settings
        self._network = network
        self._subjects: dict[int, Subject] = {}

    def step(self, foreground: Foreground, tracks: Tracks) -> Poses:
        self._advance(tracks)
        clouds, looks = {}, {}
        for track in tracks.tracks:
            own = np.flatnonzero(tracks.owners == track.id)
            parts = foreground.points[own], foreground.areas[own], foreground.sensors[own]
            clouds[track.id] = cloud = Cloud.sample(*parts, self._rig.sensors)
            for view in self._subjects[track.id].choose_views(cloud):
                looks[track.id, view] = self._look(foreground, own, track, cloud, view)
        outcomes: dict[int, dict[int, Outcome]] = defaultdict(dict)
        for (track_id, view), outcome in zip(
            looks, take_looks(self._network, list(looks.values())), strict=True
        ):
            outcomes[track_id][view] = outcome
        poses = (self._subjects[t.id].conclude(t, clouds[t.id], outcomes[t.id]) for t in tracks.tracks)
        return Poses(tracks.stamp_ns, tuple(poses))

    def _advance(self, tracks: Tracks) -> None:
        for track in tracks.tracks:
            if track.id not in self._subjects:
                self._subjects[track.id] = Subject(self._rig, self._settings, tracks.stamp_ns)
            self._subjects[track.id].advance(track, tracks.stamp_ns)
        oldest_ns = tracks.stamp_ns - _REMEMBER_S * NS_PER_S
        self._subjects = {
            key: subject for key, subject in self._subjects.items() if subject.seen_ns >= oldest_ns
        }

    def _look(self, foreground: Foreground, own: Ints, track: Track, cloud: Cloud, view: int) -> Look:
        sensor, subject = self._rig.sensors[view], self._subjects[track.id]
        camera, image = sensor.view, foreground.frame_set.frames[sensor.name].colour()
        in_colour = image is not None
        if image is None:
            camera = sensor.depth
            image = draw_silhouette(camera, foreground.points[own[foreground.sensors[own] == view]])
        joints = subject.body.joints
        crop = around_points(camera, cloud.points) if joints is None else around_joints(camera, joints)
        searches = joints is None or track.evidence < evidence.SURE or subject.failed_from(view)
        return Look(camera, image, in_colour, crop, cloud.seen_by(view), searches)
