"""Labelled motion, and random windows of it to learn from."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from action_annot.actions.window_features import features
from action_annot.actions.windows import LONGEST_SPAN, OTHER_SIDE, STEPS, as_windows, mirrored, resample
from action_annot.model.arrays import Floats, Ints, Mask
from action_annot.model.clip import Clip
from action_annot.model.skeleton import JOINT_NAMES, Joint
from action_annot.training.action_recipe import Recipe
from action_annot.training.augmentation import Augmenter

UNLABELLED = -1

_RATE_HZ = 30
_PLENTY = 30
"""With fewer examples than this, a label is drawn less often, or they would be learned by heart."""
_STREAM_CHANCE, _SLOW_SENSOR_CHANCE = 0.3, 0.1
_STILL_M, _IDLE_WEIGHT, _MOST_CROPPED = 0.25, 0.3, 0.45


@dataclass(frozen=True, eq=False)
class Take:
    """A clip and its `parts`: label, start and end in seconds. Each `origin` has its own say in a label."""

    clip: Clip
    parts: Sequence[tuple[str, float, float]]
    origin: str = ""


@dataclass(frozen=True, eq=False)
class Batch:
    """Features, and indexes of labels for the `whole` windows (n,) and their `moments` (n, moments)."""

    features: Floats
    whole: Ints
    moments: Ints


class Examples:
    """All takes end to end at one rate.

    `backdrops` are labels that fill the time between actions, with how much more often they are drawn.
    A window that holds an action and a backdrop is about the action.
    """

    def __init__(
        self,
        takes: Sequence[Take],
        labels: Sequence[str],
        people: int,
        joints: Sequence[str],
        recipe: Recipe,
        backdrops: Mapping[str, float],
    ) -> None:
        self._recipe, self._rng = recipe, np.random.default_rng(recipe.seed)
        self._augment, self._unknown = Augmenter(recipe, self._rng), len(labels) - 1
        self._backdrops = [UNLABELLED, self._unknown, *map(labels.index, backdrops)]
        tracks = [_track(take.clip, people) for take in takes]
        self._skeletons = np.concatenate(tracks)
        is_used = np.isin(JOINT_NAMES, joints)
        self._skeletons[:, :, ~is_used] = np.nan
        self._frame_labels = np.full(len(self._skeletons), UNLABELLED)
        rows, groups, is_idle, first = [], [], [], 0
        for take, track in zip(takes, tracks, strict=True):
            last = first + len(track) - 1
            for name, start_s, end_s in take.parts:
                start, end = (min(first + round(time_s * _RATE_HZ), last) for time_s in (start_s, end_s))
                label = labels.index(name)
                self._frame_labels[start : end + 1] = label
                moves = _moves(self._skeletons[start : end + 1])
                # Around a clip that was cut to its action, the person is imagined to keep still.
                rows.append((label, start, end, first, last, moves and (start, end) == (first, last)))
                is_idle.append(label == self._unknown and not moves)
                groups.append((name, take.origin))
            first = last + 1
        self._parts = np.array(rows)  # Label, own frames, the take's frames, and whether rest surrounds it.
        weights = np.sqrt(np.maximum(1, (self._parts[:, 2] - self._parts[:, 1]) / _RATE_HZ / recipe.window_s))
        weights[is_idle] *= _IDLE_WEIGHT
        for group, count in Counter(groups).items():
            inside = np.array([other == group for other in groups])
            share = backdrops.get(group[0], 1) * np.sqrt(min(count, _PLENTY))
            weights[inside] *= share / weights[inside].sum()
        self._chances = weights / weights.sum()
        self.may_mirror = ~self._sided() & (is_used == is_used[OTHER_SIDE]).all() & recipe.body_augmentation

    def draw(self, count: int) -> Batch:
        rng = self._rng
        label, start, end, first, last, rests = self._parts[
            rng.choice(len(self._parts), count, p=self._chances)
        ].T[..., None]
        is_backdrop = np.isin(label, self._backdrops)
        frames, spans = self._frames(start, end, first, last, is_backdrop)
        inside = np.clip(frames, first, last)
        is_outside = np.abs(frames - inside) > 1
        is_absent = is_outside & ~(rests.astype(bool) & (rng.random((count, 1)) < 0.7))
        skeletons = self._at(inside, first, last)
        skeletons[is_absent] = np.nan
        steps = np.where(is_outside, self._unknown, self._frame_labels[inside.round().astype(int)])
        steps[np.isnan(skeletons[:, :, 0, :, 0]).all(axis=-1)] = UNLABELLED

        # A window takes its part's label if it shows enough of the part, and little of other actions.
        own = (steps == label).mean(axis=1, keepdims=True)
        others = ((steps != label) & ~np.isin(steps, self._backdrops)).mean(axis=1, keepdims=True)
        others += (label == self._unknown) * ((steps != label) & (steps != UNLABELLED)).mean(1, keepdims=True)
        is_shown = own * spans >= 0.45 * np.minimum(end - start, spans)
        is_shown &= others <= np.where(is_backdrop, 0.15, own)
        spans_s = spans[:, 0] / _RATE_HZ
        windows = self._augment(as_windows(skeletons), spans_s, self.may_mirror[label[:, 0]])
        inputs = features(windows, spans_s, self._recipe.normalise)
        return Batch(inputs, np.where(is_shown, label, UNLABELLED)[:, 0], steps[:, 1::2])

    def _frames(
        self, start: Ints, end: Ints, first: Ints, last: Ints, is_backdrop: Mask
    ) -> tuple[Floats, Floats]:
        """Frames (n, steps) of views of parts (n, 1), and how many frames each view seems to span.

        Some views are cut to the part, as a clip is. The others are windows that slide over it.
        """
        rng, shape = self._rng, start.shape
        window, length = self._recipe.window_s * _RATE_HZ, np.maximum(end - start, 1)
        varies = self._recipe.time_augmentation
        pace = np.exp(rng.normal(0, 0.2 * varies, shape))
        any_bit = (length > LONGEST_SPAN * window) | (is_backdrop & (rng.random(shape) < 0.5))
        kept = np.minimum(
            length, np.where(any_bit, window * LONGEST_SPAN ** rng.uniform(-1.2, 1, shape), np.inf)
        )
        kept *= 1 - varies * _MOST_CROPPED * rng.random(shape) ** 1.5
        begin = start + rng.random(shape) * (length - kept)
        # A cut clip may include some of what comes before and after.
        extra = varies * (kept > 0.7 * length) * np.maximum(rng.uniform(-0.7, 0.9, (2, *shape)), 0) * kept
        begin, finish = np.maximum(begin - extra[0], first), np.minimum(begin + kept + extra[1], last)

        slides = rng.random(shape) < _STREAM_CHANCE
        finish = np.where(slides, start + rng.random(shape) * (length + 0.6 * window), finish)
        begin = np.where(slides, finish - window * pace, begin)
        along = np.linspace(0, 1, STEPS)
        along = along + varies * rng.uniform(-0.1, 0.1, shape) * np.sin(np.pi * along)
        return begin + along * (finish - begin), np.maximum(finish - begin, 1) / pace

    def _at(self, frames: Floats, first: Ints, last: Ints) -> Floats:
        """Skeletons (n, steps, people, 15, 3) between frames, now and then as a slow sensor gives them."""
        is_slow = self._recipe.time_augmentation & (self._rng.random(first.shape) < _SLOW_SENSOR_CHANCE)
        stride = np.where(is_slow, self._rng.integers(3, 9, first.shape), 1)
        before = first + (frames - first).astype(int) // stride * stride
        share = ((frames - before) / stride).astype(np.float32)[..., None, None, None]
        earlier = self._skeletons[before]
        return earlier + share * (self._skeletons[np.minimum(before + stride, last)] - earlier)

    def _sided(self) -> Mask:
        """The labels that look like another in a mirror, such as a left and a right turn."""
        present, gists = np.unique(self._parts[:, 0]), []
        for label in present:
            _, start, end = self._rng.permutation(self._parts[self._parts[:, 0] == label])[:_PLENTY, :3].T
            windows = as_windows(self._skeletons[np.linspace(start, end, STEPS, axis=1, dtype=int)])
            spans_s = np.maximum(end - start, 1) / _RATE_HZ
            means = [
                features(view, spans_s, True).mean(axis=(0, 1)).T for view in (windows, mirrored(windows))
            ]
            gists.append(np.reshape(means, (2, -1, STEPS // 4)).mean(axis=-1))
        plain, flipped = np.swapaxes(gists, 0, 1)
        apart, mirror_apart = (np.linalg.norm(views[:, None] - plain, axis=-1) for views in (plain, flipped))
        looks_like = mirror_apart < 0.7 * np.minimum(apart, np.diag(mirror_apart)[:, None])
        return np.isin(np.arange(self._unknown + 1), present[looks_like.any(axis=1)])


def people_in(clip: Clip) -> Ints:
    """Those who are there for at least half as long as anybody, the longest first."""
    frames = np.isfinite(clip.skeletons[..., 0]).any(axis=2).sum(axis=0)
    return np.argsort(-frames, kind="stable")[: (frames >= frames.max() / 2).sum()]


def _track(clip: Clip, people: int) -> Floats:
    """(frames, people, 15, 3) at the common rate."""
    times_s, chosen = np.arange(len(clip.joints)) / clip.fps, people_in(clip)[:people]
    at_s = np.arange(int(times_s[-1] * _RATE_HZ) + 1) / _RATE_HZ
    track = np.full((len(at_s), people, len(Joint), 3), np.nan, np.float32)
    track[:, : len(chosen)] = resample(times_s, clip.skeletons[:, chosen], at_s)
    return track


def _moves(track: Floats) -> bool:
    extents_m = np.fmax.reduce(track) - np.fmin.reduce(track)
    return bool((extents_m > _STILL_M).any())
