"""The action recogniser's settings."""

from pydantic import Field

from action_annot.model.section import Section


class RecognitionSettings(Section):
    min_confidence: float = Field(
        default=0.5, ge=0, le=1, description="An action less likely than this is `unknown`."
    )
    min_duration_s: float = Field(
        default=0.4, ge=0, le=10, description="Offline, shorter intervals and shorter gaps are dropped."
    )
    smoothing_s: float = Field(
        default=0.2, gt=0, le=5, description="Live, the time that evidence is averaged over. More is slower."
    )
    rate_hz: float = Field(default=8.0, ge=0.5, le=60, description="Live, how often the network runs.")
