"""Examples for the forecaster: clean motion, as other bodies would make it and trackers would see it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.random import Generator
from scipy.signal import lfilter
from scipy.spatial.transform import Rotation

from action_annot.actions.forecast_features import LINKS, MEMORY_S, NAMES, moments_of
from action_annot.actions.forecaster import HORIZONS_S, PATH_HORIZONS_S, forecast_joints
from action_annot.model.arrays import Floats, Ints
from action_annot.model.clip import Clip
from action_annot.model.skeleton import Joint

_PIECE_S = 12.0
_STRIDE_S, _MAX_SEAM_M, _MIN_GAIT_M_S = (0.55, 1.7), 0.09, 0.6
_HORIZON_RANGES = (0, 3, 7, 12, 18), (3, 7, 12, 18, len(HORIZONS_S))
_RATES_HZ, _RATE_SHARES = (30, 12, 8, 5, 2.5, 1), (0.6, 0.24, 0.06, 0.05, 0.03, 0.02)
_NOISE_BY_JOINT = np.array(
    [0.7, 0.5, 0.8, 0.6, 0.6, 0.9, 0.9, 1.2, 1.2, 1, 1, 1.1, 1.1, 1.5, 1.5, *[1.5] * 4]
)
_BEARING_M = np.array([3, 3, 0, 1.5, 1.5, 4, 4, 5, 5, 0, 0, 1.5, 1.5, 1.5, 1.5, 2, 2, 2, 2]) / 100
_LEGS, _ARMS = ([11, 13, 17], [12, 14, 18]), ([5, 7, 15], [6, 8, 16])


@dataclass(frozen=True, eq=False)
class Motion:
    """One person's true joints (frames, 19, 3)."""

    joints: Floats
    fps: float

    @cached_property
    def continued(self) -> Floats:
        """With the last stride repeated, if the trial ends in a steady gait.

        Who goes straight on soon leaves the studio, so only those who stop or turn would have a known future.
        """
        joints, strides = self.joints, np.arange(*(np.array(_STRIDE_S) * self.fps).astype(int))
        if not len(strides := strides[strides < len(joints) - 2]):
            return joints
        moves = joints[-1] - joints[-1 - strides]
        steps = moves[:, Joint.PELVIS, None] * np.array([1, 1, 0], np.float32)
        seams = np.stack([moves, joints[-3] - joints[-3 - strides]]) - steps
        misfits_m = np.nanmean(np.linalg.norm(seams, axis=-1), axis=(0, 2))
        best = misfits_m.argmin()
        stride, step = strides[best], steps[best]
        if misfits_m[best] > _MAX_SEAM_M or np.linalg.norm(step) * self.fps / stride < _MIN_GAIT_M_S:
            return joints
        cycle = joints[-stride:] + seams[0, best] * np.linspace(1, 0, stride + 1)[1:, None, None]
        count = int(1.5 * PATH_HORIZONS_S[-1] * self.fps / stride) + 1
        return np.concatenate([joints, *(cycle + step * turn for turn in range(1, count + 1))])


@dataclass(frozen=True, eq=False)
class Examples:
    """What the network takes and should give. Targets are NaN where they are unknown.

    `horizons` (n, 5) index `HORIZONS_S`, and `moves` (n, 5, 19, 3) are at those.
    """

    features: Floats
    horizons: Ints
    moves: Floats
    paths: Floats


def draw_examples(motions: Sequence[Motion], pieces: int, each: int, rng: Generator) -> Examples:
    """`each` moment from each of so many pieces of motion. A long trial counts for less than its length."""
    weights = np.sqrt([len(motion.joints) / motion.fps for motion in motions])
    drawn = [
        _piece(motions[i], each, rng) for i in rng.choice(len(motions), pieces, p=weights / weights.sum())
    ]
    return Examples(*(np.concatenate(parts) for parts in zip(*drawn, strict=True)))


