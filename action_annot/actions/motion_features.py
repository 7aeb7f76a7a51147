"""Motion as features that depend on neither the view, the body's size nor the frame rate.

Features are (frames, 20, 3) at `RATE_HZ`: ten bone directions, then ten joint velocities in m/s for a body
of typical size. They point ahead, to the left and up, and are NaN where unknown.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from action_annot.actions.windows import resample
from action_annot.model.arrays import Floats, Mask
from action_annot.model.clip import Clip
from action_annot.model.errors import ClipError
from action_annot.model.proportions import typical_lengths_m
from action_annot.model.skeleton import ANKLES, ELBOWS, HIPS, KNEES, SHOULDERS, WRISTS, Joint

RATE_HZ = 15
MAX_GAP_S = 1.6
BONES, FOREARMS, MOVES = slice(0, 10), slice(4, 6), slice(10, 20)

# Joints are smoothed at twice the rate of the features.
_TAPS = np.arange(-4, 5)
_BELL = np.exp(-0.5 * (_TAPS / 1.8) ** 2)
_SMOOTH, _SLOPE = _BELL / _BELL.sum(), 2 * RATE_HZ * _TAPS * _BELL / (_TAPS**2 * _BELL).sum()
REACH_S = _TAPS[-1] / (2 * RATE_HZ)

_FROM = np.array([Joint.PELVIS, Joint.RIGHT_SHOULDER, *SHOULDERS, *ELBOWS, *HIPS, *KNEES])
_TO = np.array([Joint.NECK, Joint.LEFT_SHOULDER, *ELBOWS, *WRISTS, *KNEES, *ANKLES])
_TYPICAL_M = typical_lengths_m(zip(_FROM, _TO, strict=True))
MOVERS = np.array([Joint.PELVIS, Joint.NECK, *ELBOWS, *WRISTS, *KNEES, *ANKLES])
_LEFT, _RIGHT = np.array([SHOULDERS, HIPS]).T
_OTHER_SIDE = np.array([0, 1, 3, 2, 5, 4, 7, 6, 9, 8, 10, 11, 13, 12, 15, 14, 17, 16, 19, 18])
_FLIP = np.array([[1, -1, 1], [-1, 1, -1], *[[1, -1, 1]] * 18])
_WEIGHTS = np.array([2, 1, 1, 1, 1, 1, 1, 1, 0.7, 0.7, 2, 1.5, 0.7, 0.7, 1, 1, 0.7, 0.7, 0.7, 0.7])[:, None]
_SLOW_M_S = 0.2
_SAME_TIME_S = 1e-6
"""A joint is not held into a gap, where it would seem to stop."""
_MIN_FRAMES = 3
_CHUNK_FRAMES = 900


def features_at(times: Floats, joints: Floats, start_s: float, count: int) -> Floats:
    """So many frames of features from `start_s` on, for joints (times, 15, 3) at any rising times."""
    grid = start_s - REACH_S + np.arange(2 * (count - 1) + len(_TAPS)) / (2 * RATE_HZ)
    near = slice(*np.searchsorted(times, (grid[0] - MAX_GAP_S, grid[-1] + MAX_GAP_S)))
    if near.start == near.stop:
        return np.full((count, len(_WEIGHTS), 3), np.nan)
    fine = resample(times[near], joints[near], grid.clip(times[0], times[-1]), MAX_GAP_S, _SAME_TIME_S)
    windows = sliding_window_view(fine, len(_TAPS), axis=0)[::2]
    return _describe(windows @ _SMOOTH, windows @ _SLOPE)


def features_of(joints: Floats, fps: float) -> Floats:
    """For one person's joints (frames, 15, 3)."""
    times = np.arange(len(joints)) / fps
    count = round(times[-1] * RATE_HZ) + 1
    return np.concatenate(
        [
            features_at(times, joints, first / RATE_HZ, min(_CHUNK_FRAMES, count - first))
            for first in range(0, count, _CHUNK_FRAMES)
        ]
    )


def people_features(clip: Clip) -> dict[int, Floats]:
    """The features of each person whose motion shows. Refuses a clip where nobody's does."""
    if len(clip.joints) < 2 or clip.duration_s < _MIN_FRAMES / RATE_HZ:
        raise ClipError(f"{clip.source} is too short to show a motion. Give two frames and 0.2 s or more.")
    if clip.fps < 1 / MAX_GAP_S:
        raise ClipError(f"{clip.source} is too slow to show a motion. Give a frame every {MAX_GAP_S} s.")
    people = enumerate(features_of(joints, clip.fps) for joints in clip.skeletons.swapaxes(0, 1))
    if seen := {person: features for person, features in people if is_seen(features).sum() >= _MIN_FRAMES}:
        return seen
    raise ClipError(f"{clip.source} shows no motion of a trunk or a limb. Give at least a wrist, for 0.5 s.")


def is_seen(features: Floats) -> Mask:
    """(frames,): whether anything is known."""
    return np.logical_or.reduce(np.isfinite(features[..., 0]), axis=1)


def only(kept: Mask, joints: Floats) -> Floats:
    """Joints (..., 15, 3), with NaN for all but the kept."""
    return np.where(kept[:, None], joints, np.nan)


def mirrored(features: Floats) -> Floats:
    """The same motion with the other side of the body."""
    return features[:, _OTHER_SIDE] * _FLIP


def weighted(features: Floats) -> Floats:
    """Scaled for distances. Speeds count by their root, or the fastest joint would drown the others."""
    scaled = features * _WEIGHTS
    scaled[:, MOVES] /= np.sqrt(np.linalg.norm(features[:, MOVES], axis=-1, keepdims=True) + _SLOW_M_S)
    return scaled


def _describe(joints: Floats, speeds: Floats) -> Floats:
    bones = joints[:, _TO] - joints[:, _FROM]
    lengths = np.linalg.norm(bones, axis=-1)
    lengths[lengths == 0] = np.nan
    typical = np.isfinite(lengths) @ _TYPICAL_M
    size = np.divide(np.nansum(lengths, axis=1), typical, out=np.ones(len(joints)), where=typical > 0)
    moves = speeds[:, MOVERS] / size[:, None, None]
    moves[:, 1:] -= np.where(np.isnan(moves[:, :1]), 0, moves[:, :1])
    vectors = np.concatenate([bones / lengths[..., None], moves], axis=1)
    flat, ground = (values[..., 0] + 1j * values[..., 1] for values in (vectors, joints))
    # A body faces across its shoulders and hips, a lone arm where it reaches, a lone joint where it goes.
    ahead = -1j * np.nansum(ground[:, _LEFT] - ground[:, _RIGHT], axis=1)
    if not ahead.all():
        for choice in (ground[:, WRISTS] - ground[:, SHOULDERS], flat):
            ahead = np.where(ahead == 0, np.nansum(choice, axis=1), ahead)
    flat *= np.exp(-1j * np.angle(ahead))[:, None]
    return np.stack([flat.real, flat.imag, vectors[..., 2]], axis=-1)
