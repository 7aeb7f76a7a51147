"""Names for motions that the recogniser does not know: `motion_1`, `motion_2`, and so on."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from math import ceil, inf

import numpy as np

from action_annot.actions.motion_features import features_of, people_features
from action_annot.actions.motion_feed import MotionFeeds
from action_annot.actions.temporal_cut import LIVE_LAG_S, Segment, TemporalCut, divide, similarity
from action_annot.model.arrays import Floats
from action_annot.model.clip import Clip
from action_annot.model.labels import UNKNOWN, Label, Stretch
from action_annot.model.motion_settings import MotionSettings
from action_annot.model.snapshot import Snapshot

KIND = "motion"

_MIN_MOTION_S = 1.0
_NAMED_AFTER_S = 2.0
_MAX_GROUPS = 200


class _Repeats:
    """Groups of like motions. Beyond a limit, the group that was seen longest ago is forgotten."""

    def __init__(self, min_similarity: float) -> None:
        self._min_similarity = min_similarity
        self._sums: dict[str, Floats] = {}
        self._count = 0

    def label(self, segment: Segment) -> Label:
        """Puts the segment in the group that it is most like, or in a new one."""
        if self._sums:
            alike = similarity(np.array(list(self._sums.values())), segment.signature)
            if alike.max() >= self._min_similarity:
                return self._add(Label(KIND, list(self._sums)[alike.argmax()], float(alike.max())), segment)
        self._count += 1
        return self._add(Label(KIND, f"{KIND}_{self._count}"), segment)

    def _add(self, label: Label, segment: Segment) -> Label:
        self._sums[label.name] = self._sums.pop(label.name, 0) + segment.signature
        if len(self._sums) > _MAX_GROUPS:
            del self._sums[next(iter(self._sums))]
        return label


@dataclass
class _Person:
    cutter: TemporalCut
    labels: list[Label] = field(default_factory=list)
    named_start_s: float = -inf


class MotionProposer:
    """One proposer serves one recording, so that all its people share the names."""

    def __init__(self, settings: MotionSettings) -> None:
        self._settings = settings
        self._repeats = _Repeats(settings.repeat_similarity)
        self._feeds = MotionFeeds(lambda: _Person(TemporalCut(settings, LIVE_LAG_S)))

    def step(self, snapshot: Snapshot) -> dict[int, list[Label]]:
        """Live: a label for each person whose action has been `unknown` for some seconds."""
        unknown = [
            entity
            for entity in snapshot.entities
            if any(label.kind == "action" and label.name == UNKNOWN for label in entity.labels)
        ]
        labels = {}
        for track, person, features in self._feeds.step(snapshot.stamp_ns, unknown):
            if len(features):
                self._follow(person, features)
            if person.labels:
                labels[track] = list(person.labels)
        return labels

    def propose(self, clip: Clip, unknown: Iterable[Stretch]) -> list[Stretch]:
        """Offline: divides these stretches of the clip, and names the parts."""
        proposals: list[Stretch] = []
        for stretch in unknown:
            first = ceil(stretch.start_s * clip.fps - 1e-6)
            joints = clip.skeletons[first : ceil(stretch.end_s * clip.fps), stretch.person]
            if len(joints) > 1 and stretch.end_s - stretch.start_s >= _MIN_MOTION_S:
                features = features_of(joints, clip.fps)
                proposals += self._parts(stretch.person, features, first / clip.fps, stretch.end_s)
        return proposals

    def divide(self, clip: Clip) -> list[Stretch]:
        """The same for all of a clip. Refuses one that shows no motion."""
        people = people_features(clip).items()
        return [
            part for person, features in people for part in self._parts(person, features, 0, clip.duration_s)
        ]

    def _parts(self, person: int, features: Floats, start_s: float, end_s: float) -> Iterator[Stretch]:
        for segment in divide(features, self._settings):
            label = self._repeats.label(segment)
            span = start_s + segment.start_s, min(start_s + segment.end_s, end_s)
            yield Stretch(person, KIND, label.name, *span, label.confidence)

    def _follow(self, person: _Person, features: Floats) -> None:
        person.cutter.push(features)
        if segment := person.cutter.current:
            # A cut may still shift a little, and its motion keeps the name.
            is_new = segment.start_s - person.named_start_s > _MIN_MOTION_S
            if is_new and segment.end_s - segment.start_s >= _NAMED_AFTER_S:
                person.labels, person.named_start_s = [self._repeats.label(segment)], segment.start_s
