"""Held items as evidence. A skeleton alone hardly tells walking from walking with a suitcase."""

from action_annot.model.arrays import Floats
from action_annot.model.labels import UNKNOWN

_TRUST = 0.9
_WITH_ITEM = "carry", "push", "pull"
_LOOKALIKES = *_WITH_ITEM, "walk", UNKNOWN


def weigh_in(probabilities: Floats, labels: tuple[str, ...], handling: str) -> None:
    """Moves probabilities (..., labels) towards what perception saw done with an item, in place."""
    if handling in _WITH_ITEM and handling in labels:
        lookalikes = [labels.index(name) for name in _LOOKALIKES if name in labels]
        moved = _TRUST * probabilities[..., lookalikes]
        probabilities[..., lookalikes] -= moved
        probabilities[..., labels.index(handling)] += moved.sum(axis=-1)
