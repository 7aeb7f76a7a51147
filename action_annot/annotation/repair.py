"""Repair over the whole recording: tracks are cut, reassembled, weeded and filled, with a log."""

from collections.abc import Iterator
from itertools import count

import numpy as np

from action_annot.annotation.finishing import finish, posture_intervals
from action_annot.annotation.handling import Handler, handling_intervals
from action_annot.annotation.history import History
from action_annot.annotation.linking import MAX_LINK_COST, Chain, link
from action_annot.annotation.pieces import cut_into_pieces
from action_annot.annotation.writer import Draft
from action_annot.model.arrays import NS_PER_S
from action_annot.model.frames import Rig
from action_annot.model.interval import Interval, Repair
from action_annot.model.settings import Settings
from action_annot.model.snapshot import PERSON
from action_annot.perception.evidence import SURE

_CONTACT_M = 0.55
_DOUBT_OF_CUT, _DOUBT_OF_CONTACT, _DOUBT_OF_LOSS, _DOUBT_OF_TINY = 0.6, 0.4, 0.5, 0.1


class Repairer:
    """After `tracks`, `log` holds what was done and what stays doubtful."""

    def __init__(self, draft: Draft, rig: Rig, settings: Settings) -> None:
        self._draft, self._rig, self._settings = draft, rig, settings
        self._stamps_ns = draft.stamps_ns()
        self._people: list[Handler] = []
        self.log: list[Repair] = []

    def tracks(self) -> Iterator[tuple[History, list[Interval]]]:
        """One at a time. People come first, since whether an object is kept depends on them."""
        raw_ids = self._draft.raw_ids()
        chains = link(
            [p for raw_id in raw_ids for p in cut_into_pieces(self._draft.raw_history(raw_id))],
            self._settings,
        )
        unused, new_ids = set(raw_ids), count(max(raw_ids, default=0) + 1)
        for chain in sorted(chains, key=lambda chain: chain[0][0].label != PERSON):
            track_id = chain[0][0].raw_id if chain[0][0].raw_id in unused else next(new_ids)
            unused.discard(track_id)
            history = finish(self._assemble(chain, track_id), self._rig, self._settings)
            if history.label == PERSON:
                self._doubt_person(history)
                self._people.append(Handler.of(history))
                yield history, posture_intervals(history)
                continue
            history = self._traced_back(history)
            handled = [one for person in self._people for one in handling_intervals(history, person)]
            if self._is_worth_keeping(history, chain, bool(handled)):
                yield history, handled

    def _assemble(self, chain: Chain, track_id: int) -> History:
        previous = None
        for piece, cost in chain:
            if previous and previous.raw_id != piece.raw_id:
                gap_s = (piece.first.stamp_ns - previous.last.stamp_ns) / NS_PER_S
                reason = f"raw track {piece.raw_id} continues raw track {previous.raw_id} after {gap_s:.1f} s"
                self.log.append(
                    Repair(piece.first.stamp_ns, track_id, "joined", reason, 0.3 + 0.7 * cost / MAX_LINK_COST)
                )
            elif not previous and piece.cut:
                reason = f"parted from raw track {piece.raw_id}, because {piece.cut}"
                self.log.append(Repair(piece.first.stamp_ns, track_id, "cut", reason, _DOUBT_OF_CUT))
            previous = piece
        parts = [self._draft.raw_history(p.raw_id, p.first.stamp_ns, p.last.stamp_ns) for p, _ in chain]
        history = History.joined(track_id, chain[0][0].label, parts)
        history = history.with_gaps_filled(self._stamps_ns, self._settings.repair.max_fill_s)
        for index in np.flatnonzero(np.diff(history.filled.astype(int)) > 0) + 1:
            self.log.append(
                Repair(int(history.stamps_ns[index]), track_id, "filled", "no sensor sees it for a moment", 0)
            )
        return history

    def _traced_back(self, item: History) -> History:
        """What is first seen in someone's hands was there before it could be told from them."""
        start_ns, max_fill_s = item.stamps_ns[0], self._settings.repair.max_fill_s
        for person in self._people:
            first, now = np.searchsorted(
                person.stamps_ns, [start_ns - round(max_fill_s * NS_PER_S), start_ns]
            )
            if first < now < len(person.stamps_ns) and person.holds(now, item.centers[0], item.sizes[0]):
                shifts = person.centers[first:now] - person.centers[now]
                reason = f"first seen in the hands of person {person.id}"
                self.log.append(Repair(int(person.stamps_ns[first]), item.id, "filled", reason, 0))
                return item.with_lead_in(person.stamps_ns[first:now], item.centers[0] + shifts * (1, 1, 0))
        return item

    def _is_worth_keeping(self, item: History, chain: Chain, is_handled: bool) -> bool:
        settings, start_ns = self._settings.repair, int(item.stamps_ns[0])
        life_s = sum(piece.last.stamp_ns - piece.first.stamp_ns for piece, _ in chain) / NS_PER_S
        if life_s < min(settings.min_life_s, np.ptp(self._stamps_ns) / NS_PER_S / 2):
            self.log.append(
                Repair(start_ns, item.id, "dropped", f"an object seen for only {life_s:.1f} s", 0)
            )
            return False
        if not is_handled and np.median(item.sizes.max(axis=1)) < settings.min_edge_m:
            self.log.append(
                Repair(start_ns, item.id, "dropped", "a tiny object that nobody handles", _DOUBT_OF_TINY)
            )
            return False
        self._doubt_class(item)
        return True

    def _doubt_class(self, history: History) -> None:
        if (doubt := 1 - abs(history.evidence.sum()) / SURE) > 0:
            self._doubt(
                history,
                0,
                f"little evidence that this is {'a person' if history.label == PERSON else 'an object'}",
                doubt,
            )

    def _doubt_person(self, person: History) -> None:
        self._doubt_class(person)
        for index, edge_ns, what in (
            (0, self._stamps_ns[0], "appears"),
            (-1, self._stamps_ns[-1], "vanishes"),
        ):
            if person.stamps_ns[index] != edge_ns and self._rig.has_in_view(person.centers[index]):
                self._doubt(person, index, f"a person {what} in plain view", _DOUBT_OF_LOSS)
        for other in self._people:
            if other.stamps_ns[-1] >= person.stamps_ns[0]:
                _, own, theirs = np.intersect1d(person.stamps_ns, other.stamps_ns, return_indices=True)
                is_near = (
                    np.linalg.norm((person.centers[own] - other.centers[theirs])[:, :2], axis=1) < _CONTACT_M
                )
                for index in own[np.diff(is_near.astype(int), prepend=0) > 0]:
                    self._doubt(
                        person, index, f"close to person {other.id}: they may have swapped", _DOUBT_OF_CONTACT
                    )

    def _doubt(self, history: History, index: int, reason: str, doubt: float) -> None:
        self.log.append(Repair(int(history.stamps_ns[index]), history.id, "kept", reason, float(doubt)))
