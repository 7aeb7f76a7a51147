"""One least-squares fit of all poses and clocks, to the walker, the room's surfaces and the floor's marks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np

from action_annot.calibration.floor_marks import Marks
from action_annot.calibration.ties import Ties, surface_ties, walker_ties
from action_annot.calibration.view import View
from action_annot.model.arrays import Floats
from action_annot.model.transforms import apply, nudge

WALKER, SURFACES, MARKS = "walker", "surfaces", "marks"
# Gaps beyond the gate count little. It closes over the rounds.
_GATES_M = np.geomspace(0.15, 0.01, 12)
_CLOCK_SIGMA_S = 0.02
_DAMPING = 1e-3
_SIGMAS_PER_MEDIAN = 1.5
_LEVER_M = 2.0
_MIN_SUPPORT, _MIN_SUPPORT_SHARE = 1.5, 0.005


@dataclass(frozen=True)
class _Trust:
    """Errors of one kind are alike, so any number of ties weighs no more than `independent` ones."""

    min_sigma_m: float
    independent: float


_TRUST = {WALKER: _Trust(0.02, 15), SURFACES: _Trust(0.002, 30), MARKS: _Trust(0.003, 30)}
Pair = tuple[int, int]


def adjust(
    views: Sequence[View], marks: Mapping[Pair, Marks]
) -> tuple[list[View], dict[tuple[str, Pair], Ties]]:
    """The views, moved; and what then ties them, by kind and indexes. The first one stays.

    Each has seven unknowns: the six of a `nudge`, and its delay.
    """
    count = len(views)
    moves, delays_s = np.tile(np.eye(4), (count, 1, 1)), np.zeros(count)
    for gate_m in _GATES_M:
        matrix, vector = np.zeros((count, 7, count, 7)), np.zeros((count, 7))
        for (kind, (one, other)), ties in _ties(views, marks, moves, delays_s):
            information, pull = _normal_equations(ties, _TRUST[kind], gate_m, is_partial=kind != WALKER)
            for row, sign in ((one, 1), (other, -1)):
                matrix[row, :, one] += sign * information
                matrix[row, :, other] -= sign * information
                vector[row] += sign * pull
        matrix[range(count), 6, range(count), 6] += _CLOCK_SIGMA_S**-2
        vector[:, 6] += delays_s / _CLOCK_SIGMA_S**2
        free = matrix.reshape(7 * count, -1)[7:, 7:] + _DAMPING * np.eye(7 * count - 7)
        for index, step in enumerate(np.linalg.solve(free, -vector.ravel()[7:]).reshape(-1, 7), 1):
            moves[index], delays_s[index] = nudge(step) @ moves[index], delays_s[index] + step[6]
    moved = [view.moved(move, delay_s) for view, move, delay_s in zip(views, moves, delays_s, strict=True)]
    return moved, dict(_ties(views, marks, moves, delays_s))


def _ties(
    views: Sequence[View], marks: Mapping[Pair, Marks], moves: Floats, delays_s: Floats
) -> Iterator[tuple[tuple[str, Pair], Ties]]:
    walks = [view.walk.moved(*change) for view, *change in zip(views, moves, delays_s, strict=True)]
    for one, other in permutations(range(len(views)), 2):
        found = {
            WALKER: walker_ties(walks[one], walks[other]),
            SURFACES: surface_ties(views[one].patches, moves[one], views[other].patches, moves[other]),
        }
        if own := marks.get((one, other)):
            ours, theirs = apply(moves[one], own.ours), apply(moves[other], own.theirs)
            found[MARKS] = Ties.between(ours, theirs, own.directions)
        yield from (((kind, (one, other)), ties) for kind, ties in found.items() if len(ties.gaps_m))


def _normal_equations(ties: Ties, trust: _Trust, gate_m: float, *, is_partial: bool) -> tuple[Floats, Floats]:
    """The matrix (7, 7) and vector (7,) of the first sensor. Partial ties leave some motions free."""
    sigma_m = max(_SIGMAS_PER_MEDIAN * float(np.median(np.abs(ties.gaps_m))), trust.min_sigma_m)
    weights = (1 + (ties.gaps_m / max(gate_m, 3 * sigma_m)) ** 2) ** -2
    slopes = ties.slopes()
    if is_partial:
        slopes = slopes @ _supported(ties, weights)
    weights *= min(1, trust.independent / len(weights)) / sigma_m**2
    return (slopes.T * weights) @ slopes, (slopes.T * weights) @ ties.gaps_m


def _supported(ties: Ties, weights: Floats) -> Floats:
    """Projects (7, 7) onto the motions that real shape resists. Noisy normals would seem to resist all."""
    to_middle = np.diag([1 / _LEVER_M] * 3 + [1] * 4)
    to_middle[3:6, :3] = np.cross(np.eye(3), ties.points.mean(axis=0)) / _LEVER_M
    slopes = ties.slopes() @ to_middle
    support, motions = np.linalg.eigh((slopes.T * weights) @ slopes)
    kept = motions[:, support > max(_MIN_SUPPORT, _MIN_SUPPORT_SHARE * weights.sum())]
    return to_middle @ kept @ kept.T @ np.linalg.inv(to_middle)
