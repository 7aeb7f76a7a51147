"""Reassembling pieces into tracks, by one assignment over the whole recording."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from action_annot.annotation.pieces import MEETING, Piece
from action_annot.model.arrays import NS_PER_S
from action_annot.model.settings import Settings
from action_annot.model.snapshot import PERSON
from action_annot.perception.clothes import unlikeness

# Costs are in squared sigmas.
MAX_LINK_COST = 9.0
_PLACE_SIGMA_M, _WANDER_M_S, _COASTING_S = 0.3, 0.5, 1.0
_COST_PER_S = 0.6
_SAME_TRACK_CREDIT = 3.0
_ALIKE_COST, _UNKNOWN_CLOTHES_COST = 0.7, 3.0
_LOG_VOLUME_SIGMA = 0.6

Chain = list[tuple[Piece, float]]
"""Pieces in order, each with the cost of its link to the one before."""


def link(pieces: Sequence[Piece], settings: Settings) -> list[Chain]:
    pieces = sorted(pieces, key=lambda piece: (piece.first.stamp_ns, piece.raw_id))
    starts_ns, count = np.array([piece.first.stamp_ns for piece in pieces]), len(pieces)
    # Each piece has a column of its own besides, for having no successor.
    costs = {(row, count + row): MAX_LINK_COST for row in range(count)}
    for row, piece in enumerate(pieces):
        window_ns = piece.last.stamp_ns + np.array([1, round(settings.repair.max_link_s * NS_PER_S) + 1])
        for column in range(*np.searchsorted(starts_ns, window_ns)):
            if (cost := _cost(piece, pieces[column], settings)) < MAX_LINK_COST:
                costs[row, column] = cost
    if not costs:
        return []
    # The matching takes a weight of 0 for no edge.
    weights = csr_array(
        (np.add(list(costs.values()), 1), np.transpose(list(costs)).astype(np.int32)), (count, 2 * count)
    )
    before = {
        int(column): int(row)
        for row, column in zip(*min_weight_full_bipartite_matching(weights), strict=True)
    }
    chains, chain_of = [], dict[int, Chain]()
    for index, piece in enumerate(pieces):
        if index in before:
            chain_of[index] = chain_of[before[index]]
        else:
            chains.append(chain_of.setdefault(index, []))
        chain_of[index].append((piece, costs.get((before.get(index, -1), index), 0)))
    return chains


def _cost(one: Piece, other: Piece, settings: Settings) -> float:
    end, start = one.last, other.first
    gap_s, way = (start.stamp_ns - end.stamp_ns) / NS_PER_S, start.place - end.place
    if (
        one.label != other.label
        or np.linalg.norm(way) > 2 * _PLACE_SIGMA_M + settings.tracking.max_speed_m_s * gap_s
    ):
        return np.inf
    expected = (end.velocity + start.velocity) / 2 * min(gap_s, _COASTING_S)
    sigma_m = _PLACE_SIGMA_M + _WANDER_M_S * gap_s
    cost = ((way - expected) ** 2).sum() / sigma_m**2 + _COST_PER_S * gap_s
    if one.label == PERSON:
        unlike = unlikeness(one.clothes, other.clothes)
        cost += _UNKNOWN_CLOTHES_COST if np.isnan(unlike) else len(one.clothes) * max(unlike - _ALIKE_COST, 0)
    else:
        cost += (np.log(start.volume_m3 / end.volume_m3) / _LOG_VOLUME_SIGMA) ** 2
    if one.raw_id != other.raw_id:
        return float(cost)
    # A meeting may swap two tracks, but does not end one.
    most = MAX_LINK_COST - 0.1 if other.cut == MEETING and other.follows_ns == end.stamp_ns else np.inf
    return float(np.clip(cost - _SAME_TRACK_CREDIT, 0, most))
