"""Examples of motions, and what is learned from them."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from action_annot.actions.kernel_machine import KernelMachine
from action_annot.actions.motion_features import MOVERS, MOVES, features_of, is_seen, only, people_features
from action_annot.actions.motion_views import Gallery, Views, pair_views, views_of
from action_annot.actions.windows import OTHER_SIDE
from action_annot.model.arrays import Floats, Ints, Mask
from action_annot.model.clip import Clip
from action_annot.model.errors import ClipError
from action_annot.model.skeleton import JOINT_NAMES
from action_annot.sensors.clip_file import labelled_clips, read_clip

_OTHER_SIDE_COST = 1.1
_MIN_SEEN_SHARE = 0.3
_KEPT_LESSONS = 4


class Performance(NamedTuple):
    """The joints (frames, people, 15, 3) of one or two people."""

    joints: Floats
    fps: float

    @property
    def seen(self) -> Mask:
        """(15,): the joints that show for a fair part of the time."""
        counts = np.isfinite(self.joints[..., 0]).sum(axis=(0, 1))
        return counts >= _MIN_SEEN_SHARE * counts.max()

    def features(self, kept: Mask) -> list[Floats]:
        """From the `kept` joints alone, for each person who has any."""
        people = (features_of(joints, self.fps) for joints in only(kept, self.joints).swapaxes(0, 1))
        return [features for features in people if is_seen(features).any()]

    def views(self, features: Sequence[Floats], paired: bool) -> Views:
        people = [views_of(person) for person in features]
        return pair_views(people, self.joints[:, : len(people)]) if paired else people[0]


def performers(clip: Clip) -> list[int]:
    """The people whose motion shows, the most active first."""
    people = people_features(clip)
    return sorted(people, key=lambda person: -np.nansum(people[person][:, MOVES] ** 2))


def _forms(example: Performance, kept: Mask, paired: bool) -> list[tuple[Performance, float]]:
    """Each with the factor on its distances. A side that has fewer of the kept joints is left out."""
    joints, fps = example if paired else (example.joints[:, :1], example.fps)
    sides = (joints, 1.0), (joints[:, :, OTHER_SIDE] * [1, -1, 1], _OTHER_SIDE_COST)
    shown = (Performance(side, fps).seen & kept for side, _ in sides)
    counts = [(seen[MOVERS].sum(), seen.sum()) for seen in shown]
    return [
        (Performance(np.roll(side, swap, axis=1), fps), cost)
        for (side, cost), count in zip(sides, counts, strict=True)
        for swap in range(joints.shape[1])
        if count == max(counts)
    ]


class Lesson:
    """What the examples teach about some of the joints.

    Each example counts in several forms: also mirrored and, if `paired`, with its two people swapped.
    `forms` holds the features of each one's first person, and `form_labels` indexes `labels`.
    """

    def __init__(self, examples: Sequence[tuple[str, Performance]], kept: Mask, paired: bool) -> None:
        self.kept = kept
        self.forms: list[Floats] = []
        views, owners, costs = [], [], []
        for index, (_, example) in enumerate(examples):
            for form, cost in _forms(example, kept, paired):
                if features := form.features(kept):
                    self.forms.append(features[0])
                    views.append(form.views(features, paired))
                    owners.append(index)
                    costs.append(cost)
        if not views:
            names = ", ".join(np.array(JOINT_NAMES)[kept])
            raise ClipError(f"No example shows these joints long enough: {names}. Give examples that do.")
        labels, self.form_labels = np.unique([examples[index][0] for index in owners], return_inverse=True)
        self.labels: list[str] = labels.tolist()
        self._owners, self._costs = np.array(owners), np.array(costs)
        self._first_forms = np.unique(owners, return_index=True)[1]
        self.classes: Ints = self.form_labels[self._first_forms]
        self._gallery = Gallery(views)
        self.machine = KernelMachine(self.distances([views[i] for i in self._first_forms]), self.classes)

    def distances(self, motions: Sequence[Views]) -> Floats:
        """(views, motions, examples), to the nearest form of each example."""
        distances = self._gallery.distances(motions) * self._costs
        order = np.lexsort(np.broadcast_arrays(distances.sum(axis=0), self._owners))
        return np.take_along_axis(distances, order[None, :, self._first_forms], axis=2)

    def scores(self, motion: Views) -> Floats:
        """(labels,): near 1 for the motion's label, and near 0 for the others."""
        return self.machine.scores(self.distances([motion]))[0]


class Examples:
    """Labelled clips, each of one motion. Refuses a clip that shows none."""

    def __init__(self, clips: Sequence[tuple[str, Clip]]) -> None:
        self._examples = [
            (label, Performance(clip.skeletons[:, performers(clip)[:2]], clip.fps)) for label, clip in clips
        ]
        self.labels = sorted({label for label, _ in clips})
        self.longest_s = max(clip.duration_s for _, clip in clips)
        self.has_pairs = any(example.joints.shape[1] > 1 for _, example in self._examples)
        self.seen: Mask = np.logical_or.reduce(
            [Performance(joints[:, :1], fps).seen for _, (joints, fps) in self._examples]
        )
        self._lesson = lru_cache(_KEPT_LESSONS)(
            lambda kept, paired: Lesson(self._examples, np.array(kept), paired)
        )

    @classmethod
    def read(cls, folder: Path) -> Self:
        """From a folder with one sub-folder of clips for each label."""
        return cls([(label, read_clip(path)) for label, path in labelled_clips([folder])])

    def lesson(self, kept: Mask, paired: bool = False) -> Lesson:
        return self._lesson(tuple(kept), paired)

    def shared_joints(self, performance: Performance) -> Mask:
        """(15,): those that it shares with the examples, or with their mirror images if that is more.
        None of them, if they could show no motion."""
        seen = performance.seen
        shared = max(seen & self.seen, seen & self.seen[OTHER_SIDE], key=np.count_nonzero)
        return shared & shared[MOVERS].any()
