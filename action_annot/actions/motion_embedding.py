"""Motion features as points in a kernel's space, where the mean of a stretch describes the whole of it."""

from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from action_annot.actions.motion_features import MOVES, RATE_HZ, is_seen, mirrored, weighted
from action_annot.model.arrays import Floats

SIZE = 2048
_BLOCK_FRAMES = 3
BLOCK_S = _BLOCK_FRAMES / RATE_HZ

_AROUND = RATE_HZ // 2
_SCALES = np.array([*[0.55] * 10, 0.42, *[0.7] * 9])[:, None]
_KERNEL_SHAPE = 2
# With this share of the mirror image, a motion is 0.3 alike to itself on the other side.
_MIRROR_SHARE = 0.15
_AT_REST = weighted(np.array([[[0, 0, 1.0], [0, 1, 0], *[[0, 0, -1]] * 8, *[[0, 0, 0]] * 10]]))[0]


@cache
def _frequencies() -> Floats:
    """(60, SIZE): random Fourier features of the rational quadratic kernel; then of the mirror image."""
    random, width = np.random.default_rng(0), _AT_REST.size
    # Orthogonal directions approximate the kernel more closely than independent ones.
    turns = np.linalg.qr(random.normal(size=(SIZE // 2 // width + 1, width, width))).Q
    lengths = np.sqrt(
        random.chisquare(width, SIZE // 2) * random.gamma(_KERNEL_SHAPE, 1 / _KERNEL_SHAPE, SIZE // 2)
    )
    plain = (turns.reshape(-1, width)[: SIZE // 2] * lengths[:, None]).reshape(-1, *_AT_REST.shape) * _SCALES
    other = mirrored(plain)
    other[:, MOVES, 1] *= -1  # Energies have no sign.
    return np.concatenate([plain, other]).reshape(SIZE, width).T.astype(np.float32)


class Embedder:
    """Embeds the pose, and the energy of each joint's motion in the second around it."""

    def __init__(self) -> None:
        self._waiting: Floats | None = None
        self._held = np.full_like(_AT_REST, np.nan)
        self._blocks = 0

    def push(self, features: Floats, *, last: bool = False) -> tuple[Floats, Floats]:
        """The start times (blocks,) and points (blocks, SIZE) of the new blocks that show anything."""
        frames = weighted(features)
        before = frames[:1].repeat(_AROUND, axis=0) if self._waiting is None else self._waiting
        frames = np.concatenate([before, frames, frames[-1:].repeat(_AROUND * last, axis=0)])
        blocks = max(len(frames) - 2 * _AROUND, 0) // _BLOCK_FRAMES
        count = blocks * _BLOCK_FRAMES
        self._waiting = frames[count:]
        if not blocks:
            return np.empty(0), np.empty((0, SIZE))
        rows = frames[_AROUND : _AROUND + count].copy()
        seen = is_seen(rows).reshape(blocks, -1).any(axis=1)
        windows = sliding_window_view(frames[:, MOVES] ** 2, 2 * _AROUND + 1, axis=0)[:count]
        with np.errstate(invalid="ignore"):
            rows[:, MOVES] = np.sqrt(np.nansum(windows, axis=-1) / np.isfinite(windows).sum(axis=-1))
        angles = self._whole(rows).reshape(count, -1).astype(np.float32) @ _frequencies()
        waves = np.stack([np.cos(angles), np.sin(angles)], axis=1).reshape(blocks, _BLOCK_FRAMES, 2, 2, -1)
        plain, other = np.moveaxis(waves.mean(axis=1), 2, 0)
        points = (plain + _MIRROR_SHARE * other).reshape(blocks, SIZE) / (1 + _MIRROR_SHARE)
        times = (self._blocks + np.arange(blocks)) * BLOCK_S
        self._blocks += blocks
        return times[seen], points[seen] / np.sqrt(SIZE / 2)

    def _whole(self, rows: Floats) -> Floats:
        """A hidden limb keeps its last value, so that hiding it makes no cut. Where limbs were never seen,
        the others count for more."""
        if np.isfinite(rows).all():
            self._held = rows[-1]
            return rows - _AT_REST
        rows = np.concatenate([self._held[None], rows])
        latest = np.where(np.isfinite(rows), np.arange(len(rows))[:, None, None], 0)
        rows = np.take_along_axis(rows, np.maximum.accumulate(latest), axis=0)[1:]
        self._held = rows[-1]
        share = np.isfinite(rows).mean(axis=(1, 2), keepdims=True).clip(0.1)
        return np.nan_to_num(rows - _AT_REST) / np.sqrt(share)
