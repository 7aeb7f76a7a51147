"""Cutting a raw track where it may have passed from one thing to another."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from action_annot.annotation.history import History
from action_annot.model.arrays import NS_PER_S, Floats, Ints
from action_annot.model.snapshot import OBJECT, PERSON
from action_annot.perception.clothes import SWERVE_M, UNLIKE, typical, unlikeness

MEETING = "it touches someone else"

_MIN_PERSON_EVIDENCE = 0.5
_CLASS_CHANGE_EVIDENCE = 8.0
_JUMP_M, _JUMP_M_S = 0.6, 2.0
_UNSEEN_S, _UNSEEN_PERIODS = 0.5, 1.5
_VOLUME_RATIO, _VOLUME_WINDOW_S = 4.0, 1.0
_THINNEST_M = 0.2
_END_S = 0.5
_LOOKS, _MIN_LOOKS = 6, 2


@dataclass(frozen=True, eq=False)
class End:
    """The first or last moment of a piece. `place` and `velocity` are (2,), on the floor."""

    stamp_ns: int
    place: Floats
    velocity: Floats
    volume_m3: float


@dataclass(frozen=True, eq=False)
class Piece:
    """A stretch of a raw track. `cut` says why it was parted from the one that ends at `follows_ns`."""

    raw_id: int
    label: str
    first: End
    last: End
    clothes: Floats
    cut: str | None
    follows_ns: int | None


def cut_into_pieces(raw: History, met_ns: Sequence[int]) -> Iterator[Piece]:
    """`met_ns` are the stamps at which it is nearest to someone that it touches."""
    times_s = (raw.stamps_ns - raw.stamps_ns[0]) / NS_PER_S
    volumes = np.maximum(raw.sizes, _THINNEST_M).prod(axis=1)
    is_person = _classes(raw.evidence)
    cuts = {int(i): MEETING for i in np.searchsorted(raw.stamps_ns, met_ns) if i}
    cuts |= dict.fromkeys(_changes_of_clothes(times_s, raw.centers[:, :2], raw.clothes), "its clothes change")
    cuts |= _breaks(times_s, raw.centers[:, :2])
    cuts |= {int(i): "its volume changes" for i in _volume_steps(times_s, volumes) if not is_person[i]}
    cuts |= {int(i) + 1: "its class changes" for i in np.flatnonzero(np.diff(is_person))}

    def end(index: int, near: slice) -> End:
        span_s = times_s[near][-1] - times_s[near][0]
        velocity = (raw.centers[near][-1] - raw.centers[near][0])[:2] / (span_s or np.inf)
        return End(
            int(raw.stamps_ns[index]),
            raw.centers[index, :2].copy(),
            velocity,
            float(np.median(volumes[near])),
        )

    for first, beyond in pairwise([0, *sorted(cuts), len(times_s)]):
        early, late = np.searchsorted(
            times_s, [times_s[first] + _END_S, times_s[beyond - 1] - _END_S]
        ).tolist()
        ends = end(first, slice(first, min(early, beyond))), end(beyond - 1, slice(max(late, first), beyond))
        clothes = typical(raw.clothes[first:beyond])
        follows_ns = int(raw.stamps_ns[first - 1]) if first else None
        yield Piece(
            raw.id, PERSON if is_person[first] else OBJECT, *ends, clothes, cuts.get(first), follows_ns
        )


def _classes(evidence: Floats) -> Ints:
    """1 for a person, by frame set: the course that fits the evidence best, at a price for each change."""
    leads, lead = np.empty(len(evidence)), -_MIN_PERSON_EVIDENCE
    for index, added in enumerate(evidence.tolist()):
        leads[index] = lead = min(max(lead, -_CLASS_CHANGE_EVIDENCE), _CLASS_CHANGE_EVIDENCE) + added
    classes = np.full(len(evidence), int(lead >= 0))
    for index in range(len(evidence) - 2, -1, -1):
        is_decided = abs(leads[index]) > _CLASS_CHANGE_EVIDENCE
        classes[index] = leads[index] > 0 if is_decided else classes[index + 1]
    return classes


def _breaks(times_s: Floats, places: Floats) -> dict[int, str]:
    if len(times_s) < 2:
        return {}
    gaps_s, steps_m = np.diff(times_s), np.linalg.norm(np.diff(places, axis=0), axis=1)
    unseen = np.flatnonzero(gaps_s > max(_UNSEEN_S, _UNSEEN_PERIODS * float(np.median(gaps_s))))
    jumps = np.flatnonzero(steps_m > _JUMP_M + _JUMP_M_S * gaps_s)
    return {int(i) + 1: "it is unseen for a while" for i in unseen} | {int(i) + 1: "it jumps" for i in jumps}


def _changes_of_clothes(times_s: Floats, places: Floats, clothes: Floats) -> list[int]:
    """Where a track swerves, and wears other clothes from then on."""
    steps, gaps_s = np.diff(places, axis=0), np.diff(times_s)[:, None]
    swerves_m = np.linalg.norm(steps[1:] - steps[:-1] / gaps_s[:-1] * gaps_s[1:], axis=1)
    looks, changes = np.flatnonzero(np.isfinite(clothes).any(axis=1)), dict[int, int]()
    # A jump is two swerves: its own step, and the one after. Between two looks, the longest step wins.
    steps_m = np.linalg.norm(steps, axis=1)
    for index in sorted(np.flatnonzero(swerves_m > SWERVE_M) + 2, key=lambda index: steps_m[index - 1]):
        split = int(np.searchsorted(looks, index))
        before, after = clothes[looks[max(split - _LOOKS, 0) : split]], clothes[looks[split : split + _LOOKS]]
        if min(len(before), len(after)) >= _MIN_LOOKS:
            old, new = typical(before), typical(after)
            if all(unlikeness(*pair) > UNLIKE for pair in ((old, new), (before[-1], new), (old, after[0]))):
                changes[split] = int(index)
    return list(changes.values())


def _volume_steps(times_s: Floats, volumes: Floats) -> Ints:
    """Where the volume changes at once, and stays changed."""
    logs, least = np.log(volumes), np.log(_VOLUME_RATIO)
    steps = []
    for index in np.flatnonzero(np.abs(np.diff(logs)) > least) + 1:
        first, beyond = np.searchsorted(times_s, times_s[index] + np.array([-1, 1]) * _VOLUME_WINDOW_S)
        if first < index and abs(np.median(logs[index:beyond]) - np.median(logs[first:index])) > least:
            steps.append(index)
    return np.array(steps, int)
