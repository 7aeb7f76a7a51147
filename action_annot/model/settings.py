"""Every setting, declared once with its bounds and meaning."""

from pydantic import Field

from action_annot.model.section import Section


class SyncSettings(Section):
    max_skew_s: float = Field(
        default=0.15, gt=0, le=2, description="Images further apart never share a frame set."
    )
    max_wait_s: float = Field(
        default=1.0,
        gt=0,
        le=10,
        description="In a bag, images logged later than the rest by more are on a wrong clock.",
    )
    deadline_s: float = Field(default=0.05, gt=0, le=2, description="Live, how long it waits for one.")
    missed_periods: float = Field(
        default=5.0, ge=2, le=100, description="After so many, a sensor is silent and a result invalid."
    )


class BackgroundSettings(Section):
    samples: int = Field(default=24, ge=3, le=200, description="Frames that the background is learned from.")
    learn_s: float = Field(
        default=3.0, ge=0.1, le=600, description="Live, the time over which they are taken."
    )
    min_margin_m: float = Field(
        default=0.05,
        gt=0,
        le=1,
        description="Foreground is at least this much nearer; more where depth is noisy.",
    )
    max_range_m: float = Field(default=8.0, ge=0.5, le=30, description="Depth beyond this is ignored.")
    find_still_people: bool = Field(
        default=True, description="Keep people who never move out of the background. Turn off for mannequins."
    )


class TrackingSettings(Section):
    voxel_m: float = Field(
        default=0.06, ge=0.02, le=0.3, description="Points in touching voxels form one cluster."
    )
    min_area_m2: float = Field(default=0.04, gt=0, le=2, description="The least surface that starts a track.")
    max_speed_m_s: float = Field(
        default=3.0, gt=0, le=20, description="Nothing is followed at a higher speed."
    )
    max_gap_s: float = Field(default=1.0, ge=0, le=30, description="How long an unseen track keeps its id.")
    max_hidden_s: float = Field(
        default=3.0,
        ge=0,
        le=30,
        description="The same for a person who is hidden, and has not left the view.",
    )
    settle_s: float = Field(
        default=120.0, ge=1, le=1e6, description="An object left alone this long is no longer listed."
    )


class ItemSettings(Section):
    key_frames: int = Field(
        default=4, ge=1, le=20, description="How often each object is looked at, to name it."
    )
    min_likeness: float = Field(
        default=0.6, gt=0, le=1, description="The least cosine between it and an example of an item."
    )


class RepairSettings(Section):
    max_link_s: float = Field(
        default=6.0, ge=0, le=120, description="Pieces of track are joined across gaps up to this long."
    )
    max_fill_s: float = Field(default=1.0, ge=0, le=10, description="Gaps up to this long are interpolated.")
    min_life_s: float = Field(default=1.0, ge=0, le=60, description="An object seen for less is dropped.")
    min_edge_m: float = Field(
        default=0.3, ge=0, le=2, description="So is one with no edge this long, unless someone handles it."
    )


class SkeletonSettings(Section):
    looks_per_s: float = Field(
        default=8.0,
        gt=0,
        le=500,
        description="Pose network runs a second for each person. Depth fills in between.",
    )
    max_views: int = Field(
        default=2, ge=1, le=8, description="The most runs for one person in one frame set."
    )
    object_check_s: float = Field(
        default=1.0, gt=0, le=60, description="How often an object is checked for a pose."
    )


class PostureSettings(Section):
    min_duration_s: float = Field(
        default=0.4, ge=0, le=10, description="Shorter postures join their neighbours."
    )
    walking_speed_m_s: float = Field(
        default=0.3, gt=0, le=3, description="An upright person walks above this speed."
    )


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


class PredictionSettings(Section):
    rate_hz: float = Field(
        default=10.0,
        gt=0,
        le=60,
        description="Forecasts a second for each person. Between them, the last holds.",
    )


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


class SeparationSettings(Section):
    speed_m_s: float = Field(
        default=1.6, ge=1.6, le=10, description="How fast anything may approach while it is not seen."
    )
    error_m: float = Field(default=0.1, ge=0.05, le=2, description="The error of a measured place.")
    unseen_m: float = Field(
        default=0.15, ge=0, le=3, description="How far a thing may extend unseen, with two good views of it."
    )
    reach_m: float = Field(default=0.85, ge=0, le=3, description="The same with fewer: an arm's length.")
    min_area_m2: float = Field(
        default=0.012, gt=0, le=0.2, description="A smaller speck of foreground is noise."
    )


ACTION_SECTIONS = "postures", "recognition", "prediction", "motions", "tools", "pairs"
"""Those that the action stage uses."""


class Settings(Section):
    sync: SyncSettings = SyncSettings()
    background: BackgroundSettings = BackgroundSettings()
    tracking: TrackingSettings = TrackingSettings()
    skeletons: SkeletonSettings = SkeletonSettings()
    items: ItemSettings = ItemSettings()
    postures: PostureSettings = PostureSettings()
    recognition: RecognitionSettings = RecognitionSettings()
    prediction: PredictionSettings = PredictionSettings()
    motions: MotionSettings = MotionSettings()
    tools: ToolSettings = ToolSettings()
    pairs: PairSettings = PairSettings()
    repair: RepairSettings = RepairSettings()
    separation: SeparationSettings = SeparationSettings()
