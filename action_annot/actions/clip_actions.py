"""Actions in a finished clip: clean intervals for each person, and one label for the whole."""

from collections.abc import Sequence

import numpy as np

from action_annot.actions.held_items import weigh_in
from action_annot.actions.recogniser import MOMENTS, Beliefs, Recogniser
from action_annot.actions.windows import LONGEST_SPAN, STEPS, as_windows, mirrored, resample
from action_annot.model.arrays import Floats, Ints
from action_annot.model.clip import Clip
from action_annot.model.errors import ClipError, WeightsError
from action_annot.model.labels import ACTION, HANDLING, UNKNOWN, Recognition, Stretch
from action_annot.model.series import equal_runs
from action_annot.model.settings import RecognitionSettings
from action_annot.model.skeleton import JOINT_NAMES

MIN_CLIP_S = 0.25

_UNSEEN = -1
_HOP = 4
"""Moments between windows."""
_BATCH, _MARGIN_S = 64, 2.0
_CROPS = np.array([[0, 1], [0, 0.85], [0.15, 1], [0.08, 0.92]])
_TAPER = np.hanning(MOMENTS + 2)[1:-1]


def action_stretches(
    clip: Clip, recogniser: Recogniser, settings: RecognitionSettings, handling: Sequence[Stretch] = ()
) -> list[Stretch]:
    """Covers the time in which each person is seen, with `unknown` where no action fits."""
    return _stretches(clip, recogniser, settings, handling, np.ones(len(recogniser.labels)))


def recognise(
    clip: Clip, recogniser: Recogniser, settings: RecognitionSettings, choices: Sequence[str] = ()
) -> Recognition:
    """With `choices`, the label is one of them. The stretches leave out what is `unknown`."""
    name, confidence = clip_label(clip, recogniser, choices)
    stretches = _stretches(clip, recogniser, settings, (), _allowed(recogniser, choices))
    return Recognition(name, confidence, tuple(part for part in stretches if part.name != UNKNOWN))


def clip_label(clip: Clip, recogniser: Recogniser, choices: Sequence[str] = ()) -> tuple[str, float]:
    """The label and its probability, for whoever most clearly does something."""
    allowed = _allowed(recogniser, choices)
    first_s, last_s = _seen_between(clip, recogniser)
    spans_s = first_s + _spans(last_s - first_s, recogniser.window_s)
    beliefs = _believe(clip, recogniser, spans_s)
    whole = beliefs.whole
    if recogniser.card["symmetric"]:
        whole = (whole + _believe(clip, recogniser, spans_s, in_mirror=True).whole) / 2
    weights = beliefs.seen.mean(axis=-1)[..., None] ** 2
    people = (whole * weights).sum(axis=0) + np.finfo(float).tiny
    probabilities = people[(people * allowed)[:, :-1].max(axis=1).argmax()] * allowed
    best = probabilities.argmax()
    return recogniser.labels[best], float(probabilities[best] / probabilities.sum())


def is_long_enough(clip: Clip) -> bool:
    return bool(np.isfinite(clip.skeletons).any(axis=(1, 2, 3)).sum() >= max(2, MIN_CLIP_S * clip.fps))


def _allowed(recogniser: Recogniser, choices: Sequence[str]) -> Floats:
    if strangers := [choice for choice in choices if choice not in recogniser.labels]:
        raise WeightsError(
            f"The model has no label {', '.join(strangers)}. Choose from {', '.join(recogniser.labels)}."
        )
    return np.isin(recogniser.labels, choices or recogniser.labels).astype(float)


def _seen_between(clip: Clip, recogniser: Recogniser) -> tuple[float, float]:
    if not is_long_enough(clip):
        raise ClipError(f"{clip.source} is too short: it must show a person for {MIN_CLIP_S} s, and twice.")
    known = np.isfinite(clip.skeletons[..., 0])
    seen = recogniser.sees(known.transpose(2, 0, 1))
    if not seen.any():
        shown = np.array(JOINT_NAMES)[known.any(axis=(0, 1))]
        lacking = [name for name in recogniser.card["joints"] if name not in shown] or ["some in each frame"]
        raise ClipError(
            f"{clip.source} shows under half of the joints that the model needs: it lacks "
            f"{', '.join(lacking)}. Train a model on clips like it."
        )
    if recogniser.card["needs_partner"] and seen.any(axis=0).sum() < 2:
        raise ClipError(f"{clip.source} shows one person, and the model was trained on pairs.")
    frames = np.flatnonzero(seen.any(axis=1))
    return frames[0] / clip.fps, max(frames[-1], frames[0] + 1) / clip.fps


def _spans(duration_s: float, window_s: float) -> Floats:
    """The starts and ends (n, 2) of the views of a clip: nearly all of it, and windows along it."""
    spans = [_CROPS * duration_s] if duration_s <= LONGEST_SPAN * window_s else []
    if duration_s > window_s:
        starts_s = np.linspace(0, duration_s - window_s, int(2 * duration_s / window_s))
        spans.append(starts_s[:, None] + [0, window_s])
    return np.concatenate(spans)


