"""The joint actions in which two hands meet: their nodal points, their label, and who gives."""

from collections.abc import Iterator
from math import tanh

import numpy as np

from action_annot.actions.pairs.interleaving import Interleaving
from action_annot.actions.trail import HANDS, NOTHING, RATE_HZ
from action_annot.model.arrays import Floats
from action_annot.model.pair_event import PairEvent
from action_annot.model.series import running_mean, runs

# The prototypes, in samples: reaching out, staying in contact, and drawing back.
REACH, WITHDRAWAL = 12, 10
HOLDS = {"hand_over": 9, "shake_hands": 20}

_ARMS_LENGTHS_M = 2.0
_ITEM_GAP_M = 0.9
_DIP_M, _AT_REST_M = 0.15, 0.04
_MIN_HOLD, _MAX_UNSEEN_HOLD, _MAX_HOLD = 4, 2 * RATE_HZ, 5 * RATE_HZ
_MIN_APART_M, _MIN_REACH_M, _MIN_RISE_M = 0.55, 0.15, 0.05
_MIN_CLOSING_M = 0.25
_MAX_SWEEP_M = 0.28
_MAX_DRIFT_M_S, _MAX_LIFT_M = 0.5, 0.12
_SHAKE_M = 0.008


def contacts(pair: Interleaving, max_gap_m: float) -> Iterator[PairEvent]:
    if not (pair.distances < _ARMS_LENGTHS_M).any():
        return
    gap = np.nan_to_num(np.fmin.reduce(pair.gaps.reshape(-1, 4), axis=1), nan=_ARMS_LENGTHS_M)
    dips = (first + int(gap[first : last + 1].argmin()) for first, last in runs(gap < max_gap_m, bridged=2))
    meant = {
        touch: release
        for touch, release in (_nodal_points(gap, least) for least in dips)
        if _is_deliberate(pair, gap, touch, release)
    }
    for first, last, giver in _transfers(pair):
        within = [(touch, meant.pop(touch)) for touch in list(meant) if first <= touch <= last]
        least = first + int(gap[first : last + 1].argmin())
        if within or gap[least] < _ITEM_GAP_M:
            touch, release = max(within or [_nodal_points(gap, least)], key=lambda span: span[1] - span[0])
            yield _event(pair, "hand_over", giver, 0.95, touch, release)
    released = -1
    for touch, release in meant.items():
        # Two dips may belong to one contact.
        if touch > released and (event := _from_motion(pair, touch, release)):
            released = release
            yield event


def _nodal_points(gap: Floats, least: int) -> tuple[int, int]:
    """Contact lasts from when the gap between two hands stops closing until it opens again."""
    first = max(least - 2 * _MAX_HOLD, 0)
    near = gap[first : least + 2 * _MAX_HOLD]
    start, end = next(run for run in runs(near < gap[least] + _DIP_M, bridged=2) if first + run[1] >= least)
    dip = near[start : end + 1]
    touch, release = first + start + np.flatnonzero(dip < np.median(dip) + _AT_REST_M)[[0, -1]]
    # A hand takes one more sample over the last of its way.
    return int(min(touch + (touch > 0), release)), int(release)


def _transfers(pair: Interleaving) -> Iterator[tuple[int, int, int]]:
    """The first and last sample around each time that an item goes from one to the other, and who gives."""
    for item in set(pair.held[:, 0].tolist()) & set(pair.held[:, 1].tolist()) - {NOTHING}:
        holds = pair.held == item
        alone = np.flatnonzero(holds[:, 0] != holds[:, 1])
        holder = holds[alone, 1].astype(int)
        for change in np.flatnonzero((np.diff(holder) != 0) & (np.diff(alone) < _MAX_HOLD)):
            yield max(alone[change] - REACH, 0), alone[change + 1] + WITHDRAWAL, holder[change]


def _from_motion(pair: Interleaving, touch: int, release: int) -> PairEvent | None:
    """For a contact in which no item is seen to change hands."""
    sides, both_hands = _hands_used(pair, touch, release)
    holders = np.flatnonzero(pair.held[max(touch - REACH, 0)] != NOTHING)
    shaking = _shaking(pair, slice(touch, release + 1), sides) - 2 * both_hands - 0.5 * len(holders)
    if shaking <= 0 and not _could_pass(pair, touch, release, sides):
        return None
    giver = holders[0] if len(holders) == 1 else _giver(pair, touch, release, sides)
    label = "shake_hands" if shaking > 0 else "hand_over"
    return _event(pair, label, giver, 0.5 + 0.3 * tanh(abs(shaking)), touch, release)


