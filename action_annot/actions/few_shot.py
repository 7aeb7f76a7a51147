"""Recognising a whole clip from examples."""

from collections.abc import Sequence

import numpy as np

from action_annot.actions.examples import Examples, Performance, performers
from action_annot.actions.kernel_machine import probabilities
from action_annot.actions.spotting import spot
from action_annot.model.clip import Clip
from action_annot.model.errors import ClipError
from action_annot.model.labels import TAUGHT, Recognition, Stretch
from action_annot.model.settings import MotionSettings
from action_annot.model.skeleton import JOINT_NAMES

_STREAM_PER_EXAMPLE = 2


def recognise(clip: Clip, examples: Examples, choices: Sequence[str] | None = None) -> Recognition:
    """The likeliest label, among the `choices` if any are given.

    A clip much longer than every example is searched as a stream, and named for what fills most of it.
    """
    if strangers := sorted(set(choices or ()) - set(examples.labels)):
        raise ClipError(
            f"There is no example of {', '.join(strangers)}. Choose among {', '.join(examples.labels)}."
        )
    people = performers(clip)[: 2 if examples.has_pairs else 1]
    name, confidence = _classify(clip, people, examples, choices)
    if clip.duration_s <= _STREAM_PER_EXAMPLE * examples.longest_s:
        whole = [
            Stretch(
                person, TAUGHT, name, 0.0, clip.duration_s, confidence, None if other == person else other
            )
            for person, other in zip(people, people[::-1], strict=True)
        ]
        return Recognition(name, confidence, tuple(whole))
    found = [one for one in spot(clip, examples, MotionSettings()) if not choices or one.name in choices]
    if found:
        filled_s = dict.fromkeys(examples.labels, 0.0)
        for stretch in found:
            filled_s[stretch.name] += stretch.end_s - stretch.start_s
        name = max(filled_s, key=filled_s.__getitem__)
        confidence = max(stretch.confidence for stretch in found if stretch.name == name)
    return Recognition(name, confidence, tuple(found))


def _classify(
    clip: Clip, people: list[int], examples: Examples, choices: Sequence[str] | None
) -> tuple[str, float]:
    performance, paired = Performance(clip.skeletons[:, people], clip.fps), len(people) > 1
    kept = examples.shared_joints(performance)
    if features := performance.features(kept):
        lesson = examples.lesson(kept, paired)
        chances = probabilities(lesson.scores(performance.views(features, paired)))
        if allowed := [index for index, label in enumerate(lesson.labels) if not choices or label in choices]:
            best = max(allowed, key=chances.__getitem__)
            return lesson.labels[best], float(chances[best])
    names = ", ".join(np.array(JOINT_NAMES)[examples.seen])
    raise ClipError(f"{clip.source} lacks the joints that the examples show: {names}. Give some of those.")
