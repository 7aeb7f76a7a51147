"""Everything that two people do together, over any stretch of time."""

import numpy as np

from action_annot.actions.pairs.contacts import contacts
from action_annot.actions.pairs.interleaving import Interleaving
from action_annot.actions.pairs.travel import MAX_LOAD_M, joint_carries, passages
from action_annot.actions.trail import Trail
from action_annot.model.pair_event import PairEvent
from action_annot.model.settings import PairSettings
from action_annot.model.skeleton import Joint


def events_between(one: Trail, other: Trail, settings: PairSettings) -> list[PairEvent]:
    """Over the time that both trails cover. An action that is not over by then has its expected end."""
    shift = one.index(other.start_ns)
    one, other = one.part(shift, shift + len(other)), other.part(-shift, len(one) - shift)
    apart_m = np.linalg.norm(one.points[:, Joint.PELVIS] - other.points[:, Joint.PELVIS], axis=1)
    if np.count_nonzero(apart_m < max(MAX_LOAD_M, settings.near_m)) < 2:
        return []
    pair = Interleaving(one, other)
    carries = list(joint_carries(pair))
    others = [*contacts(pair, settings.max_hand_gap_m), *passages(pair, settings.near_m)]
    return carries + [event for event in others if not any(_during(event, carry) for carry in carries)]


def _during(event: PairEvent, carry: PairEvent) -> bool:
    assert event.end_ns is not None
    return 0 < carry.phase_at((event.start_ns + event.end_ns) // 2) < 1
