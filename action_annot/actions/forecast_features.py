"""What the forecasting network sees of a person's past: alike at any frame rate, place or heading."""

from dataclasses import dataclass

import numpy as np

from action_annot.model.arrays import Floats, Ints
from action_annot.model.kernel import kernel
from action_annot.model.skeleton import ANKLES, BONES, HIPS, JOINT_NAMES, SHOULDERS, WRISTS, Joint

NAMES = (*JOINT_NAMES, "left_hand", "right_hand", "left_foot", "right_foot")
"""The joints that are forecast."""
LINKS = (*BONES, *zip(WRISTS + ANKLES, range(len(Joint), len(NAMES)), strict=True))
OPPOSITES = np.array([0, 1, 2, *(joint + (1 if joint % 2 else -1) for joint in range(3, len(NAMES)))])

# The path is followed over all of these lags, and the limbs over the first.
_LAGS_S = np.array([0, 1, 2, 4, 6, 9, 12, 16, 20, 25, 31, 42, 54, 72, 96, 144]) / 24
_PATH_SPANS, _LIMB_SPANS = len(_LAGS_S) - 1, 10
MEMORY_S = float(_LAGS_S[-1])
MAX_UNSEEN_S = 1.0

_ANCHORS = np.array([Joint.PELVIS, *HIPS, Joint.NECK, *SHOULDERS, Joint.HEAD, *range(5, 9), *range(11, 19)])
_ANCHOR_PATIENCE_S = 0.2
_JUMP_M, _JUMP_M_S = 0.12, 10.0
_ACROSS, _BONES = np.array([HIPS, SHOULDERS]), np.array(BONES)
_JITTER_FRAMES, _TRUNK_JOINTS, _TRUNK_BONES = 12, 5, 4
_JOINTS, _POSE_M, _MAX_FEATURE = len(NAMES), 0.3, 12.0
_VECTORS = _JOINTS * (1 + _LIMB_SPANS) + _PATH_SPANS
_SCALARS = 2 * _JOINTS + _PATH_SPANS + 3
FEATURES = 3 * _VECTORS + _SCALARS
VELOCITY = 3 * _JOINTS * (1 + _LIMB_SPANS)
"""Where the features hold the newest velocity of the whole body."""
NEWCOMER, STRETCH = 3 * _VECTORS + 2 * _JOINTS + 7, FEATURES - 2
"""Where they say that the person was unseen 0.75 s ago, and how much their bones change in length."""


@dataclass(frozen=True, eq=False)
class Moments:
    """`features` (n, FEATURES) are in the person's frame, whose `axes` (n, 3, 3) are forward, left and up.

    `joints` (n, 19, 3) is where each is now, NaN if unseen for long. `places` (n, 3) is the body.
    """

    features: Floats
    axes: Floats
    joints: Floats
    places: Floats


def moments_of(times_s: Floats, joints: Floats, frames: Ints) -> Moments:
    """For some frames of one person's joints (frames, 19, 3). Each uses no later frame."""
    count = len(frames)
    features, axes = np.zeros((count, FEATURES), np.float32), np.zeros((count, 3, 3))
    now, places = np.full((count, _JOINTS, 3), np.nan), np.full((count, 3), np.nan)
    given = np.ascontiguousarray(times_s, float), np.ascontiguousarray(joints, float), frames.astype(np.int64)
    _describe(*given, features, axes, now, places)
    return Moments(features, axes, now, places)


def mirroring() -> tuple[Ints, Floats]:
    """The order and the signs that turn features into those of the mirror image."""
    order, signs = np.arange(FEATURES), np.ones(FEATURES)
    for by_joint in (
        order[:VELOCITY].reshape(-1, _JOINTS, 3),
        order[3 * _VECTORS :][: 2 * _JOINTS].reshape(2, -1),
    ):
        by_joint[:] = by_joint[:, OPPOSITES]
    signs[1 : 3 * _VECTORS : 3] = -1
    return order, signs


