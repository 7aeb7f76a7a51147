"""What the tracker remembers of one thing."""

from collections import deque
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from action_annot.model.arrays import NS_PER_S, Floats
from action_annot.model.tracks import Pose, is_person
from action_annot.perception.clothes import SWERVE_M, Wardrobe
from action_annot.perception.motion import Motion
from action_annot.perception.shape import Outline, Shape

CENTRE_SIGMA_M = 0.15
"""A centre also moves when a part comes into view or leaves it."""

_OUTLINE_POINTS = 250
_FRESH_POSE_S, _SHARP_M = 0.1, 0.1
_MAX_EVIDENCE = 8.0
_ESTABLISHED_S = 0.4
_TOUCHING_M = 0.15
# Of a body seen with little noise, a tenth of the voxels lie this far inside its capsules.
_USUAL_INSIDE_M, _SCATTER_FRAMES = 0.028, 30
_SLACK_PER_SCATTER, _MAX_SLACK_M = 5, 0.08
_AT_REST_M, _ALONE_M = 0.15, 1.0


class Lump:
    """Voxels that belong together: `centres` (n, 3) and `areas` (n,), in a box from `low` to `high` (3,)."""

    def __init__(self, centres: Floats, areas: Floats) -> None:
        self.centres = centres
        self.area_m2 = float(areas.sum())
        self.place: Floats = areas @ centres / self.area_m2
        axes = np.ascontiguousarray(centres.T)  # NumPy reduces long rows much faster than long columns.
        self.low, self.high = axes.min(axis=1), axes.max(axis=1)
        self.top_m = float(self.high[2])

    @property
    def outline(self) -> Floats:
        return self.centres[:: 1 + len(self.centres) // _OUTLINE_POINTS]


class Target:
    """`burdened_ns` is since when something has lain beside its body. `companions` are the older targets that
    it has touched all its life. `slack_m` is how much further than usual noise strews its voxels."""

    def __init__(self, track_id: int, stamp_ns: int, piece: Lump, is_parted: bool) -> None:
        self.id = track_id
        self._is_parted = is_parted
        self.piece = piece
        self.motion = Motion(piece.place)
        self.evidence = 0.0
        self.born_ns = self.seen_ns = stamp_ns
        self._joints: Floats | None = None
        self._posed_ns = 0
        self.burdened_ns: int | None = None
        self.companions: set[int] | None = None
        self.wardrobe = Wardrobe()
        self._inside_m: deque[float] = deque(maxlen=_SCATTER_FRAMES)
        self.slack_m = 0.0
        self.swerved_ns: int | None = None
        self.name: str | None = None
        self._was_person = False
        self._rest_place, self._disturbed_ns = piece.place, stamp_ns

    @property
    def is_person(self) -> bool:
        return is_person(self.evidence)

    @property
    def is_established(self) -> bool:
        return self.is_person or self._is_parted or self.seen_ns - self.born_ns >= _ESTABLISHED_S * NS_PER_S

    def take_pose(self, pose: Pose, stamp_ns: int) -> None:
        self.evidence = min(max(self.evidence + pose.evidence, -_MAX_EVIDENCE), _MAX_EVIDENCE)
        self._joints, self._posed_ns = None, stamp_ns
        self._was_person |= self.is_person
        self.name = pose.name
        if pose.clothes is not None and np.isfinite(pose.clothes).any():
            self.wardrobe.add(pose.clothes, stamp_ns)
        if pose.skeleton:
            then = self.piece.place - self.motion.velocity * (self.seen_ns - stamp_ns) / NS_PER_S
            self._joints = pose.skeleton.joints - then

    def take_piece(self, piece: Lump, stamp_ns: int) -> None:
        if np.linalg.norm((piece.place - self.motion.place)[:2]) > SWERVE_M:
            self.swerved_ns = stamp_ns
        if np.linalg.norm(piece.place - self._rest_place) > _AT_REST_M:
            self._rest_place, self._disturbed_ns = piece.place, stamp_ns
        self.piece, self.seen_ns = piece, stamp_ns
        self.motion.update(piece.place)

    def take_gaps(self, gaps_m: Floats) -> None:
        """Of its voxels from its body. The inner ones tell the noise, since what it holds lies outside."""
        tenth = len(gaps_m) // 10
        self._inside_m.append(-float(np.partition(gaps_m, tenth)[tenth]))
        excess_m = fmean(self._inside_m) - _USUAL_INSIDE_M
        self.slack_m = min(max(_SLACK_PER_SCATTER * excess_m, 0), _MAX_SLACK_M)

    def settles(self, after_s: float, people: Sequence["Target"]) -> bool:
        """Whether it is surely an object, and has been left alone this long."""
        if any(np.linalg.norm((one.piece.place - self.piece.place)[:2]) < _ALONE_M for one in people):
            self._disturbed_ns = self.seen_ns
        is_sure = self.evidence <= -_MAX_EVIDENCE and not self._was_person
        return is_sure and self.seen_ns - self._disturbed_ns >= after_s * NS_PER_S

    def trade_ids(self, other: "Target") -> None:
        """An id goes with its clothes."""
        self.id, other.id, self.wardrobe, other.wardrobe = other.id, self.id, other.wardrobe, self.wardrobe
        self.wardrobe.forget_lately()
        other.wardrobe.forget_lately()

    def touches(self, other: "Target") -> bool:
        return bool(Outline(other.piece.outline).gaps(self.piece.outline)[0].min() < _TOUCHING_M)

    def likely_place(self, piece: Lump) -> Floats:
        """Between its prediction and a piece that may be only a part of it."""
        trust = self.motion.sigma_m**2 / (self.motion.sigma_m**2 + CENTRE_SIGMA_M**2)
        return self.motion.place + trust * (piece.place - self.motion.place)

    def outline(self, place: Floats) -> Outline:
        """Its last seen surface, moved to a place."""
        return Outline(self.piece.outline + (place - self.piece.place))

    def shape(self, place: Floats) -> Shape | Outline:
        """A person's body if that is known, or else the outline."""
        if self.is_person and self._joints is not None and np.isfinite(self._joints).any():
            return Shape.of_body(self._joints + place)
        return self.outline(place)

    @property
    def has_whole_body(self) -> bool:
        """Whether what lies off its shape is surely something else."""
        is_fresh = (
            self.seen_ns - self._posed_ns <= _FRESH_POSE_S * NS_PER_S and self.motion.sigma_m < _SHARP_M
        )
        return (
            self.is_person and is_fresh and self._joints is not None and bool(np.isfinite(self._joints).all())
        )
