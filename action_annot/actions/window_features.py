"""What the recogniser sees of a window: directions, reaches and velocities, in the body's own frame.

Stored models depend on every number here. A change needs a new format version.
"""

import numpy as np

from action_annot.actions.windows import STEPS
from action_annot.model.arrays import Floats
from action_annot.model.skeleton import ANKLES, ELBOWS, HIPS, KNEES, SHOULDERS, WRISTS, Joint

_PELVIS, _NECK, _HEAD = Joint.PELVIS, Joint.NECK, Joint.HEAD
_LIMBS = [
    pair
    for ends in ((SHOULDERS, ELBOWS), (ELBOWS, WRISTS), (HIPS, KNEES), (KNEES, ANKLES))
    for pair in zip(*ends, strict=True)
]
_LIMBS_M = np.repeat(np.array([0.28, 0.24, 0.42, 0.41], np.float32), 2)
# Trackers disagree on lengths far more than on directions, so these count by direction alone.
_BONES = [*_LIMBS, SHOULDERS[::-1], HIPS[::-1], (_PELVIS, _NECK), (_NECK, _HEAD)]
_ACROSS = slice(len(_LIMBS), len(_LIMBS) + 2)
_REACHES = [
    *zip(SHOULDERS, WRISTS, strict=True),
    *zip(HIPS, ANKLES, strict=True),
    *((root, wrist) for root in (_PELVIS, _HEAD) for wrist in WRISTS),
    WRISTS,
    ANKLES,
]
_FROM, _TO = np.array([*_BONES, *_REACHES]).T
_MOVERS = [_PELVIS, _NECK, *ELBOWS, *WRISTS, *KNEES, *ANKLES]
_ENDS = [_HEAD, _PELVIS, *WRISTS, *ANKLES]
_TOUCHING, _TOUCHED = [_NECK, *WRISTS, *ANKLES], [_HEAD, _NECK, _PELVIS, *WRISTS]

_REACH_M, _SLOW_M_S, _NEAR_M = 0.35, 0.4, 0.5
_BLUR = np.exp(-0.5 * (np.subtract.outer(np.arange(STEPS), np.arange(STEPS)) / 2.5) ** 2).astype(np.float32)
_TINY = 1e-6


def features(windows: Floats, spans_s: Floats, normalise: bool) -> Floats:
    """Windows, and the time (windows,) that each covers, to (windows, people, steps, features).

    To `normalise` is to take out the body's size and the way it faces. What is unknown is 0.
    """
    vectors: Floats = windows[_TO] - windows[_FROM]
    known = np.isfinite(vectors[: len(_LIMBS), 0])
    vectors = _or_zero(vectors)
    lengths = _norm(vectors)
    left = _left(vectors)
    frame, size = np.array([0, 1], np.float32).reshape(2, 1, 1, 1), np.ones_like(left[0, ..., :1])
    if normalise:
        typical_m = np.tensordot(_LIMBS_M, known.sum(axis=-1, dtype=np.float32), 1)
        measured_m = lengths[: len(_LIMBS)].sum(axis=(0, -1))
        frame, size = left, np.clip((measured_m + _TINY) / (typical_m + _TINY), 0.4, 2)[..., None]
    vectors = _turned(vectors, frame)
    bones = len(_BONES)
    step_s = (spans_s / (STEPS - 1)).astype(np.float32)[:, None, None]

    velocities: Floats = _change(windows[_MOVERS]) / (step_s * size * _SLOW_M_S)
    velocities[0] = _or_zero(np.where(np.isnan(velocities[0]), velocities[1], velocities[0]))
    velocities[1:] -= velocities[0]
    velocities = _turned(_or_zero(velocities), frame)
    speeds = _norm(velocities) + _TINY
    felt = np.log1p(speeds)

    heights = windows[[_PELVIS, _NECK], 2]
    seen = np.isfinite(heights).sum(axis=-1, keepdims=True, dtype=np.float32)
    rises = heights - _or_zero(heights).sum(axis=-1, keepdims=True) / (seen + _TINY)
    turns = _change(left)
    parts = [
        vectors[:bones] / (lengths[:bones, None] + _TINY),
        vectors[bones:] / (size * _REACH_M),
        lengths[bones:] / (size * _REACH_M) - (lengths[bones:] > 0),
        velocities * (felt / speeds)[:, None],
        felt,
        np.tanh(_or_zero(rises) / _REACH_M),
        np.tanh((left[0] * turns[1] - left[1] * turns[0]) / (2 * step_s)),
        np.isnan(windows[_ENDS, 0]),
    ]
    if windows.shape[3] == 2:
        parts += _towards_partner(windows, left, frame, step_s)
    stacked = np.concatenate([part.reshape(-1, *left.shape[1:]) for part in parts], dtype=np.float32)
    return stacked.transpose(1, 2, 3, 0)


def _towards_partner(windows: Floats, left: Floats, frame: Floats, step_s: Floats) -> list[Floats]:
    partners = windows[:, :, :, ::-1]
    gaps = partners[_TOUCHED] - windows[_TOUCHING, None]
    apart_m = np.sqrt(np.square(gaps).sum(axis=2))
    return [
        _turned(_or_zero(gaps[:3, 1]), frame),
        2 * _or_zero(np.exp(-apart_m / _NEAR_M)),
        np.arcsinh(_or_zero(_change(apart_m[:, 1])) / (step_s * _SLOW_M_S)),
        (left * left[:, :, ::-1]).sum(axis=0),
    ]


def _left(vectors: Floats) -> Floats:
    """The level unit vector (2, ...) to the body's left. A lone arm is taken to reach forward."""
    x, y = vectors[:4, :2].sum(axis=(0, -1))[..., None]
    across = vectors[_ACROSS, :2].sum(axis=0)
    left = (across.reshape(-1, STEPS) @ _BLUR).reshape(across.shape) + 1e-4 * np.array([-y, x + _TINY])
    return left / np.hypot(*left)


def _turned(vectors: Floats, left: Floats) -> Floats:
    """(n, 3, ...) as forward, left and up, in place."""
    x, y = vectors[:, 0], vectors[:, 1]
    vectors[:, 0], vectors[:, 1] = x * left[1] - y * left[0], x * left[0] + y * left[1]
    return vectors


def _change(values: Floats) -> Floats:
    change = np.empty_like(values)
    change[..., 1:] = values[..., 1:] - values[..., :-1]
    change[..., 0] = change[..., 1]
    return change


def _norm(vectors: Floats) -> Floats:
    return np.sqrt(np.square(vectors).sum(axis=1))


def _or_zero(values: Floats) -> Floats:
    return np.where(np.isnan(values), np.float32(0), values)
