"""Person or object. No layer decides alone: each adds to a sum that the track carries."""

from collections.abc import Sequence

import numpy as np

from action_annot.model.arrays import Floats
from action_annot.model.skeleton import Joint
from action_annot.perception.looks import Outcome

SURE = 3.0
"""Beyond this sum, either way, a track is settled and looked at less closely."""

_POSE, _NO_POSE, _OTHERS_POSE = 1.0, -0.5, -0.1
_DETECTED, _NOT_DETECTED = 0.5, -0.3
_SILHOUETTE_WEIGHT = 0.6
_CLEAR_VIEW_M2 = 0.25
# The shares of points on the fitted body between which a pose turns from doubt to proof. The network sees
# poses in many a silhouette, and in robot arms that the detector passes over.
_EXPLAINED, _EXPLAINED_IF_SUSPECT = (0.35, 0.65), (0.55, 0.8)
_HUMAN_FORM, _INHUMAN_FORM = 0.4, -0.4

_TOP, _SAME_BODY_M = [Joint.HEAD, Joint.NECK], 0.22  # What is held draws the lower joints towards itself.
BORROWED = _NO_POSE
"""The most that a look adds if the pose that it finds is someone else's."""

_LEAST_HEIGHT_M, _LEAST_LENGTH_M = 0.45, 1.0
_HEAD_BAND_M, _SHOULDER_BAND_M = (0, 0.18), (0.32, 0.55)  # Below the top.
_HEAD_M, _SHOULDERS_PER_HEAD, _BROADEST_M, _BLUNT_TOP_M = (0.08, 0.27), 1.4, 0.7, 0.45
_SEATED_M, _STANDING_M, _LONGEST_M, _THICKEST_M = 0.9, 1.3, 2.4, 1.1


def of_look(outcome: Outcome, explained: float, area_m2: float) -> float:
    """`explained` is the share of the points that lie on the fitted body; `area_m2` what this view saw."""
    if outcome.person:
        shares = _EXPLAINED if outcome.in_colour and outcome.detected is not False else _EXPLAINED_IF_SUSPECT
        evidence = float(np.interp(explained, shares, (_NO_POSE, _POSE)))
    else:
        evidence = _OTHERS_POSE if outcome.sighting else _NO_POSE
    evidence += {True: _DETECTED, False: _NOT_DETECTED, None: 0}[outcome.detected]
    # To find nobody in a sliver says little.
    weight = min(area_m2 / _CLEAR_VIEW_M2, 1) if evidence < 0 else 1
    return evidence * weight * (1 if outcome.in_colour else _SILHOUETTE_WEIGHT)


def is_borrowed(joints: Floats, others: Sequence[Floats]) -> bool:
    """Whether a skeleton is one of these others, found again through a part of them or what they hold."""
    return any((np.linalg.norm((joints - other)[_TOP], axis=1) < _SAME_BODY_M).any() for other in others)


def shows_enough(points: Floats) -> bool:
    """Whether enough is seen to call something a person. A held box has its carrier's pose behind it."""
    extent = np.subtract(*np.percentile(points, [97, 3], axis=0))
    return bool(extent[2] > _LEAST_HEIGHT_M or np.hypot(*extent[:2]) > _LEAST_LENGTH_M)


def of_form(points: Floats) -> float:
    """For a head above shoulders, and against what no body could fill. Other postures give 0."""
    below_top = points[:, 2].max() - points[:, 2]
    head, shoulders, whole = (
        _breadths(points[(below_top >= upper) & (below_top < lower), :2])
        for upper, lower in (_HEAD_BAND_M, _SHOULDER_BAND_M, (0, np.inf))
    )
    height_m = below_top.max()
    is_blunt = height_m > _STANDING_M and head[1] > _BLUNT_TOP_M
    if is_blunt or max(height_m, whole[1]) > _LONGEST_M or whole[0] > _THICKEST_M:
        return _INHUMAN_FORM
    has_head = _HEAD_M[0] < head[1] < _HEAD_M[1]
    has_shoulders = _SHOULDERS_PER_HEAD * head[1] < shoulders[1] < _BROADEST_M
    return _HUMAN_FORM if height_m > _SEATED_M and has_head and has_shoulders else 0


def _breadths(places: Floats) -> Floats:
    """The narrow and the wide extent (2,) of places (n, 2) on the floor, without stray ones."""
    if len(places) < 3:
        return np.zeros(2)
    along = np.sort(places @ np.linalg.eigh(np.cov(places.T))[1], axis=0)
    stray = len(places) // 30
    return along[-1 - stray] - along[stray]
