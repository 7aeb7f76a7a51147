"""What two people do together, and the contact that one person's reach leads to."""

from dataclasses import dataclass
from math import nan

import numpy as np

from action_annot.model.arrays import Floats

NODAL_PHASES = 0.0, 0.4, 0.6, 1.0
"""The phase of a joint action at its start, its contact, its release and its end."""


@dataclass(frozen=True, eq=False)
class PairEvent:
    """`first_id` gives, reaches first, walks in front, approaches or departs; `second_id` is the partner.

    `contact_ns` and `release_ns` are the nodal points, and `place` (3,) is where contact is made. Approach
    and depart have none. Live, a stamp after the frame set's own is expected, and one that nothing foretells
    is None.
    """

    label: str
    first_id: int
    second_id: int
    confidence: float
    start_ns: int
    end_ns: int | None
    contact_ns: int | None = None
    release_ns: int | None = None
    place: Floats | None = None

    @property
    def roles(self) -> dict[int, str]:
        return {self.first_id: "giver", self.second_id: "receiver"} if self.label == "hand_over" else {}

    @property
    def actors(self) -> dict[int, int]:
        """Those whom the label is said of, each with their partner."""
        mutual = {} if self.contact_ns is None else {self.second_id: self.first_id}
        return {self.first_id: self.second_id, **mutual}

    def phase_at(self, stamp_ns: int) -> float:
        """From 0 to 1: where the prototype is, once its nodal points are laid on these. NaN with no end."""
        if self.end_ns is None:
            return nan
        stamps_ns = self.start_ns, self.contact_ns, self.release_ns, self.end_ns
        knots = [(at - stamp_ns, p) for at, p in zip(stamps_ns, NODAL_PHASES, strict=True) if at is not None]
        return float(np.interp(0, *np.transpose(knots)))


@dataclass(frozen=True, eq=False)
class ContactForecast:
    """Where (3,) and when a person's hand would meet a partner's. `confidence` is that they are reaching out.

    `partner_path` (n, 3) is the partner's hand, at even times from the frame set's stamp to `contact_ns`.
    """

    person_id: int
    confidence: float
    contact_ns: int
    place: Floats
    partner_path: Floats
