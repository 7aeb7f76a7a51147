"""Which voxels belong to which target. Clusters merge where things touch, and break where they are hidden."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from action_annot.model.arrays import NS_PER_S, Floats, Ints
from action_annot.model.settings import TrackingSettings
from action_annot.perception.shape import Shape
from action_annot.perception.target import CENTRE_SIGMA_M, Piece, Target
from action_annot.perception.voxels import Voxels

_CENTRE_JUMP_M = 0.5
_TOP_SIGMA_M = 0.3
_LOG_AREA_SIGMA = 0.7
_MAX_COST = 18.0
_STRANGER_COST = 2.0
_NEIGHBOURHOOD_M = 1.5
_MAX_SHAPE_SIGMA_M = 0.6
_TOUCHING_M = 0.08
_MIN_SHARE_INSIDE = 0.35
_ON_SHAPE_M = 0.15
_MIN_SHARE_ON_SHAPE = 0.5
_ALIGNING_STEPS = 3
_MIN_OWN_SHARE = 0.3
_ON_BODY_M = 0.1


def associate(
    targets: Sequence[Target],
    voxels: Voxels,
    clusters: Sequence[Ints],
    stamp_ns: int,
    settings: TrackingSettings,
) -> tuple[Ints, list[Ints]]:
    """Each voxel's target id or 0, and the clusters that are nobody's."""
    pieces = [Piece(voxels.centres[members], voxels.areas[members]) for members in clusters]
    matches = _match(targets, pieces, stamp_ns, settings)
    claims: list[list[Target]] = [[] for _ in pieces]
    for target, index in matches.items():
        claims[index].append(target)
    for target in targets:
        if target not in matches and target.is_established and (host := _host(target, pieces)) is not None:
            claims[host].append(target)

    shapes = {
        target: target.shape(target.likely_place(pieces[i]))
        for target, i in matches.items()
        if not all(claims)
    }
    owners, unclaimed = np.zeros(len(voxels.areas), np.int64), []
    for members, piece, claimants in zip(clusters, pieces, claims, strict=True):
        if len(claimants) > 1:
            owners[members] = _divide(piece.centres, claimants)
        elif owner := claimants[0] if claimants else _whole_of(piece, shapes):
            owners[members] = owner.id
        else:
            unclaimed.append(members)
    return owners, unclaimed


def _match(
    targets: Sequence[Target], pieces: Sequence[Piece], stamp_ns: int, settings: TrackingSettings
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
        row += 2 * np.log(variance / CENTRE_SIGMA_M**2) + _STRANGER_COST * (not target.is_established)
        row += 3 * np.log1p(((tops - target.piece.top_m) / _TOP_SIGMA_M) ** 2 / 3)
        row += 3 * np.log1p((np.log(areas / target.piece.area_m2) / _LOG_AREA_SIGMA) ** 2 / 3)
        reach_m = _CENTRE_JUMP_M + settings.max_speed_m_s * (stamp_ns - target.seen_ns) / NS_PER_S
        row[np.linalg.norm((places - target.piece.place)[:, :2], axis=1) > reach_m] = _MAX_COST
    pairs = zip(*linear_sum_assignment(np.minimum(costs, _MAX_COST)), strict=True)
    return {targets[row]: int(column) for row, column in pairs if costs[row, column] < _MAX_COST}


def _is_near(target: Target, piece: Piece) -> bool:
    """Shapes are compared only while the prediction is sharp enough to place them."""
    is_sharp = target.motion.sigma_m < _MAX_SHAPE_SIGMA_M
    return is_sharp and bool(np.linalg.norm(target.motion.place - piece.place) < _NEIGHBOURHOOD_M)


def _host(target: Target, pieces: Sequence[Piece]) -> int | None:
    """The piece that a target without one of its own has merged into."""
    outline = target.outline(target.motion.place)
    shares = {
        index: np.mean(Shape.of_points(piece.centres, 0).gaps(outline)[0] < _TOUCHING_M)
        for index, piece in enumerate(pieces)
        if _is_near(target, piece)
    }
    return max((i for i in shares if shares[i] >= _MIN_SHARE_INSIDE), key=shares.__getitem__, default=None)


def _whole_of(piece: Piece, shapes: dict[Target, Shape]) -> Target | None:
    """The target that a piece has broken off from."""
    shares = {
        target: np.mean(shape.gaps(piece.outline)[0] < _ON_SHAPE_M)
        for target, shape in shapes.items()
        if _is_near(target, piece)
    }
    return max((t for t in shares if shares[t] >= _MIN_SHARE_ON_SHAPE), key=shares.__getitem__, default=None)


def _divide(centres: Floats, claimants: Sequence[Target]) -> Ints:
    """Slides each claimant's shape onto the voxels nearest to it, and gives each voxel's target id."""
    shapes = [target.shape(target.motion.place) for target in claimants]
    for _ in range(_ALIGNING_STEPS):
        gaps, outwards = map(np.array, zip(*(shape.gaps(centres) for shape in shapes), strict=True))
        nearest = gaps.argmin(axis=0)
        for index, shape in enumerate(shapes):
            if (own := (nearest == index) & (gaps[index] < _ON_SHAPE_M)).any():
                # Only half of a round surface faces along any one axis.
                shapes[index] = shape.moved(
                    2 * gaps[index, own] @ outwards[index, own] / own.sum() * (1, 1, 0)
                )

    # A claimant whose voxels the others account for was only a part of them. The least proven goes first.
    for index in sorted(range(len(claimants)), key=lambda i: (claimants[i].evidence, -claimants[i].id)):
        others = np.delete(gaps, index, axis=0).min(axis=0)[gaps.argmin(axis=0) == index]
        if np.sum(others > _ON_BODY_M) < _MIN_OWN_SHARE * len(others):
            gaps[index] = np.inf
    return np.array([target.id for target in claimants])[gaps.argmin(axis=0)]