def _could_pass(pair: Interleaving, touch: int, release: int, sides: list[int]) -> bool:
    """Both hands are still, and no item that was in view stays with its holder."""
    before, later = pair.held[max(touch - REACH, 0)], release + 2 * WITHDRAWAL
    if later <= pair.last and (before != NOTHING).sum() == 1 and (pair.held[later] == before).all():
        return False
    is_still = np.ptp(pair.rises[touch : release + 1, [0, 1], sides], axis=0).max() < _MAX_SWEEP_M
    return bool(is_still and (release - touch <= _MAX_UNSEEN_HOLD or (before != NOTHING).any()))


def _event(
    pair: Interleaving, label: str, first: int, confidence: float, touch: int, release: int
) -> PairEvent:
    sides, both_hands = _hands_used(pair, touch, release)
    hands = pair.hands[touch].reshape(-1, 3) if both_hands else pair.hands[touch, [0, 1], sides]
    if release == pair.last:
        release = max(release + _MIN_HOLD, touch + HOLDS[label])
    start_ns, end_ns = pair.stamp_ns(touch - REACH), pair.stamp_ns(release + WITHDRAWAL)
    place = hands.mean(axis=0) if np.isfinite(hands).all() else None
    ids = pair.ids[first], pair.ids[1 - first]
    return PairEvent(
        label, *ids, confidence, start_ns, end_ns, pair.stamp_ns(touch), pair.stamp_ns(release), place
    )


def _hands_used(pair: Interleaving, touch: int, release: int) -> tuple[list[int], bool]:
    """The side of each person's hand, and whether the other two meet as well, as they do on a box."""
    gaps = np.nan_to_num(pair.gaps[touch : release + 1], nan=_ARMS_LENGTHS_M).mean(axis=0)
    one, other = divmod(int(gaps.argmin()), 2)
    return [one, other], bool(gaps[1 - one, 1 - other] < gaps.min() + _DIP_M)


def _is_deliberate(pair: Interleaving, gap: Floats, touch: int, release: int) -> bool:
    """Both have brought a hand into the space between them, and neither leads or lifts the other."""
    start, middle, sides = max(touch - REACH, 0), (touch + release) // 2, _hands_used(pair, touch, release)[0]
    return bool(
        _MIN_HOLD <= release - touch < _MAX_HOLD
        and (start == 0 or gap[start : touch + 1].max() > gap[touch] + _MIN_CLOSING_M)
        and pair.distances[middle] > _MIN_APART_M
        and pair.reaches[middle, [0, 1], sides].min() > _MIN_REACH_M
        and pair.rises[middle, [0, 1], sides].max() > _MIN_RISE_M
        and np.linalg.norm(pair.velocities[[middle, release]].mean(axis=1), axis=1).max() < _MAX_DRIFT_M_S
        and np.abs(pair.places[release, :, 2] - pair.places[touch, :, 2]).max() < _MAX_LIFT_M
    )


def _shaking(pair: Interleaving, during: slice, sides: list[int]) -> float:
    """Above 0 for a handshake: like hands, that go up and down together, for longer than a hand-over."""
    heights = pair.points[during, [0, 1], np.take(HANDS, sides), 2]
    # The ends of the contact still hold some of the reach.
    bobbing = np.nan_to_num(heights - running_mean(heights, 3))[2:-2]
    together_m = np.sqrt(max(bobbing.prod(axis=1).sum() / max(len(bobbing), 1), 0))
    longer = (len(heights) - np.mean(list(HOLDS.values()))) / np.ptp(list(HOLDS.values()))
    return float(min(together_m / _SHAKE_M - 1, 1) + min(2 * longer, 0.9) - (sides[0] != sides[1]))


def _giver(pair: Interleaving, touch: int, release: int, sides: list[int]) -> int:
    """The giver's hand is up and out before the contact, and the receiver's after it."""
    start = max(touch - REACH, 0)
    effort = (pair.rises + 0.5 * pair.reaches)[start : release + 2 * WITHDRAWAL, [0, 1], sides]
    lead = np.nan_to_num(effort[:, 0] - effort[:, 1])
    before, after = lead[: touch - start + 1], lead[release - start :]
    return int(before.mean() < (after.mean() if len(after) > WITHDRAWAL / 2 else 0))
