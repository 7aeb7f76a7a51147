"""The chance of each task in windows of an arm's motion."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from action_annot.actions.network import SHIPPED, Network
from action_annot.actions.tools.features import features
from action_annot.actions.tools.fingerprint import HAND, SHOULDER, Fingerprints
from action_annot.model.arrays import Floats, Mask
from action_annot.model.labels import TOOLS, UNKNOWN
from action_annot.model.settings import ToolSettings
from action_annot.model.work_plane import WorkPlane

TASKS = (UNKNOWN, *TOOLS, "eat", "drink")
KIND = "tool network"
WEIGHTS = SHIPPED / "tools.onnx"
MAX_SPACING_S = 0.15
"""Frames that are further apart miss the strokes."""

Planes = Callable[[], Sequence[WorkPlane]]
"""Called when a hand may be at work. It gives none where the cell's surfaces are not known."""

_TASKS_OF_TOOLS = {
    "pen pencil marker chalk": ("write",),
    "eraser sponge cloth rag": ("wipe",),
    "screwdriver": ("tighten", "poke"),
    "wrench spanner ratchet": ("tighten",),
    "hammer": ("hammer", "pry"),
    "mallet": ("hammer",),
    "crowbar": ("pry",),
    "knife axe": ("chop",),
    "fork spoon": ("eat",),
    "glass cup mug bottle": ("drink",),
}
KNOWN_TOOLS = " ".join(_TASKS_OF_TOOLS).split()
_NEEDS_PLANE = np.isin(TASKS, ("write", "wipe"))
_MAX_TRAVEL_M, _MIN_MOTION_M, _MAX_DROOP = 0.6, 0.004, 0.9
_KNOWN_TOOL_ODDS = 5


def tasks_of(tool: str | None) -> tuple[str, ...]:
    """By the last word of an item's name that is a tool. Other items narrow nothing, and give none."""
    for word in reversed(re.findall(r"[a-z]+", (tool or "").lower())):
        for tools, tasks in _TASKS_OF_TOOLS.items():
            if word in tools.split():
                return tasks
    return ()


def may_work(arms: Floats) -> Mask:
    """Which of the arms (n, samples, 5, 3) are known, stay in one place, are raised, and move."""
    stays = np.linalg.norm(np.ptp(arms[:, :, SHOULDER, :2], axis=1), axis=1) < _MAX_TRAVEL_M
    moves = arms[:, :, HAND].std(axis=1).max(axis=1) > _MIN_MOTION_M
    return stays & moves & (lift(arms).mean(axis=1) > 0)


def lift(arms: Floats) -> Floats:
    """Of arms (..., 5, 3): above 0 unless the whole arm hangs."""
    bones = np.diff(arms[..., : HAND + 1, :], axis=-2)
    return (bones[..., 2] + _MAX_DROOP * np.linalg.norm(bones, axis=-1)).sum(axis=-1)


def task_chances(
    arms: Floats, tools: Sequence[str | None], planes: Sequence[WorkPlane], settings: ToolSettings
) -> Floats:
    """(n, tasks) for arms that are a `WINDOW` long, each with the name of what its person holds."""
    prints = Fingerprints(arms, planes, settings.plane_range_m)
    chances = Network(WEIGHTS, KIND)(features(prints))[0].astype(float) + 1e-9
    for own, tasks, in_the_air in zip(chances, map(tasks_of, tools), ~prints.on_plane, strict=True):
        if tasks:
            own[1:] *= _KNOWN_TOOL_ODDS * np.isin(TASKS[1:], tasks)
        if planes and in_the_air:
            own[0] += own[_NEEDS_PLANE].sum()
            own[_NEEDS_PLANE] = 0
    return chances / chances.sum(axis=1, keepdims=True)
