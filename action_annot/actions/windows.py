"""Cutting skeletons into windows of a fixed number of steps, whatever their rate and their gaps.

Windows are (15, 3, windows, people, steps), so that each coordinate of a joint is one block of memory.
"""

import numpy as np

from action_annot.model.arrays import Floats, Ints
from action_annot.model.series import nearest_known
from action_annot.model.skeleton import JOINT_NAMES, Joint

STEPS = 32
LONGEST_SPAN = 3
"""In window lengths, the most that is squeezed into one window."""
OTHER_SIDE = [
    JOINT_NAMES.index(name.replace("left", "right") if "left" in name else name.replace("right", "left"))
    for name in JOINT_NAMES
]

_MAX_BRIDGE_S, _MAX_HOLD_S = 1.5, 0.2
_PARTNER_WITHIN_M = 4.0


def resample(
    times_s: Floats,
    skeletons: Floats,
    at_s: Floats,
    max_bridge_s: float = _MAX_BRIDGE_S,
    max_hold_s: float = _MAX_HOLD_S,
) -> Floats:
    """Skeletons (frames, ..., 3) at other times (n,). Each joint's short gaps are bridged."""
    flat = skeletons.reshape(len(times_s), -1, 3)
    known, last = np.isfinite(flat[..., 0]), len(flat) - 1
    earlier, later = nearest_known(known)
    following = np.searchsorted(times_s, at_s)
    before, after = earlier[np.maximum(following - 1, 0)], later[np.minimum(following, last)]
    joints = np.arange(flat.shape[1])
    since_s = np.where(known[before, joints], np.abs(at_s[:, None] - times_s[before]), np.inf)
    until_s = np.where(known[after, joints], np.abs(times_s[after] - at_s[:, None]), np.inf)
    is_bridged = (since_s + until_s <= max_bridge_s) & (before != after)
    nearest = np.where(since_s < until_s, before, after)
    start = flat[np.where(is_bridged, before, nearest), joints]
    end = flat[np.where(is_bridged, after, nearest), joints]
    share = np.divide(since_s, since_s + until_s, out=np.zeros_like(since_s), where=is_bridged)
    share[~is_bridged & (np.minimum(since_s, until_s) > max_hold_s)] = np.nan
    return (start + share[..., None] * (end - start)).reshape(len(at_s), *skeletons.shape[1:])


def as_windows(skeletons: Floats) -> Floats:
    """From (windows, steps, people, 15, 3)."""
    return np.ascontiguousarray(skeletons.transpose(3, 4, 0, 2, 1), np.float32)


def mirrored(windows: Floats) -> Floats:
    return windows[OTHER_SIDE] * np.array([1, -1, 1], np.float32).reshape(3, 1, 1, 1)


def with_partners(windows: Floats) -> tuple[Floats, Ints]:
    """Each person beside the nearest other: windows (15, 3, windows * people, 2, steps), and who that is.

    The partners (windows, people) are -1, and their joints NaN, for who is alone.
    """
    places = windows[Joint.NECK]
    apart_m = np.linalg.norm(places[:, :, :, None] - places[:, :, None], axis=0)
    apart_m = np.nan_to_num(apart_m, nan=np.inf).min(axis=-1)
    people = np.arange(windows.shape[3])
    apart_m[:, people, people] = np.inf
    partners = np.where(apart_m.min(axis=-1) < _PARTNER_WITHIN_M, apart_m.argmin(axis=-1), -1)
    others = windows[:, :, np.arange(len(partners))[:, None], partners]
    others[:, :, partners < 0] = np.nan
    return np.stack([windows, others], axis=4).reshape(len(Joint), 3, -1, 2, STEPS), partners
