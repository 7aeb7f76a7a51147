"""Settings for finding motions without labels, and for spotting taught ones."""

from pydantic import Field

from action_annot.model.section import Section


class MotionSettings(Section):
    cut_penalty: float = Field(
        default=0.35, gt=0, le=10, description="The evidence that a cut needs. More gives fewer cuts."
    )
    short_motion_s: float = Field(
        default=4.0, ge=0.2, le=60, description="A motion shorter than this must stand out much more."
    )
    repeat_similarity: float = Field(
        default=0.86, gt=0, le=1, description="Motions at least so alike get one name. At 1, none do."
    )
    spotting_tolerance: float = Field(
        default=1.0, gt=0, le=3, description="Scales how far a spotted motion may be from its example."
    )
