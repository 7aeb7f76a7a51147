"""Forecasts along a whole clip. Each uses no later frame."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from action_annot.actions.forecast_features import LINKS, MAX_UNSEEN_S, NAMES, Moments, moments_of
from action_annot.actions.forecaster import HORIZONS_S, Forecaster, Futures, forecast_joints
from action_annot.model.arrays import Floats, Ints
from action_annot.model.clip import Clip
from action_annot.model.layouts import find_joints

_BATCH = 256
_DOUBLING_LEVER_M = 0.6
"""A joint also swings about the bone that it follows. This far from it, its radius doubles."""


def futures_along(
    forecaster: Forecaster, joints: Floats, fps: float, frames: Ints
) -> Iterator[tuple[Ints, Moments, Futures]]:
    """Batches of these frames of one person's joints (frames, 19, 3), each with its forecasts."""
    times_s, joints = np.arange(len(joints)) / fps, np.ascontiguousarray(joints, float)
    for first in range(0, len(frames), _BATCH):
        batch = frames[first : first + _BATCH]
        moments = moments_of(times_s, joints, batch)
        yield batch, moments, forecaster(moments)


def predict_clip(forecaster: Forecaster, clip: Clip, horizon_s: float) -> tuple[Clip, Floats]:
    """Row t is the clip's joints as expected at t + `horizon_s`. Radii are (frames, people, joints).

    A joint is NaN before it is first seen, and once it has been missing for over a second.
    """
    if not 0 <= horizon_s <= HORIZONS_S[-1]:
        raise ValueError(f"The horizon must be from 0 to {HORIZONS_S[-1]:g} s, not {horizon_s}.")
    found = find_joints(clip.joint_names)
    # A tracker's own neck and pelvis may lie elsewhere than ours, so they follow like any further joint.
    same = {found[name]: NAMES.index(name) for name in found.keys() & set(NAMES) - {"neck", "pelvis"}}
    joints, radii_m = np.empty(clip.joints.shape), np.empty(clip.joints.shape[:3])
    for person, seen in enumerate(forecast_joints(clip).swapaxes(0, 1)):
        now, ahead = np.empty(seen.shape), np.empty((*seen.shape[:2], 4))
        for frames, moments, futures in futures_along(forecaster, seen, clip.fps, np.arange(len(seen))):
            now[frames] = moments.joints
            ahead[frames, :, :3], ahead[frames, :, 3] = futures.at(horizon_s)
        for index in range(len(clip.joint_names)):
            own = clip.joints[:, person, index]
            result = ahead[:, same[index]] if index in same else _following(own, now, ahead, clip.fps)
            joints[:, person, index], radii_m[:, person, index] = result[:, :3], result[:, 3]
    return replace(clip, joints=joints), radii_m


def _following(own: Floats, now: Floats, ahead: Floats, fps: float) -> Floats:
    """A joint (frames, 3) that is not forecast goes with the bone that has been nearest to it so far.

    `ahead` (frames, 19, 4) and the result (frames, 4) end with the radius.
    """
    frames, unseen = np.arange(len(own)), np.isnan(now[..., 0])
    result, nearest_m = np.full((len(own), 4), np.nan), np.full(len(own), np.inf)
    for one, other in LINKS:
        first, second = np.where(unseen[:, one], other, one), np.where(unseen[:, other], one, other)
        bone, reach = now[frames, second] - now[frames, first], own - now[frames, first]
        shares = np.clip(
            np.einsum("fa,fa->f", reach, bone) / (np.einsum("fa,fa->f", bone, bone) + 1e-9), 0, 1
        )
        offsets = reach - shares[:, None] * bone
        levers_m = np.linalg.norm(offsets, axis=1)
        known = np.isfinite(levers_m)
        usual_m = np.nancumsum(levers_m) / np.maximum(known.cumsum(), 1)
        last = np.maximum.accumulate(np.where(known, frames, 0))
        is_fresh = known[last] & (frames - last <= MAX_UNSEEN_S * fps) & ~unseen[frames, first]
        rows = np.flatnonzero(is_fresh & (usual_m < nearest_m))
        start, end, last = ahead[rows, first[rows]], ahead[rows, second[rows]], last[rows]
        result[rows], nearest_m[rows] = start + shares[last, None] * (end - start), usual_m[rows]
        result[rows, :3] += offsets[last]
        result[rows, 3] *= 1 + levers_m[last] / _DOUBLING_LEVER_M
    return result
