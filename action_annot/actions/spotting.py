"""Spotting taught motions in a stream, live and offline."""

from collections import deque
from dataclasses import dataclass
from functools import lru_cache
from math import inf

import numpy as np

from action_annot.actions.alignment import Follower, Prototypes, completion
from action_annot.actions.examples import Examples, Lesson, Performance
from action_annot.actions.kernel_machine import probabilities
from action_annot.actions.motion_features import BONES, MOVES, RATE_HZ, is_seen, weighted
from action_annot.actions.motion_feed import MotionFeeds
from action_annot.actions.motion_views import trimmed, views_of
from action_annot.model.arrays import Floats
from action_annot.model.clip import Clip
from action_annot.model.labels import TAUGHT, Label, Stretch
from action_annot.model.settings import MotionSettings
from action_annot.model.snapshot import Snapshot

_SCALES = np.repeat([0.5, 1], 10)[:, None]
_MIN_CONTRAST = 0.06
_MIN_SEEN_ENERGY = 0.6
# A misfit is a match's distance from its example, over that of keeping still in the example's mean pose.
_MAX_MISFIT = 1.05
_BEGUN_MISFIT, _GOING_MISFIT = 0.65, 0.9
_RIVAL_MISFIT = 1.15
_SCORE_WEIGHT = 1.5
_MAX_DOUBT = 1.35
_BEGUN_SHARE = 0.4
_MIN_FRAMES = 4
_SETTLE_FRAMES = 5
_SHOWN_FRAMES = 8
_MAX_STRETCH = 4
_MAX_OVERLAP = 0.3
_CHUNK_FRAMES = 64
_KEPT_PATTERNS = 4


@dataclass(frozen=True)
class _Event:
    """From frame `first` to before frame `beyond`."""

    name: str
    first: int
    beyond: int
    doubt: float
    confidence: float

    def clashes(self, other: "_Event") -> bool:
        shared = min(self.beyond, other.beyond) - max(self.first, other.first)
        return shared > _MAX_OVERLAP * min(self.beyond - self.first, other.beyond - other.first)


class _Patterns:
    """The forms of the examples, as prototypes to follow."""

    def __init__(self, lesson: Lesson) -> None:
        self.lesson = lesson
        forms = [weighted(trimmed(form)) * _SCALES for form in lesson.forms]
        self.prototypes = Prototypes([form.reshape(len(form), -1) for form in forms])
        self.labels = lesson.form_labels[self.prototypes.owner]
        self.longest = _MAX_STRETCH * max(map(len, forms))
        squares = [
            np.hstack([form[:, BONES] - form[:, BONES].mean(axis=0), form[:, MOVES]]) ** 2 for form in forms
        ]
        contrasts = [np.sqrt(np.nanmean(square, axis=(1, 2))).clip(_MIN_CONTRAST) for square in squares]
        self.contrast = np.concatenate(contrasts).astype(np.float32)
        self.contrast_so_far = np.concatenate([contrast.cumsum() for contrast in contrasts])
        whole = self.contrast_so_far[self.prototypes.last][self.prototypes.owner]
        self.begun = (self.contrast_so_far >= _BEGUN_SHARE * whole) & (self.prototypes.place >= _MIN_FRAMES)
        self.progress = np.concatenate(
            [completion(form[:, MOVES].cumsum(axis=0).reshape(len(form), -1)) for form in forms]
        )
        energies = np.array([np.nansum(square + 1e-9, axis=(0, 2)) for square in squares])
        self._energy_shares = energies / energies.sum(axis=1, keepdims=True)

    def distances(self, features: Floats) -> Floats:
        """(frames, prototype frames). No example is matched while the limbs that move in it are hidden."""
        distances = self.prototypes.frames.distances(
            (weighted(features) * _SCALES).reshape(len(features), -1)
        )
        is_hidden = np.isfinite(features[..., 0]) @ self._energy_shares.T < _MIN_SEEN_ENERGY
        if is_hidden.any():
            return np.where(is_hidden[:, self.prototypes.owner], 2 * self.contrast, distances)
        return distances


_patterns_of = lru_cache(_KEPT_PATTERNS)(_Patterns)


