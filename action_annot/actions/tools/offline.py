"""The tool tasks of a whole clip."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from action_annot.actions.tools.features import WINDOW
from action_annot.actions.tools.fingerprint import ARMS, HAND
from action_annot.actions.tools.tasks import MAX_SPACING_S, TASKS, Planes, lift, may_work, task_chances
from action_annot.actions.tools.tool_use import ToolUse
from action_annot.actions.trail import NOTHING, RATE_HZ, Trail, hold, trails_of
from action_annot.model.arrays import NS_PER_S, Floats, Ints
from action_annot.model.clip import Clip
from action_annot.model.errors import ClipError
from action_annot.model.labels import TOOL, UNKNOWN, Recognition, Stretch
from action_annot.model.series import running_mean, runs
from action_annot.model.settings import ToolSettings
from action_annot.model.work_plane import WorkPlane

STRIDE = 6
MIN_SAMPLES = 3 * RATE_HZ // 2

_BATCH = 512
_VOTES_EACH_SIDE = 2
_MIN_WINDOWS = 3
_REACHING = 3 * RATE_HZ // 2


def tool_uses(
    clip: Clip,
    settings: ToolSettings,
    planes: Planes = tuple,
    handling: Sequence[Stretch] = (),
    items: Mapping[int, str] | None = None,
) -> list[ToolUse]:
    """`handling` says who carries what, and `items` names the `other` of those stretches."""
    uses: list[ToolUse] = []
    for trail in trails_of(clip):
        trail = hold(trail, handling)
        uses += _uses(trail, *_chances(trail, settings, planes, items or {}), settings, planes)
    return sorted(uses, key=lambda use: use.stretch.start_s)


def fingerprints_of(
    clip: Clip, settings: ToolSettings, planes: Sequence[WorkPlane], tool: str | None
) -> list[ToolUse]:
    """Those of the clip's tasks, with everybody holding `tool`. With no task, that of the busiest hand."""
    trails = _trails_with_arms(clip)
    if uses := tool_uses(clip, settings, lambda: planes, items={NOTHING: tool} if tool else {}):
        return uses
    arms = (
        (trail.part(first, last + 1), side)
        for trail in trails
        for side in (0, 1)
        for first, last in _arm_spans(trail, side)
    )
    wholes = (
        ToolUse(_stretch_of(t, UNKNOWN, 0.0), side, t, planes, settings.plane_range_m) for t, side in arms
    )
    return [max(wholes, key=lambda use: np.abs(use.prints.velocities).sum())]


def recognise_tool(clip: Clip, settings: ToolSettings, choices: Sequence[str] | None = None) -> Recognition:
    """The task that fills most of a clip. `choices` forces one of the tasks among them."""
    allowed = np.isin(TASKS, TASKS[1:] if choices is None else choices)
    totals, stretches = np.zeros(len(TASKS)), list[Stretch]()
    for trail in _trails_with_arms(clip):
        middles, chances = _chances(trail, settings, tuple, {}, every=choices is not None)
        totals += chances.max(axis=1).sum(axis=0) * allowed
        for use in _uses(trail, middles, chances, settings, tuple):
            stretches += use.stretches if allowed[TASKS.index(use.stretch.name)] else []
    if found := [one for one in stretches if one.kind == TOOL]:
        name = max(found, key=lambda one: totals[TASKS.index(one.name)]).name
        return Recognition(name, max(one.confidence for one in found if one.name == name), tuple(stretches))
    if choices is None or not allowed.any():
        return Recognition(UNKNOWN, 0.0)
    return Recognition(TASKS[int(np.where(allowed, totals, -1).argmax())], 0.0)


def _trails_with_arms(clip: Clip) -> list[Trail]:
    """Refuses a clip in which no task could be found."""
    if clip.fps < 1 / MAX_SPACING_S:
        raise ClipError(
            f"{clip.source} has {clip.fps:g} frames a second, which misses a tool's strokes. Record at least "
            f"{np.ceil(1 / MAX_SPACING_S):g}."
        )
    if not (
        trails := [trail for trail in trails_of(clip) if any(_arm_spans(trail, side) for side in (0, 1))]
    ):
        raise ClipError(
            f"{clip.source} does not show an arm for {MIN_SAMPLES / RATE_HZ:.1f} s. Tool tasks need the "
            "shoulder, the elbow and the wrist or hand of one side."
        )
    return trails


