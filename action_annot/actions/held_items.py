"""Held items as evidence. A skeleton alone hardly tells walking from walking with a suitcase."""

from action_annot.model.arrays import Floats
from action_annot.model.labels import UNKNOWN

HANDLING = "handling"
_TRUST = 0.9
_MISTAKEN_FOR = {"carry": ("walk", "push", "pull", UNKNOWN), "push": ("walk", "carry", UNKNOWN)}


def weigh_in(probabilities: Floats, labels: tuple[str, ...], handling: str) -> None:
    """Moves probabilities (..., labels) towards what perception saw done with an item, in place."""
    if handling not in labels:
        return
    # Perception says "push" of whatever is moved along the floor, in either direction.
    for mistaken in set(_MISTAKEN_FOR.get(handling, ())).intersection(labels):
        moved = _TRUST * probabilities[..., labels.index(mistaken)]
        probabilities[..., labels.index(mistaken)] -= moved
        probabilities[..., labels.index(handling)] += moved
