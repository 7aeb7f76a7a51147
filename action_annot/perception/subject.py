"""What the skeleton stage remembers of one track, and when and from where it looks again."""

from collections.abc import Mapping, Sequence

import numpy as np

from action_annot.model.arrays import NS_PER_S, Floats
from action_annot.model.frames import Rig
from action_annot.model.settings import SkeletonSettings
from action_annot.model.tracks import Pose, Track
from action_annot.perception import evidence
from action_annot.perception.body_filter import BodyFilter
from action_annot.perception.cloud import Cloud
from action_annot.perception.looks import Outcome

_POSE_OUTDATED_S = 0.4
_MAX_UNSIGHTED_S = 2.0
_MIN_EXPLAINED = 0.3
_MIN_VIEW_POINTS = 12
_FULL_VIEW_M2 = 0.35
_SHARP_PX_PER_M = 100
_VIEW_RESTED_S = 1.0
_UNSURE_FOR_S = 2.0
_MIN_LUCK = 0.1


class Subject:
    """Time earns it credit for looks. A sensor's luck halves with each look that finds nobody."""

    def __init__(self, rig: Rig, settings: SkeletonSettings, stamp_ns: int) -> None:
        self._rig = rig
        self._settings = settings
        self.body = BodyFilter()
        self._born_ns = self.seen_ns = self._sighted_ns = stamp_ns
        self._credit = float(settings.max_views)
        self._looked_ns = np.full(len(rig.sensors), stamp_ns - NS_PER_S)
        self._luck = np.ones(len(rig.sensors))

    def advance(self, track: Track, stamp_ns: int) -> None:
        elapsed_s, self.seen_ns = (stamp_ns - self.seen_ns) / NS_PER_S, stamp_ns
        if elapsed_s > _POSE_OUTDATED_S or stamp_ns - self._sighted_ns > _MAX_UNSIGHTED_S * NS_PER_S:
            self.body.forget()
        self.body.predict(elapsed_s, track.velocity)
        is_new = stamp_ns - self._born_ns < _UNSURE_FOR_S * NS_PER_S
        is_object = track.evidence < (-evidence.SURE if is_new else 0)
        rate_hz = 1 / self._settings.object_check_s if is_object else self._settings.looks_per_s
        self._credit = min(self._credit + elapsed_s * rate_hz, max(self._settings.max_views, 2))

    def choose_views(self, cloud: Cloud) -> list[int]:
        """The sensors to look through now: those that see much, sharply, and have not been asked lately."""
        due = min(int(self._credit), self._settings.max_views)
        if not due:
            return []
        scores = [self._worth(index, cloud) for index in range(len(self._rig.sensors))]
        views = [int(view) for view in np.argsort(scores)[::-1][:due] if scores[view] > 0]
        self._credit -= due
        self._looked_ns[views] = self.seen_ns
        return views

    def conclude(
        self, track: Track, cloud: Cloud, outcomes: Mapping[int, Outcome], known: Sequence[Floats]
    ) -> Pose:
        """`outcomes` are by sensor. `known` are the joints of those who are surely people."""
        for view, outcome in outcomes.items():
            self._luck[view] = 1 if outcome.person else max(self._luck[view] / 2, _MIN_LUCK)
        if sightings := [outcome.person for outcome in outcomes.values() if outcome.person]:
            self._sighted_ns = self.seen_ns
        skeleton = self.body.update(sightings, cloud)
        added = self._evidence(track, cloud, outcomes)
        is_borrowed = (
            skeleton is not None
            and track.evidence < evidence.SURE
            and evidence.is_borrowed(skeleton.joints, known)
        )
        if is_borrowed:
            added = min(added, evidence.BORROWED if outcomes else 0.0)
        if is_borrowed or self.body.explained < _MIN_EXPLAINED or track.evidence + added < -evidence.SURE:
            self.body.forget()
            skeleton = None
        clothes = next((outcome.clothes for outcome in outcomes.values() if outcome.person), None)
        return Pose(track.id, skeleton, added, len(outcomes), clothes)

    def failed_from(self, view: int) -> bool:
        return bool(self._luck[view] < 1)

    def _evidence(self, track: Track, cloud: Cloud, outcomes: Mapping[int, Outcome]) -> float:
        """What these looks add to the case for a person."""
        added = evidence.of_form(cloud.points) if outcomes and abs(track.evidence) < evidence.SURE else 0.0
        for view, outcome in outcomes.items():
            added += evidence.of_look(outcome, self.body.explained, cloud.area_seen_by(view))
        if added > 0 and track.evidence < evidence.SURE and not evidence.shows_enough(cloud.points):
            return 0.0
        return added

    def _worth(self, view: int, cloud: Cloud) -> float:
        points, camera = cloud.seen_by(view), self._rig.sensors[view].view
        if len(points) < _MIN_VIEW_POINTS:
            return 0
        seen = min(cloud.area_seen_by(view) / _FULL_VIEW_M2, 1)
        sharp = min(camera.intrinsics.fy / np.linalg.norm(points[0] - camera.position) / _SHARP_PX_PER_M, 1)
        rested = min((self.seen_ns - self._looked_ns[view]) / NS_PER_S / _VIEW_RESTED_S, 1)
        return float(seen**2 * sharp * rested * self._luck[view])