def tracker_noise(frames: int, fps: float, mean_m: float, rng: Generator) -> Floats:
    """Errors (frames, 19, 3) of a body tracker: offsets, drift, jitter, and limbs astray."""

    def drift(memory_s: float, shape: tuple[int, int]) -> Floats:
        kept = np.exp(-1 / (fps * memory_s))
        steps = rng.standard_normal((frames, *shape), np.float32)
        steps[1:] *= np.sqrt(1 - kept**2)
        return lfilter([1], [1, -kept], steps, axis=0)

    joints = len(NAMES), 3
    slow, quick, white, common = np.sqrt(rng.dirichlet([1.5, 1.5, 0.6, 0.6]))
    errors = slow * drift(4, joints) + quick * drift(rng.uniform(0.08, 0.5), joints)
    errors += white * rng.standard_normal((frames, *joints), np.float32) + common * drift(0.4, (1, 3))
    errors *= np.exp(rng.uniform(0, 0.5) * drift(0.5, (len(NAMES), 1)))
    errors *= _NOISE_BY_JOINT[:, None] ** rng.uniform(0, 1.2)
    return errors * mean_m / np.linalg.norm(errors, axis=-1).mean()


def _piece(motion: Motion, count: int, rng: Generator) -> tuple[Floats, Ints, Floats, Floats]:
    fps = motion.fps * np.exp(rng.uniform(-0.25, 0.25))
    # Short trials also teach what to expect of someone who has only just come into view.
    reach = len(motion.joints) - 1 - round(0.3 * fps)
    middle, half = rng.integers(reach), round(_PIECE_S * fps / 2)
    first, beyond = max(middle - half, 0), min(middle + half, reach)
    start = max(first - round(MEMORY_S * fps), 0) if rng.random() < 0.85 else first
    truth = _on_another_body(motion.continued[start : beyond + round(PATH_HORIZONS_S[-1] * fps) + 1], rng)

    stride = max(round(fps / rng.choice(_RATES_HZ, p=_RATE_SHARES)), 1)
    frames = np.arange(beyond - 1 - start, -1, -stride)[::-1]
    if rng.random() < 0.15:
        frames = frames[(rng.random(len(frames)) > 0.2) | (frames == frames[-1])]
    seen = as_tracked(truth[frames], fps / stride, rng)
    choices = np.flatnonzero(frames >= first - start)
    chosen = rng.choice(choices, min(count, 2 * len(choices)), replace=len(choices) < count)
    moments = moments_of(frames / fps, seen, chosen)

    to_person = moments.axes.swapaxes(1, 2).astype(np.float32)
    horizons = rng.integers(*_HORIZON_RANGES)
    ahead = HORIZONS_S[horizons] * fps
    moves = _at(truth, frames[chosen], ahead) - moments.joints[:, None].astype(np.float32)
    # Where the pelvis is unseen, its move is that of the body all the same.
    pelvis = truth[:, Joint.PELVIS]
    is_hidden = np.isnan(moments.joints[:, Joint.PELVIS, :1])
    origins = np.where(is_hidden, pelvis[frames[chosen]], moments.joints[:, Joint.PELVIS])[:, None]
    moves[:, :, Joint.PELVIS] = _at(pelvis, frames[chosen], ahead) - origins
    paths = (_at(pelvis, frames[chosen], PATH_HORIZONS_S * fps) - origins).astype(np.float32) @ to_person
    moves = (moves.reshape(len(chosen), -1, 3) @ to_person).reshape(moves.shape)
    in_view = np.isfinite(moments.places[:, 0])
    return (
        moments.features[in_view],
        np.tile(horizons, (in_view.sum(), 1)),
        moves[in_view],
        paths[in_view, :, :2],
    )


def _at(values: Floats, frames: Ints, ahead: Floats) -> Floats:
    """Interpolated at each of some fractional frames after each frame; NaN beyond the end."""
    padded = np.concatenate([values, np.full_like(values[:1], np.nan)])
    whole = frames[:, None] + ahead.astype(int)
    before, after = (padded[np.minimum(whole + step, len(values))] for step in (0, 1))
    return before + (after - before) * (ahead % 1).astype(np.float32).reshape(-1, *[1] * (values.ndim - 1))


