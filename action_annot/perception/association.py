"""Which voxels belong to which target. Clusters merge where things touch, and break where they are hidden."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from action_annot.model.arrays import NS_PER_S, Floats, Ints
from action_annot.model.settings import TrackingSettings
from action_annot.perception.division import divide
from action_annot.perception.shape import Outline
from action_annot.perception.target import CENTRE_SIGMA_M, Lump, Target
from action_annot.perception.voxels import Voxels

_CENTRE_JUMP_M = 0.5
_TOP_SIGMA_M = 0.3
_LOG_AREA_SIGMA = 0.7
# Costs are in squared sigmas.
_MAX_COST = 18.0
_NEWCOMER_COST = 2.0
_SIZE_OUTLIER_COST = 3
_NEIGHBOURHOOD_M = 2.0
_MAX_SHAPE_SIGMA_M = 0.6
_TOUCHING_M = 0.08
_MIN_SHARE_INSIDE, _MIN_SHARE_REACHING = 0.25, 0.08
_ON_SHAPE_M = 0.15
_MIN_SHARE_ON_SHAPE = 0.5


def associate(
    targets: Sequence[Target],
    voxels: Voxels,
    clusters: Sequence[Ints],
    stamp_ns: int,
    settings: TrackingSettings,
) -> tuple[Ints, list[Ints]]:
    """Each voxel's target id or 0, and the clusters that are nobody's."""
    pieces = [Lump(voxels.centres[members], voxels.areas[members]) for members in clusters]
    matches = _match(targets, pieces, stamp_ns, settings)
    claims: list[list[Target]] = [[] for _ in pieces]
    for target, index in matches.items():
        claims[index].append(target)
    places = {t: t.likely_place(pieces[matches[t]]) if t in matches else t.motion.place for t in targets}
    for target, index in _overlaps(places, pieces, matches):
        claims[index].append(target)

    unclaimed = []
    for members, piece, claimants in zip(clusters, pieces, claims, strict=True):
        if not claimants and (whole := _whole_of(piece, {target: places[target] for target in matches})):
            claimants.append(whole)
        elif not claimants:
            unclaimed.append(members)
    return divide(voxels, clusters, claims, places), unclaimed


def _match(
    targets: Sequence[Target], pieces: Sequence[Lump], stamp_ns: int, settings: TrackingSettings
) -> dict[Target, int]:
    """One piece for each target at most, by place and size."""
    if not targets or not pieces:
        return {}
    places = np.array([piece.place for piece in pieces])
    tops, areas = np.array([(piece.top_m, piece.area_m2) for piece in pieces]).T
    costs = np.empty((len(targets), len(pieces)))
    for row, target in zip(costs, targets, strict=True):
        variance = target.motion.sigma_m**2 + CENTRE_SIGMA_M**2
        row[:] = ((places - target.motion.place)[:, :2] ** 2).sum(axis=1) / variance
        row += 2 * np.log(variance / CENTRE_SIGMA_M**2) + _NEWCOMER_COST * (not target.is_established)
        row += _size_cost((tops - target.piece.top_m) / _TOP_SIGMA_M)
        row += _size_cost(np.log(areas / target.piece.area_m2) / _LOG_AREA_SIGMA)
        reach_m = _CENTRE_JUMP_M + settings.max_speed_m_s * (stamp_ns - target.seen_ns) / NS_PER_S
        row[np.linalg.norm((places - target.piece.place)[:, :2], axis=1) > reach_m] = _MAX_COST
    pairs = zip(*linear_sum_assignment(np.minimum(costs, _MAX_COST)), strict=True)
    return {targets[row]: int(column) for row, column in pairs if costs[row, column] < _MAX_COST}


def _size_cost(sigmas: Floats) -> Floats:
    """It levels off, since any part of a thing may be hidden."""
    return _SIZE_OUTLIER_COST * np.log1p(sigmas**2 / _SIZE_OUTLIER_COST)


def _is_near(target: Target, piece: Lump) -> bool:
    """Shapes are compared only while the prediction is sharp enough to place them."""
    is_sharp = target.motion.sigma_m < _MAX_SHAPE_SIGMA_M
    return is_sharp and bool(np.linalg.norm(target.motion.place - piece.place) < _NEIGHBOURHOOD_M)


def _overlaps(
    places: Mapping[Target, Floats], pieces: Sequence[Lump], matches: Mapping[Target, int]
) -> Iterator[tuple[Target, int]]:
    """Each target with each further piece in which a part of it is expected."""
    lows = np.reshape([piece.low for piece in pieces], (-1, 3)) - _TOUCHING_M
    highs = np.reshape([piece.high for piece in pieces], (-1, 3)) + _TOUCHING_M
    for target, place in places.items():
        shift = place - target.piece.place
        boxes_meet = ((target.piece.high + shift > lows) & (target.piece.low + shift < highs)).all(axis=1)
        share = _MIN_SHARE_REACHING if target in matches else _MIN_SHARE_INSIDE
        for index in np.flatnonzero(boxes_meet).tolist():
            if index != matches.get(target) and _reaches_into(target, place, pieces[index], share):
                yield target, index


def _reaches_into(target: Target, place: Floats, piece: Lump, share: float) -> bool:
    """Whether this share of a target is expected where a piece is."""
    if not (target.is_established and _is_near(target, piece)):
        return False
    outline = target.outline(place).points
    near = outline[((outline > piece.low - _TOUCHING_M) & (outline < piece.high + _TOUCHING_M)).all(axis=1)]
    needed = share * len(outline)
    return len(near) >= needed and int(np.sum(Outline(piece.centres).gaps(near)[0] < _TOUCHING_M)) >= needed


def _whole_of(piece: Lump, places: dict[Target, Floats]) -> Target | None:
    """The target that a piece has broken off from."""
    shares = {
        target: np.mean(target.shape(place).gaps(piece.outline)[0] < _ON_SHAPE_M)
        for target, place in places.items()
        if _is_near(target, piece)
    }
    return max((t for t in shares if shares[t] >= _MIN_SHARE_ON_SHAPE), key=shares.__getitem__, default=None)
