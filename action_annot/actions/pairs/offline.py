"""The joint actions of a whole clip."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from action_annot.actions.pairs.events import events_between
from action_annot.actions.trail import hold, trails_of
from action_annot.model.arrays import NS_PER_S
from action_annot.model.clip import Clip
from action_annot.model.errors import ClipError
from action_annot.model.labels import PAIR, PAIRS, ROLE, UNKNOWN, Recognition, Stretch
from action_annot.model.pair_event import PairEvent
from action_annot.model.settings import PairSettings
from action_annot.model.skeleton import Joint

# People approach and depart around whatever else they do together.
_WALK_WEIGHT = 0.1


def pair_events(clip: Clip, settings: PairSettings, handling: Sequence[Stretch] = ()) -> list[PairEvent]:
    """In order of start. Ids index the clip's people, and stamps count from its first frame.

    `handling` says who carries what: `other` is any number, from 0, that tells the items apart.
    """
    trails = [hold(trail, handling) for trail in trails_of(clip)]
    events = (event for pair in combinations(trails, 2) for event in events_between(*pair, settings))
    return sorted(events, key=lambda event: event.start_ns)


def pair_stretches(clip: Clip, events: Sequence[PairEvent]) -> list[Stretch]:
    """Of the kind `pair`, and in a hand-over of the kind `role` too."""
    stretches = []
    for event in events:
        assert event.end_ns is not None
        span_s = max(event.start_ns / NS_PER_S, 0), min(event.end_ns / NS_PER_S, clip.duration_s)
        for person, other in event.actors.items():
            stretches.append(Stretch(person, PAIR, event.label, *span_s, event.confidence, other))
            if role := event.roles.get(person):
                stretches.append(Stretch(person, ROLE, role, *span_s, event.confidence, other))
    return stretches


def recognise_pair(clip: Clip, settings: PairSettings, choices: Sequence[str] | None = None) -> Recognition:
    """The joint action that fills most of a clip. `choices` forces one of the pair labels among them."""
    pelvises = clip.skeletons[:, :, Joint.PELVIS]
    if not len(together := pelvises[np.isfinite(pelvises[..., 0]).sum(axis=1) > 1]):
        raise ClipError(f"{clip.source} never shows the hips of two people at once, which pair labels need.")
    allowed = [label for label in PAIRS if choices is None or label in choices]
    stretches = pair_stretches(clip, [e for e in pair_events(clip, settings) if e.label in allowed])
    weights = defaultdict[str, float](float)
    for one in stretches:
        if one.kind == PAIR:
            is_walk = one.name in ("approach", "depart")
            weights[one.name] += (one.end_s - one.start_s) * (_WALK_WEIGHT if is_walk else 1)
    if weights:
        name = max(weights, key=lambda label: weights[label])
        return Recognition(name, max(s.confidence for s in stretches if s.name == name), tuple(stretches))
    if choices is None or not allowed:
        return Recognition(UNKNOWN, 0.0)
    # Two people are twice their standard deviation apart. If that hardly changes, the guess is a contact.
    first_m, last_m = np.linalg.norm(np.nanstd(together[[0, -1]], axis=1), axis=1) * 2
    walks = {"approach": first_m - last_m, "depart": last_m - first_m, "hand_over": 0.2, "shake_hands": 0.1}
    return Recognition(max(allowed, key=lambda label: walks.get(label, 0)), 0.0)