@kernel()
def _trace(ages_s: Floats, points: Floats, lags_s: Floats, out: Floats) -> tuple[float, float]:
    """Interpolates points (n, 3), newest first, at lags. Ends are held. Gives the ages of the known ends."""
    lag, newer, newest_s = 0, -1, np.inf
    for older in range(len(ages_s)):
        if np.isnan(points[older, 0]):
            continue
        if newer < 0:
            newer, newest_s = older, ages_s[older]
        while lag < len(lags_s) and lags_s[lag] <= ages_s[older]:
            share = (lags_s[lag] - ages_s[newer]) / (ages_s[older] - ages_s[newer]) if older > newer else 0.0
            for axis in range(3):
                out[lag, axis] = points[newer, axis] + share * (points[older, axis] - points[newer, axis])
            lag += 1
        newer = older
        if lag == len(lags_s):
            break
    if newer < 0:
        return np.inf, np.inf
    for rest in range(lag, len(lags_s)):
        for axis in range(3):
            out[rest, axis] = points[newer, axis]
    return newest_s, ages_s[newer]


@kernel()
def _velocities(traced: Floats, newest_s: float, oldest_s: float, out: Floats) -> None:
    """Over each span between lags. One that was not seen takes its neighbour's."""
    first = -1
    for span in range(len(out)):
        seen_s = min(_LAGS_S[span + 1], oldest_s) - max(_LAGS_S[span], newest_s)
        if seen_s > 1e-4 and first < 0:
            first = span
        for axis in range(3):
            if seen_s > 1e-4:
                out[span, axis] = (traced[span, axis] - traced[span + 1, axis]) / seen_s
            elif first >= 0:
                out[span, axis] = out[span - 1, axis]
    for span in range(first):
        for axis in range(3):
            out[span, axis] = out[first, axis]


@kernel()
def _is_jump(before: Floats, after: Floats, elapsed_s: float) -> bool:
    """Whether no body could have moved so, as after a mocap file's opening T-pose or a tracker's mix-up."""
    moved_m, known = 0.0, 0
    for joint in range(len(before)):
        squared = 0.0
        for axis in range(3):
            squared += (after[joint, axis] - before[joint, axis]) ** 2
        if not np.isnan(squared):
            moved_m, known = moved_m + np.sqrt(squared), known + 1
    return moved_m > known * (_JUMP_M + _JUMP_M_S * elapsed_s)


@kernel()
def _anchor(ages_s: Floats, past: Floats) -> int:
    """The most central joint that is in sight, which stands for the body; -1 for none."""
    best, best_s = -1, np.inf
    for joint in _ANCHORS:
        for frame in range(len(ages_s)):
            if ages_s[frame] > min(MAX_UNSEEN_S, best_s - _ANCHOR_PATIENCE_S):
                break
            if not np.isnan(past[frame, joint, 0]):
                best, best_s = joint, ages_s[frame]
    return best


@kernel()
def _jitter_m(past: Floats) -> tuple[float, float]:
    """How much bones change in length from frame to frame, and the trunk in speed. Both tell of noise."""
    stretch, stretches, shake, shakes = 0.0, 0, 0.0, 0
    for frame in range(1, min(len(past), _JITTER_FRAMES)):
        for bone in range(_TRUNK_BONES, len(_BONES)):
            one, other = _BONES[bone, 0], _BONES[bone, 1]
            newer = older = 0.0
            for axis in range(3):
                newer += (past[frame - 1, one, axis] - past[frame - 1, other, axis]) ** 2
                older += (past[frame, one, axis] - past[frame, other, axis]) ** 2
            if not np.isnan(newer + older):
                stretch, stretches = stretch + abs(np.sqrt(newer) - np.sqrt(older)), stretches + 1
        for joint in range(_TRUNK_JOINTS if frame > 1 else 0):
            bend = 0.0
            for axis in range(3):
                ends = past[frame, joint, axis] + past[frame - 2, joint, axis]
                bend += (ends - 2 * past[frame - 1, joint, axis]) ** 2
            if not np.isnan(bend):
                shake, shakes = shake + np.sqrt(bend), shakes + 1
    return stretch / max(stretches, 1), shake / max(shakes, 1)


