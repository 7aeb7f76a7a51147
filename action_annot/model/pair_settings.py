"""The settings of the pair stage."""

from pydantic import Field

from action_annot.model.section import Section


class PairSettings(Section):
    near_m: float = Field(
        default=2.0, ge=0.5, le=10, description="An approach ends, and a departure starts, within this."
    )
    max_hand_gap_m: float = Field(
        default=0.5,
        ge=0.1,
        le=1.5,
        description="Hands further apart are not in contact, unless an item is seen to change hands.",
    )