class _Watch:
    """One person's stream. Where a match of a whole example is at its best, the kernel machine judges it."""

    def __init__(self, patterns: _Patterns, tolerance: float, kept_events: int | None) -> None:
        self._patterns, self._tolerance = patterns, tolerance
        self._follower = Follower(patterns.prototypes)
        self._frames: deque[Floats] = deque(maxlen=patterns.longest + _SETTLE_FRAMES)
        self._ends: deque[tuple[Floats, Floats]] = deque(maxlen=2 * _SETTLE_FRAMES + 1)
        self._count = self._shown_until = 0
        self._shown: _Event | None = None
        self._under_way: int | None = None
        self.events: deque[_Event] = deque(maxlen=kept_events)
        self.labels: list[Label] = []

    def push(self, features: Floats) -> None:
        last = self._patterns.prototypes.last
        for first in range(0, len(features), _CHUNK_FRAMES):
            chunk = features[first : first + _CHUNK_FRAMES]
            for frame, distances in zip(chunk, self._patterns.distances(chunk), strict=True):
                self._follower.step(distances, self._count)
                self._frames.append(frame)
                self._count += 1
                misfits = self._follower.totals[last] / self._patterns.contrast_so_far[last]
                self._ends.append((misfits / self._tolerance, self._follower.starts[last]))
                self._settle()

    def update_labels(self) -> None:
        """The motion that has just ended, or else the one that seems to be under way."""
        patterns, latest = self._patterns, self.events[-1] if self.events else None
        if latest is not self._shown:
            self._shown, self._shown_until = latest, self._count + _SHOWN_FRAMES
        if latest and self._count < self._shown_until:
            self.labels, self._under_way = [Label(TAUGHT, latest.name, latest.confidence, 1.0)], None
            return
        is_new = self._follower.starts > ((latest.first + latest.beyond) / 2 if latest else -inf)
        misfits = np.where(patterns.begun & is_new, self._follower.totals / patterns.contrast_so_far, inf)
        misfits /= self._tolerance * np.where(
            patterns.labels == self._under_way, _GOING_MISFIT, _BEGUN_MISFIT
        )
        best = int(misfits.argmin())
        if misfits[best] > 1:
            self.labels, self._under_way = [], None
            return
        self._under_way = label = int(patterns.labels[best])
        confidence, progress = 1 - float(misfits[best]), min(float(patterns.progress[best]), 0.99)
        self.labels = [Label(TAUGHT, patterns.lesson.labels[label], confidence, progress)]

    def _settle(self) -> None:
        if len(self._ends) <= _SETTLE_FRAMES:
            return
        misfits, starts = self._ends[-1 - _SETTLE_FRAMES]
        if misfits.min() > _MAX_MISFIT:
            return
        around, labels = np.min([ends[0] for ends in self._ends], axis=0), self._patterns.lesson.form_labels
        for form in np.flatnonzero(misfits <= min(_MAX_MISFIT, _RIVAL_MISFIT * around.min())):
            rivals = np.flatnonzero(labels == labels[form])
            if form == rivals[around[rivals].argmin()] and misfits[form] == around[form]:
                self._judge(int(labels[form]), int(starts[form]), float(misfits[form]))

    def _judge(self, label: int, first: int, misfit: float) -> None:
        lesson, beyond = self._patterns.lesson, self._count - _SETTLE_FRAMES
        if beyond - first > self._patterns.longest:
            return
        features = np.array(list(self._frames)[first - self._count : -_SETTLE_FRAMES])
        if is_seen(features).sum() < _MIN_FRAMES:
            return
        scores = lesson.scores(views_of(features))
        doubt = misfit + _SCORE_WEIGHT * (1 - scores[label]) / self._tolerance
        event = _Event(lesson.labels[label], first, beyond, doubt, float(probabilities(scores)[label]))
        recent = []
        while self.events and self.events[-1].beyond > first:
            recent.append(self.events.pop())
        if doubt <= _MAX_DOUBT and all(doubt < other.doubt for other in recent if event.clashes(other)):
            recent = [event, *(other for other in recent if not event.clashes(other))]
        self.events.extend(reversed(recent))


class Spotter:
    """The live stage. A label's `progress` is 1 only once the whole motion has been seen and judged."""

    def __init__(self, examples: Examples, settings: MotionSettings) -> None:
        patterns = _patterns_of(examples.lesson(examples.seen))
        self._feeds = MotionFeeds(
            lambda: _Watch(patterns, settings.spotting_tolerance, kept_events=8), examples.seen
        )

    def step(self, snapshot: Snapshot) -> dict[int, list[Label]]:
        labels = {}
        for track, watch, features in self._feeds.step(snapshot.stamp_ns, snapshot.entities):
            if len(features):
                watch.push(features)
                watch.update_labels()
            if watch.labels:
                labels[track] = list(watch.labels)
        return labels


def spot(clip: Clip, examples: Examples, settings: MotionSettings) -> list[Stretch]:
    """Offline: each performance of a taught motion. A clip that shows too little has none."""
    stretches = []
    for person in range(clip.joints.shape[1]):
        performance = Performance(clip.skeletons[:, person, None], clip.fps)
        kept = examples.shared_joints(performance)
        for features in performance.features(kept):
            watch = _Watch(_patterns_of(examples.lesson(kept)), settings.spotting_tolerance, kept_events=None)
            watch.push(features)
            watch.push(np.full((_SETTLE_FRAMES, *features.shape[1:]), np.nan))
            end_s = 0.0
            for event in watch.events:
                start_s, end_s = (
                    max(event.first / RATE_HZ, end_s),
                    min(event.beyond / RATE_HZ, clip.duration_s),
                )
                stretches.append(Stretch(person, TAUGHT, event.name, start_s, end_s, event.confidence))
    return stretches
