"""The mark that a task leaves on its plane, and the measures of it."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from action_annot.actions.trail import HANDS, RATE_HZ
from action_annot.model.arrays import Floats, Mask
from action_annot.model.series import running_mean
from action_annot.model.skeleton import ELBOWS, SHOULDERS, Joint
from action_annot.model.vectors import unit
from action_annot.model.work_plane import WorkPlane

ARMS = [[SHOULDERS[side], ELBOWS[side], HANDS[side], Joint.HEAD, HANDS[1 - side]] for side in (0, 1)]
"""For each side, the points of a trail that make an arm. The last two may be unknown."""
SHOULDER, ELBOW, HAND, HEAD, OTHER_HAND = range(5)
PERIODIC = 0.5
"""The least periodicity of a motion that repeats."""

_UP = np.array([0.0, 0, 1])
_BOARD_RISE_M = 0.05
_MAX_PERIOD_S, _MIN_REPEATS = 6.0, 1.8
_SLOW = 7
"""Samples: what changes within so many is a stroke."""
_TINY = 1e-9


class Fingerprints:
    """Of a batch of arms (n, samples, 5, 3), each on the nearest of the planes that is within range.

    With none, the plane is guessed: a board before a raised hand, else a table under it.
    """

    def __init__(self, arms: Floats, planes: Sequence[WorkPlane] = (), range_m: float = 0) -> None:
        self.arms, hands = arms, arms[:, :, HAND]
        self.centres = hands.mean(axis=1)
        reaches = self.centres - arms[:, :, SHOULDER].mean(axis=1)
        ahead = unit(reaches * (1, 1, 0) + _TINY)
        # The elbow tells a board from a table that is high for someone seated.
        rises_m = reaches[:, 2:] + (self.centres - arms[:, :, ELBOW].mean(axis=1))[:, 2:]
        normals = np.where(rises_m > _BOARD_RISE_M, -ahead, _UP)
        heights_m = -np.einsum("nsx,nx->ns", hands - self.centres[:, None], normals).min(axis=1)
        nearest_m = np.full(len(arms), float(range_m))
        for plane in planes:
            # The lower quartile, since a hand leaves its plane between strokes.
            distances_m = percentiles(plane.distances(hands[:, ::4]), 25)[:, 0]
            if (nearer := distances_m < nearest_m).any():
                offsets_m = (self.centres[nearer] - plane.points[0]) @ plane.normal
                normals[nearer] = np.outer(np.copysign(1, offsets_m), plane.normal)
                nearest_m[nearer], heights_m[nearer] = distances_m[nearer], np.abs(offsets_m)
        self.on_plane: Mask = nearest_m < range_m
        self.upright: Mask = np.abs(normals[:, 2]) < np.sqrt(0.5)
        right = unit(np.cross(np.where(self.upright[:, None], _UP, ahead), normals))
        self.axes = np.stack([right, np.cross(normals, right), normals], axis=1)
        """(n, 3, 3): to the right, away or up along the plane, and off it."""
        self.local = (hands - self.centres[:, None]) @ self.axes.transpose(0, 2, 1)
        self.distances = self.local[..., 2] + heights_m[:, None]

    @cached_property
    def patterns(self) -> Floats:
        """(n, samples, 2): the path on the plane, along its first and second principal axis."""
        flat = self.local[..., :2]
        return flat @ np.linalg.eigh(flat.transpose(0, 2, 1) @ flat)[1][..., ::-1]

    @cached_property
    def spreads(self) -> Floats:
        """(n, 2): the pattern's standard deviations."""
        return self.patterns.std(axis=1)

    @cached_property
    def slow(self) -> Floats:
        """The `local` path without its strokes."""
        return running_mean(self.local.swapaxes(0, 1), _SLOW).swapaxes(0, 1)

    @cached_property
    def velocities(self) -> Floats:
        return np.diff(self.local, axis=1) * RATE_HZ

    @cached_property
    def speeds(self) -> Floats:
        """(n, 3): the 10th, 50th and 95th percentile."""
        return percentiles(np.linalg.norm(self.velocities, axis=2), 10, 50, 95)

    @cached_property
    def rhythms(self) -> tuple[Floats, Floats]:
        """The periodicity (n,), which is the first high peak of the autocorrelation, and the period."""
        strokes, samples = self.local - self.slow, self.local.shape[1]
        # One large reach must not drown many small strokes.
        sizes_m = np.linalg.norm(strokes, axis=2)
        strokes /= np.maximum(sizes_m, percentiles(sizes_m, 60) + _TINY)[..., None]
        lags = np.arange(int(min(samples / _MIN_REPEATS, _MAX_PERIOD_S * RATE_HZ)) + 2)
        power = (np.abs(np.fft.rfft(strokes, 2 * samples, axis=1)) ** 2).sum(axis=2)
        alike = np.fft.irfft(power, axis=1)[:, lags] / np.sqrt(samples - lags)
        alike /= alike[:, :1] + _TINY**2
        before, at, after = alike[:, :-2], alike[:, 1:-1], alike[:, 2:]
        is_peak = (at > before) & (at >= after) & (np.minimum.accumulate(before, axis=1) < 0)
        # The parabola through a peak and its neighbours places it between samples.
        shifts = is_peak * (after - before) / np.maximum(2 * (2 * at - before - after), _TINY)
        peaks = is_peak * (at + shifts * (after - before) / 4)
        first = np.arange(len(peaks)), (peaks >= 0.75 * peaks.max(axis=1, keepdims=True)).argmax(axis=1)
        return np.clip(peaks[first], 0, 1), (first[1] + 1 + shifts[first]) / RATE_HZ

    @cached_property
    def progress(self) -> Floats:
        """(n, 2): the usual speed along the plane's axes. A median ignores the quick return to a new line."""
        flat = self.local[..., :2]
        return np.median(flat[:, _SLOW:] - flat[:, :-_SLOW], axis=1) * RATE_HZ / _SLOW

    @cached_property
    def steadiness(self) -> Floats:
        """(n,) up to 1: how much of the motion along the plane is progress."""
        steps = np.linalg.norm(self.local[:, _SLOW:, :2] - self.local[:, :-_SLOW, :2], axis=2)
        return np.linalg.norm(self.progress, axis=1) / (np.median(steps, axis=1) * RATE_HZ / _SLOW + _TINY)

    def details(self, index: int) -> tuple[str, str]:
        """Where writing is done, and which way it runs."""
        steps = self.slow[index, _SLOW:, :2] - self.slow[index, :-_SLOW, :2]
        across, down = np.abs(np.median(steps, axis=0))
        surface = "on_board" if self.upright[index] else "on_table"
        return surface, "in_rows" if across >= down else "in_columns"


def percentiles(values: Floats, *percents: int) -> Floats:
    """(n, percents) of values (n, samples), by rank: NumPy's own costs more than all the rest."""
    return np.sort(values, axis=1)[:, np.array(percents) * values.shape[1] // 100]