def _believe(clip: Clip, recogniser: Recogniser, spans_s: Floats, in_mirror: bool = False) -> Beliefs:
    """In batches, so that memory does not grow with the number of spans (n, 2)."""
    parts = []
    for batch in np.split(spans_s, range(_BATCH, len(spans_s), _BATCH)):
        first = int(np.clip((batch.min() - _MARGIN_S) * clip.fps, 0, len(clip.skeletons) - 1))
        skeletons = clip.skeletons[first : int((batch.max() + _MARGIN_S) * clip.fps) + 2]
        at_s = np.linspace(batch[:, 0], batch[:, 1], STEPS, axis=1)
        steps = resample((first + np.arange(len(skeletons))) / clip.fps, skeletons, at_s.ravel())
        windows = as_windows(steps.reshape(*at_s.shape, *steps.shape[1:]))
        beliefs = recogniser(mirrored(windows) if in_mirror else windows, batch[:, 1] - batch[:, 0])
        parts.append(vars(beliefs).values())
    return Beliefs(*map(np.concatenate, zip(*parts, strict=True)))


def _stretches(
    clip: Clip,
    recogniser: Recogniser,
    settings: RecognitionSettings,
    handling: Sequence[Stretch],
    allowed: Floats,
) -> list[Stretch]:
    if not clip.joints.size:
        return []
    moment_s = 2 * recogniser.window_s / (STEPS - 1)
    probabilities, seen, partners = _moments(clip, recogniser, moment_s)
    for held in handling:
        if held.kind == HANDLING:
            during = slice(max(0, round(held.start_s / moment_s)), max(0, round(held.end_s / moment_s)))
            weigh_in(probabilities[during, held.person], recogniser.labels, held.name)
    probabilities[..., :-1] *= allowed[:-1]
    probabilities[..., -1] += np.finfo(float).tiny
    probabilities /= probabilities.sum(axis=-1, keepdims=True)
    unknown = len(recogniser.labels) - 1
    best = np.where(probabilities.max(axis=-1) < settings.min_confidence, unknown, probabilities.argmax(-1))
    stretches = []
    for person, choices in enumerate(np.where(seen, best, _UNSEEN).T):
        shortest = min(settings.min_duration_s, clip.duration_s / 2) / moment_s
        for first, beyond, choice in _runs(_cleaned(choices, unknown, shortest)):
            if choice != _UNSEEN:
                confidence = float(probabilities[first:beyond, person, choice].mean())
                other = int(np.bincount(partners[first:beyond, person] + 1).argmax()) - 1
                partner = other if other >= 0 and choice != unknown else None
                times_s = first * moment_s, min(beyond * moment_s, clip.duration_s)
                name = recogniser.labels[choice]
                stretches.append(Stretch(person, ACTION, name, *times_s, confidence, partner))
    return stretches


def _moments(clip: Clip, recogniser: Recogniser, moment_s: float) -> tuple[Floats, Floats, Ints]:
    """For (moments, people): probabilities, whether seen, and partners. Each window counts most at its
    middle, where it knows both what came before and what follows."""
    count = int(np.ceil(clip.duration_s / moment_s))
    firsts = np.arange(0, count + _HOP, _HOP) - MOMENTS // 2
    beliefs = _believe(clip, recogniser, firsts[:, None] * moment_s + [0, recogniser.window_s])
    # Padded, because windows reach past both ends.
    sums = np.zeros((count + 2 * MOMENTS, *beliefs.whole.shape[1:]))
    seen = np.zeros(sums.shape[:2])
    for moment, weight in enumerate(_TAPER):
        sums[firsts + moment + MOMENTS // 2] += weight * beliefs.moments[:, :, moment]
        seen[firsts + moment + MOMENTS // 2] = beliefs.seen[:, :, moment]
    inside = slice(MOMENTS // 2, MOMENTS // 2 + count)
    partners = beliefs.partners[(np.arange(count) + _HOP // 2) // _HOP]
    return sums[inside] / sums[inside].sum(axis=-1, keepdims=True), seen[inside], partners


def _cleaned(choices: Ints, unknown: int, shortest: float) -> Ints:
    """A short run between two of one action joins them. Other short actions become `unknown`."""
    cleaned = choices.copy()
    for first, beyond, choice in _runs(choices)[1:-1]:
        is_break = cleaned[first - 1] == choices[beyond] not in (unknown, _UNSEEN)
        if beyond - first < shortest and is_break and choice != _UNSEEN:
            cleaned[first:beyond] = choices[beyond]
    for first, beyond, choice in _runs(cleaned):
        if beyond - first < shortest and choice != _UNSEEN:
            cleaned[first:beyond] = unknown
    return cleaned


def _runs(values: Ints) -> list[tuple[int, int, int]]:
    return [(run.start, run.stop, int(values[run.start])) for run in equal_runs(values)]
