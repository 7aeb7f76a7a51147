"""Repair over the whole recording: tracks are cut, reassembled, weeded and filled, with a log."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import count

import numpy as np

from action_annot.annotation.finishing import finish, posture_intervals
from action_annot.annotation.handling import Handler, handling_intervals, unseen_stretches
from action_annot.annotation.history import History
from action_annot.annotation.linking import MAX_LINK_COST, Chain, link
from action_annot.annotation.meetings import meetings
from action_annot.annotation.pieces import Piece, cut_into_pieces
from action_annot.annotation.suspicion import doubts_about
from action_annot.annotation.writer import Draft
from action_annot.model.arrays import NS_PER_S
from action_annot.model.frames import Rig
from action_annot.model.interval import Interval, Repair
from action_annot.model.settings import Settings
from action_annot.model.snapshot import OBJECT, PERSON

_DOUBT_OF_CUT, _DOUBT_OF_JOIN, _DOUBT_OF_CONTACT, _DOUBT_OF_TINY = 0.6, 0.3, 0.3, 0.1


class Repairer:
    """After `tracks`, `log` holds what was done and what stays doubtful, and `kept_raw_ids` what is used."""

    def __init__(self, draft: Draft, rig: Rig, settings: Settings) -> None:
        self._draft, self._rig, self._settings = draft, rig, settings
        self._stamps_ns = np.array(draft.stamps_ns())
        self._people: list[Handler] = []
        self.log: list[Repair] = []
        self.kept_raw_ids: set[int] = set()

    def tracks(self) -> Iterator[tuple[History, list[Interval]]]:
        """One at a time. People come first, since whether an object is kept depends on them."""
        raw_ids = self._draft.raw_ids()
        chains = link(self._pieces(raw_ids), self._settings)
        lives_ns = np.full((len(chains), 2), -1)
        unused, new_ids = set(raw_ids), count(max(raw_ids, default=0) + 1)
        for chain in sorted(chains, key=lambda chain: chain[0][0].label != PERSON):
            track_id = chain[0][0].raw_id if chain[0][0].raw_id in unused else next(new_ids)
            unused.discard(track_id)
            raw = self._assemble(chain, track_id)
            history = finish(raw, self._rig, self._settings)
            if history.label == PERSON:
                self.log += doubts_about(history, self._rig, self._stamps_ns)
                self._people.append(Handler.of(history, raw))
                lives_ns[len(self._people) - 1] = history.stamps_ns[[0, -1]]
                self.kept_raw_ids.update(piece.raw_id for piece, _ in chain)
                yield history, posture_intervals(history)
                continue
            meet = (lives_ns[:, 0] <= history.stamps_ns[-1]) & (lives_ns[:, 1] >= history.stamps_ns[0])
            people = [self._people[index] for index in np.flatnonzero(meet)]
            history = self._traced(history, people)
            handled = [one for person in people for one in handling_intervals(history, person)]
            if self._is_worth_keeping(history, chain, bool(handled)):
                self.kept_raw_ids.update(piece.raw_id for piece, _ in chain)
                yield history, handled
        for one, other, stamp_ns in meetings(self._people):
            reason = f"close to person {one.id}: they may have swapped"
            self.log.append(Repair(stamp_ns, other.id, "kept", reason, _DOUBT_OF_CONTACT))

    def _pieces(self, raw_ids: list[int]) -> list[Piece]:
        met_ns = defaultdict(list)
        for one, other, stamp_ns in meetings(self._draft.raw_paths_of_people()):
            met_ns[one.id].append(stamp_ns)
            met_ns[other.id].append(stamp_ns)
        return [piece for i in raw_ids for piece in cut_into_pieces(self._draft.history("raw", i), met_ns[i])]

    def _assemble(self, chain: Chain, track_id: int) -> History:
        previous = None
        for piece, cost in chain:
            if previous and previous.raw_id != piece.raw_id:
                gap_s = (piece.first.stamp_ns - previous.last.stamp_ns) / NS_PER_S
                reason = f"raw track {piece.raw_id} continues raw track {previous.raw_id} after {gap_s:.1f} s"
                doubt = _DOUBT_OF_JOIN + (1 - _DOUBT_OF_JOIN) * cost / MAX_LINK_COST
                self.log.append(Repair(piece.first.stamp_ns, track_id, "joined", reason, doubt))
            elif not previous and piece.cut:
                reason = f"parted from raw track {piece.raw_id}, because {piece.cut}"
                self.log.append(Repair(piece.first.stamp_ns, track_id, "cut", reason, _DOUBT_OF_CUT))
            previous = piece
        parts = [self._draft.history("raw", p.raw_id, p.first.stamp_ns, p.last.stamp_ns) for p, _ in chain]
        label, named = chain[0][0].label, [part for part in parts if part.label not in (PERSON, OBJECT)]
        if label == OBJECT and named:
            label = max(named, key=lambda part: len(part.stamps_ns)).label
        history = History.joined(track_id, label, parts)
        history = history.with_gaps_filled(self._stamps_ns, self._settings.repair.max_fill_s)
        for index in np.flatnonzero(np.diff(history.filled.astype(int)) > 0) + 1:
            self.log.append(
                Repair(int(history.stamps_ns[index]), track_id, "filled", "no sensor sees it for a moment", 0)
            )
        return history

    def _traced(self, item: History, people: list[Handler]) -> History:
        stretches = list(unseen_stretches(item, people, self._stamps_ns, self._settings.repair.max_fill_s))
        if not stretches:
            return item
        self.log += [
            Repair(int(stamps_ns[0]), item.id, "filled", reason, 0) for stamps_ns, _, reason in stretches
        ]
        stamps_ns, centers, _ = zip(*stretches, strict=True)
        return item.with_unseen(np.concatenate(stamps_ns), np.concatenate(centers))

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
        self.log += doubts_about(item, self._rig, self._stamps_ns)
        return True