def _on_another_body(joints: Floats, rng: Generator) -> Floats:
    """With another build and bearing, and turned. Nearly all of CMU's trials are on one body."""
    joints = joints.astype(np.float32).transpose(1, 2, 0).copy()
    if rng.random() < 0.8:
        built, left = joints.copy(), joints[Joint.LEFT_HIP] - joints[Joint.RIGHT_HIP]
        left /= np.linalg.norm(left, axis=0)
        strength = rng.random()
        for index, (parent, child) in enumerate(LINKS):
            if index < 2 or index % 2 == 0:  # A right bone follows its left one.
                is_across = child in (Joint.LEFT_SHOULDER, Joint.LEFT_HIP)
                factor = (rng.uniform(0.9, 1.8) if is_across else rng.uniform(0.85, 1.18)) ** strength
            bone = joints[child] - joints[parent]
            lengths_m = factor * np.linalg.norm(bone, axis=0)
            forward, aside, up = rng.normal(0, strength * _BEARING_M[child], 3).tolist()
            bone[0] += forward * left[1] + aside * left[0]
            bone[1] += aside * left[1] - forward * left[0]
            bone[2] += up
            built[child] = built[parent] + bone * lengths_m / np.linalg.norm(bone, axis=0)
        joints = built * rng.uniform(0.85, 1.12)
    turn = Rotation.from_euler("z", rng.uniform(0, 2 * np.pi)).as_matrix().astype(np.float32)
    return _as_in_a_clip((turn @ joints).transpose(2, 0, 1))


def as_tracked(joints: Floats, fps: float, rng: Generator) -> Floats:
    joints, is_noisy = joints.copy(), rng.random() < 0.4
    if is_noisy:
        mean_m = rng.uniform(0.02, 0.055) if rng.random() < 0.9 else rng.uniform(0.003, 0.02)
        errors = tracker_noise(len(joints), fps, mean_m, rng)
        joints = _as_fitted(joints, errors, rng) if rng.random() < 0.55 else joints + errors
    if rng.random() < (0.7 if is_noisy else 0.15):
        joints[:, len(Joint) :] = np.nan
    if rng.random() < (0.4 if is_noisy else 0.15):
        _hide(joints, fps, rng)
    return _as_in_a_clip(joints) if rng.random() < 0.75 else joints


def _as_fitted(joints: Floats, errors: Floats, rng: Generator) -> Floats:
    """Our tracker fits a body, so its errors turn the bones and hardly stretch them."""
    parents, children = np.array(LINKS).T
    errors = errors + rng.normal(0, 0.012, errors.shape[1:])
    bones = joints[:, children] - joints[:, parents]
    lengths_m = np.linalg.norm(bones, axis=-1, keepdims=True)
    bones += errors[:, children] * lengths_m / 0.55
    bones *= lengths_m * rng.normal(1, 0.03, (len(LINKS), 1)) / np.linalg.norm(bones, axis=-1, keepdims=True)
    fitted = joints + 0.8 * errors
    for index, (parent, child) in enumerate(LINKS):
        fitted[:, child] = fitted[:, parent] + bones[:, index]
    return fitted + rng.uniform(0.0004, 0.003) * rng.standard_normal(joints.shape, np.float32)


def _as_in_a_clip(joints: Floats) -> Floats:
    """With the neck and the pelvis placed as a clip places them."""
    return forecast_joints(Clip(joints[:, None], NAMES, 1))[:, 0].astype(np.float32)


def _hide(joints: Floats, fps: float, rng: Generator) -> None:
    """In place, in one of the ways in which trackers lose joints."""
    way = rng.choice(["flicker", "occlusion", "some", "legs", "arm"], p=[0.25, 0.35, 0.15, 0.15, 0.1])
    if way == "flicker":
        joints[rng.random(joints.shape[:2]) < rng.uniform(0.02, 0.3)] = np.nan
    elif way == "occlusion":
        groups = [*_LEGS, *_ARMS, _LEGS[0] + _LEGS[1], list(range(len(NAMES)))]
        for start in rng.integers(len(joints), size=1 + int(len(joints) / fps / 1.5)):
            joints[start : start + 1 + int(rng.exponential(0.5) * fps), groups[rng.integers(6)]] = np.nan
    elif way == "some":
        joints[:, rng.choice(np.arange(len(NAMES)), rng.integers(1, 5))] = np.nan
    elif way == "legs":
        joints[:, _LEGS[0] + _LEGS[1] + ([2, 9, 10] if rng.random() < 0.4 else [])] = np.nan
    else:
        side = rng.integers(2)
        joints[:, np.setdiff1d(np.arange(len(NAMES)), [3 + side, *_ARMS[side]])] = np.nan
