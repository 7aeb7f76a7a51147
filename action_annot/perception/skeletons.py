"""The stage that gives tracks their skeletons, and the evidence for their class."""

from action_annot.model.arrays import NS_PER_S, Floats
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

View = tuple[Track, int]
"""A track, and the index of a sensor."""


class SkeletonEstimator:
    """Which crops run depends on stamps and earlier results alone, so a recording always gives the same."""

    def __init__(self, rig: Rig, settings: SkeletonSettings, network: PoseNetwork) -> None:
        self._rig = rig
        self._settings = settings
        self._network = network
        self._subjects: dict[int, Subject] = {}

    def step(self, foreground: Foreground, tracks: Tracks) -> Poses:
        self._advance(tracks)
        owned = {track.id: foreground.part(tracks.owners == track.id) for track in tracks.tracks}
        clouds = {
            track_id: Cloud.sample(own.points, own.areas, own.sensors, self._rig.sensors)
            for track_id, own in owned.items()
        }

        def look_at(views: list[View], in_colour: bool) -> dict[View, Outcome]:
            looks = [self._look(owned[t.id], clouds[t.id], t, view, in_colour) for t, view in views]
            return dict(zip(views, take_looks(self._network, looks), strict=True))

        due = [(t, view) for t in tracks.tracks for view in self._subjects[t.id].choose_views(clouds[t.id])]
        outcomes = look_at(due, in_colour=True)
        # A silhouette shows a person whom darkness or a neighbour spoils in colour.
        failed = [(t, v) for (t, v), o in outcomes.items() if t.evidence > 0 and o.in_colour and not o.person]
        outcomes |= {view: again for view, again in look_at(failed, in_colour=False).items() if again.person}
        # Sure people go first, so that no other track can claim their skeleton.
        poses, known = {}, list[Floats]()
        for track in sorted(tracks.tracks, key=lambda track: track.evidence < evidence.SURE):
            own = {view: outcome for (of, view), outcome in outcomes.items() if of is track}
            pose = poses[track] = self._subjects[track.id].conclude(track, clouds[track.id], own, known)
            if pose.skeleton and track.evidence >= evidence.SURE:
                known.append(pose.skeleton.joints)
        return Poses(tracks.stamp_ns, tuple(poses[track] for track in tracks.tracks))

    def _advance(self, tracks: Tracks) -> None:
        for track in tracks.tracks:
            if track.id not in self._subjects:
                self._subjects[track.id] = Subject(self._rig, self._settings, tracks.stamp_ns)
            self._subjects[track.id].advance(track, tracks.stamp_ns)
        oldest_ns = tracks.stamp_ns - _REMEMBER_S * NS_PER_S
        self._subjects = {
            key: subject for key, subject in self._subjects.items() if subject.seen_ns >= oldest_ns
        }

    def _look(self, own: Foreground, cloud: Cloud, track: Track, view: int, in_colour: bool) -> Look:
        sensor, subject = self._rig.sensors[view], self._subjects[track.id]
        colour = own.colours[sensor.name]() if in_colour else None
        camera = sensor.depth if colour is None else sensor.view
        image = draw_silhouette(camera, own.points[own.sensors == view]) if colour is None else colour
        joints = subject.body.joints
        crop = around_points(camera, cloud.points) if joints is None else around_joints(camera, joints)
        searches = joints is None or track.evidence < evidence.SURE or subject.failed_from(view)
        return Look(camera, image, colour is not None, crop, cloud.seen_by(view), searches)
