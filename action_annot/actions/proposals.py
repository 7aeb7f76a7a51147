"""Names for motions that the recogniser does not know: `motion_1`, `motion_2`, and so on."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from math import ceil

import numpy as np

from action_annot.actions.motion_embedding import SIZE
from action_annot.actions.motion_features import RATE_HZ, features_of, people_features
from action_annot.actions.motion_feed import NO_FEATURES, MotionFeeds
from action_annot.actions.stillness import is_moving, moving_parts
from action_annot.actions.temporal_cut import LIVE_LAG_S, TemporalCut, divide, similarity
from action_annot.model.arrays import Floats
from action_annot.model.clip import Clip
from action_annot.model.labels import ACTION, MOTION, UNKNOWN, Label, Stretch
from action_annot.model.settings import MotionSettings
from action_annot.model.snapshot import Snapshot

_MIN_MOTION_S = 1.5
_STILL_AFTER_FRAMES = 3 * RATE_HZ // 2
_NAMED_AFTER_S, _NEW_NAME_AFTER_S = 1.0, 3.0
_MAX_GROUPS = 100


class _Repeats:
    """Groups of like motions. Beyond a limit, the group that grew longest ago is forgotten."""

    def __init__(self, min_similarity: float) -> None:
        self._min_similarity = min_similarity
        self._names: list[str] = []
        self._sums: Floats = np.empty((0, SIZE))
        self._count = 0

    def match(self, signature: Floats) -> Label | None:
        """The group that the motion is most like, if it is like any."""
        alike = similarity(self._sums, signature)
        if alike.max(initial=0) < self._min_similarity:
            return None
        return Label(MOTION, self._names[alike.argmax()], float(alike.max()))

    def add(self, signature: Floats) -> Label:
        """Puts the motion in its group, or in a new one."""
        if not (label := self.match(signature)):
            self._count += 1
            label = Label(MOTION, f"{MOTION}_{self._count}")
        groups = dict(zip(self._names, self._sums, strict=True))
        groups[label.name] = groups.pop(label.name, 0) + signature
        self._names = list(groups)[-_MAX_GROUPS:]
        self._sums = np.array([groups[name] for name in self._names])
        return label


@dataclass
class _Person:
    features: Floats = field(default_factory=lambda: NO_FEATURES)
    cutter: TemporalCut | None = None
    label: Label | None = None


class MotionProposer:
    """One proposer serves one recording, so that all its people share the names."""

    def __init__(self, settings: MotionSettings) -> None:
        self._settings = settings
        self._repeats = _Repeats(settings.repeat_similarity)
        self._feeds = MotionFeeds(_Person)

    def step(self, snapshot: Snapshot) -> dict[int, list[Label]]:
        """Live: a label for each person who has moved for some seconds while their action is `unknown`."""
        unknown = [
            entity
            for entity in snapshot.entities
            if any(label.kind == ACTION and label.name == UNKNOWN for label in entity.labels)
        ]
        labels = {}
        for track, person, features in self._feeds.step(snapshot.stamp_ns, unknown):
            if len(features):
                self._follow(person, features)
            if person.label:
                labels[track] = [person.label]
        return labels

    def propose(self, clip: Clip, unknown: Iterable[Stretch]) -> list[Stretch]:
        """Offline: divides the movement in these stretches of the clip, and names the parts."""
        proposals: list[Stretch] = []
        for stretch in unknown:
            first = ceil(stretch.start_s * clip.fps - 1e-6)
            joints = clip.skeletons[first : ceil(stretch.end_s * clip.fps), stretch.person]
            if len(joints) < 2:
                continue
            features = features_of(joints, clip.fps)
            for part in moving_parts(features):
                if part.stop - part.start >= _MIN_MOTION_S * RATE_HZ:
                    start_s = first / clip.fps + part.start / RATE_HZ
                    proposals += self._parts(stretch.person, features[part], start_s, stretch.end_s)
        return proposals

    def divide(self, clip: Clip) -> list[Stretch]:
        """Divides and names all of a clip, rests too. Refuses one that cannot show a motion."""
        people = people_features(clip).items()
        return [
            part for person, features in people for part in self._parts(person, features, 0, clip.duration_s)
        ]

    def _parts(self, person: int, features: Floats, start_s: float, end_s: float) -> Iterator[Stretch]:
        for segment in divide(features, self._settings):
            label = self._repeats.add(segment.signature)
            span = start_s + segment.start_s, min(start_s + segment.end_s, end_s)
            yield Stretch(person, MOTION, label.name, *span, label.confidence)

    def _follow(self, person: _Person, features: Floats) -> None:
        person.features = np.concatenate([person.features, features])[-_STILL_AFTER_FRAMES:]
        if not is_moving(person.features).any():
            person.cutter = person.label = None
            return
        person.cutter = person.cutter or TemporalCut(self._settings, LIVE_LAG_S)
        for segment in person.cutter.push(features):
            self._repeats.add(segment.signature)
        current, recent = person.cutter.current, np.sum(person.cutter.recent, axis=0)
        if not current or (age_s := current.end_s - current.start_s) < _NAMED_AFTER_S:
            person.label = None
        elif similarity(current.signature, recent) < self._settings.repeat_similarity:
            # A cut takes seconds to be sure. Meanwhile the old name would be wrong.
            person.label = self._repeats.match(recent)
        else:
            person.label = self._repeats.match(current.signature)
            if not person.label and age_s >= _NEW_NAME_AFTER_S:
                person.label = self._repeats.add(current.signature)
