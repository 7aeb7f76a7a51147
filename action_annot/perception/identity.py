"""Giving people their ids back by their clothes, after contact or while hidden."""

from collections.abc import Sequence

import numpy as np

from action_annot.model.arrays import NS_PER_S
from action_annot.perception.clothes import ALIKE, UNLIKE, unlikeness
from action_annot.perception.target import Target

_SWAP_WITHIN_M = 3.0
_SUSPECT_S = 3.0


def rightful_owner(target: Target, targets: Sequence[Target], max_speed_m_s: float) -> Target | None:
    """Whose id a person should have, if their clothes say surely that it is another's."""
    own = target.wardrobe
    if not target.is_person or own.lately is None or _unlike(target, target) < UNLIKE:
        return None
    candidates = []
    for other in targets:
        if other is target or not other.is_person or not _unlike(target, other) < ALIKE:
            continue
        apart_m = float(np.linalg.norm(target.piece.place - other.piece.place))
        if own.usual is None:  # A newcomer, who may be someone hidden.
            reach_m = max_speed_m_s * (target.seen_ns - other.seen_ns) / NS_PER_S
            is_possible = other.seen_ns < target.born_ns and apart_m < reach_m
        else:
            is_hidden = other.seen_ns < own.lately_since_ns
            is_possible = apart_m < _SWAP_WITHIN_M and (is_hidden or _unlike(other, target) < ALIKE)
        if is_possible:
            candidates.append(other)
    return candidates[0] if len(candidates) == 1 else None


def is_stranger(target: Target) -> bool:
    """Whether a person's track has passed to someone in other clothes."""
    if target.swerved_ns is None:
        return False
    has_swerved = target.wardrobe.lately_since_ns - target.swerved_ns < _SUSPECT_S * NS_PER_S
    return target.is_person and has_swerved and _unlike(target, target) > UNLIKE


def _unlike(wearer: Target, owner: Target) -> float:
    """What one wears lately against what the other usually does. NaN where either is unknown."""
    lately, usual = wearer.wardrobe.lately, owner.wardrobe.usual
    return np.nan if lately is None or usual is None else unlikeness(lately, usual)