def _arm_spans(trail: Trail, side: int) -> list[tuple[int, int]]:
    """The first and last sample of each time that an arm is known for long enough."""
    known = np.isfinite(trail.points[:, ARMS[side][: HAND + 1], 0].sum(axis=1))
    return [(first, last) for first, last in runs(known) if last - first >= MIN_SAMPLES - 1]


def _stretch_of(trail: Trail, name: str, confidence: float) -> Stretch:
    return Stretch(
        trail.id, TOOL, name, trail.start_ns / NS_PER_S, trail.stamp_ns(len(trail)) / NS_PER_S, confidence
    )


def windows(trail: Trail) -> tuple[Ints, Ints]:
    """The middle sample (n,) of each window, and all of them (n, WINDOW). A short trail is mirrored."""
    samples = np.pad(np.arange(len(trail)), (0, max(WINDOW - len(trail), 0)), mode="reflect")
    spans = np.lib.stride_tricks.sliding_window_view(samples, WINDOW)[::STRIDE]
    return spans[:, WINDOW // 2], spans


def _chances(
    trail: Trail, settings: ToolSettings, planes: Planes, items: Mapping[int, str], every: bool = False
) -> tuple[Ints, Floats]:
    """The windows' middles, and the chances (windows, sides, tasks): all 0 for an idle arm."""
    middles, spans = windows(trail)
    chances = np.zeros((len(spans), 2, len(TASKS)))
    for first in range(0, len(spans) if len(trail) >= MIN_SAMPLES else 0, _BATCH):
        batch = spans[first : first + _BATCH]
        is_dense = trail.spacing_s[batch].mean(axis=1) <= MAX_SPACING_S
        for side, points in enumerate(ARMS):
            arms = trail.points[batch[..., None], points]
            usable = np.isfinite(arms[:, :, : HAND + 1]).all(axis=(1, 2, 3)) if every else may_work(arms)
            if len(busy := np.flatnonzero(usable & is_dense)):
                tools = [items.get(item) for item in trail.held[middles[first + busy]].tolist()]
                chances[first + busy, side] = task_chances(arms[busy], tools, planes(), settings)
    return middles, running_mean(chances, _VOTES_EACH_SIDE) * chances.any(axis=2, keepdims=True)


def _uses(
    trail: Trail, middles: Ints, chances: Floats, settings: ToolSettings, planes: Planes
) -> Iterator[ToolUse]:
    either = chances.max(axis=1)[:, 1:]
    tasks = np.where(either.max(axis=1) >= settings.min_confidence, 1 + either.argmax(axis=1), 0)
    found = [(*run, task) for task in set(tasks.tolist()) - {0} for run in runs(tasks == task, _MIN_WINDOWS)]
    end = 0
    for first, last, task in sorted(found):
        # A window is labelled once most of it is the task, so the task reaches past the outer middles.
        start = max(middles[first] - 2 * STRIDE if first else 0, end)
        beyond = middles[last] + 2 * STRIDE if last < len(tasks) - 1 else len(trail)
        sides = chances[first : last + 1, :, task].mean(axis=0)
        side = int(sides.argmax())
        if last - first + 1 >= min(_MIN_WINDOWS, len(tasks)) and (
            part := _at_work(trail.part(start, beyond), side)
        ):
            margin = min(_REACHING, max(len(part) - WINDOW, 0) // 2)
            stretch, end = _stretch_of(part, TASKS[task], float(sides[side])), beyond
            yield ToolUse(
                stretch, side, part.part(margin, len(part) - margin), planes(), settings.plane_range_m
            )


def _at_work(trail: Trail, side: int) -> Trail | None:
    """From when an arm is raised until it last is, over the longest time that it is known."""
    for first, last in runs(lift(trail.points[:, ARMS[side]]) > 0, bridged=len(trail)):
        trail = trail.part(first, last + 1)
    if not (spans := _arm_spans(trail, side)):
        return None
    first, last = max(spans, key=lambda span: span[1] - span[0])
    return trail.part(first, last + 1)
