"""The settings of the hand and tool stages."""

from pydantic import Field

from action_annot.model.section import Section


class ToolSettings(Section):
    hand_range_m: float = Field(
        default=2.5, ge=0, le=8, description="Hands this near a sensor are tracked in depth. 0 turns it off."
    )
    plane_range_m: float = Field(
        default=0.35, gt=0, le=2, description="A hand this near a work plane works on it."
    )
    min_confidence: float = Field(
        default=0.6, gt=0, le=1, description="A task that is less sure gets no label."
    )