@kernel("void(f8[::1], f8[:, :, ::1], i8[::1], f4[:, ::1], f8[:, :, ::1], f8[:, :, ::1], f8[:, ::1])")
def _describe(
    times_s: Floats, joints: Floats, frames: Ints, features: Floats, axes: Floats, now: Floats, places: Floats
) -> None:
    traced, limb_lags_s = np.empty((len(_LAGS_S), 3)), _LAGS_S[: _LIMB_SPANS + 1]
    for row in range(len(frames)):
        last = first = frames[row]
        while first > 0 and times_s[last] - times_s[first] < MEMORY_S:
            if _is_jump(joints[first - 1], joints[first], times_s[first] - times_s[first - 1]):
                break
            first -= 1
        ages_s, past = times_s[last] - times_s[first : last + 1][::-1], joints[first : last + 1][::-1]
        anchor = _anchor(ages_s, past)
        if anchor < 0:
            continue
        vectors, scalars = np.zeros((_VECTORS, 3)), np.zeros(_SCALARS)
        by_joint, path = vectors[:-_PATH_SPANS].reshape(-1, _JOINTS, 3), vectors[-_PATH_SPANS:]

        unseen_s, known_s = _trace(ages_s, past[:, anchor], _LAGS_S, traced)
        _velocities(traced, unseen_s, known_s, path)
        for span in range(_PATH_SPANS):
            share = (known_s - _LAGS_S[span]) / (_LAGS_S[span + 1] - _LAGS_S[span])
            scalars[2 * _JOINTS + span] = 1 - min(max(share, 0.0), 1.0)
        recent = 1
        while recent < len(ages_s) and ages_s[recent - 1] < limb_lags_s[-1]:
            recent += 1
        body, limb = np.empty((recent, 3)), np.empty((recent, 3))
        _trace(ages_s, past[:, anchor], ages_s[:recent], body)
        for axis in range(3):
            for frame in range(recent):
                body[frame, axis] += path[0, axis] * max(unseen_s - ages_s[frame], 0.0)
            places[row, axis] = body[0, axis]

        for joint in range(_JOINTS):
            for frame in range(recent):
                for axis in range(3):
                    limb[frame, axis] = past[frame, joint, axis] - body[frame, axis]
            newest_s, oldest_s = _trace(ages_s[:recent], limb, limb_lags_s, traced)
            if newest_s > MAX_UNSEEN_S:
                scalars[joint] = 1
                continue
            scalars[_JOINTS + joint] = 3 * np.sqrt(newest_s)
            _velocities(traced, newest_s, oldest_s, by_joint[1:, joint])
            for axis in range(3):
                by_joint[0, joint, axis] = traced[0, axis] / _POSE_M
                now[row, joint, axis] = traced[0, axis] + body[0, axis]

        left_x = left_y = 0.0
        for pair in range(len(_ACROSS)):
            left, right = now[row, _ACROSS[pair, 0]], now[row, _ACROSS[pair, 1]]
            if not np.isnan(left[0] + right[0]):
                left_x, left_y = left_x + left[0] - right[0], left_y + left[1] - right[1]
        heading = np.arctan2(-left_x, left_y)
        cos, sin = np.cos(heading), np.sin(heading)
        axes[row, 0, 0], axes[row, 0, 1], axes[row, 1, 0], axes[row, 1, 1] = cos, sin, -sin, cos
        axes[row, 2, 2] = 1

        stretch_m, shake_m = _jitter_m(past)
        scalars[-3] = np.log(max(24 * ages_s[1], 0.5)) if len(ages_s) > 1 else 0.0
        scalars[-2], scalars[-1] = np.log1p(stretch_m / 3e-4) / 2, np.log1p(shake_m / 4e-3) / 2
        for index in range(_VECTORS):
            x, y, z = vectors[index, 0], vectors[index, 1], vectors[index, 2]
            for axis, value in enumerate((cos * x + sin * y, cos * y - sin * x, z)):
                features[row, 3 * index + axis] = min(max(value, -_MAX_FEATURE), _MAX_FEATURE)
        for index in range(_SCALARS):
            features[row, 3 * _VECTORS + index] = scalars[index]
