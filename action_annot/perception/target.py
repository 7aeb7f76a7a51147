"""What the tracker remembers of one thing."""

import numpy as np

from action_annot.model.arrays import NS_PER_S, Floats
from action_annot.model.tracks import Pose
from action_annot.perception.motion import Motion
from action_annot.perception.shape import Outline, Shape

CENTRE_SIGMA_M = 0.15
"""A centre also moves when a part comes into view or leaves it."""

_OUTLINE_POINTS = 250
_FRESH_POSE_S, _SHARP_M = 0.1, 0.1
_MAX_EVIDENCE = 8.0
_ESTABLISHED_S = 0.4
_TOUCHING_M = 0.15


class Piece:
    """Voxels that belong together: `centres` (n, 3) and `areas` (n,)."""

    def __init__(self, centres: Floats, areas: Floats) -> None:
        self.centres = centres
        self.area_m2 = float(areas.sum())
        self.place: Floats = areas @ centres / self.area_m2
        self.top_m = float(centres[:, 2].max())

    @property
    def outline(self) -> Floats:
        return self.centres[:: 1 + len(self.centres) // _OUTLINE_POINTS]


class Target:
    """`burdened_ns` is since when something has lain beside its body. `companions` are the older targets that
    it has touched all its life."""

    def __init__(self, track_id: int, stamp_ns: int, piece: Piece, is_parted: bool) -> None:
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

    @property
    def is_person(self) -> bool:
        return self.evidence > 0

    @property
    def is_established(self) -> bool:
        return self.is_person or self._is_parted or self.seen_ns - self.born_ns >= _ESTABLISHED_S * NS_PER_S

    def take_pose(self, pose: Pose, stamp_ns: int) -> None:
        self.evidence = min(max(self.evidence + pose.evidence, -_MAX_EVIDENCE), _MAX_EVIDENCE)
        self._joints, self._posed_ns = None, stamp_ns
        if pose.skeleton:
            then = self.piece.place - self.motion.velocity * (self.seen_ns - stamp_ns) / NS_PER_S
            self._joints = pose.skeleton.joints - then

    def take_piece(self, piece: Piece, stamp_ns: int) -> None:
        self.piece, self.seen_ns = piece, stamp_ns
        self.motion.update(piece.place)

    def touches(self, other: "Target") -> bool:
        return bool(Outline(other.piece.outline).gaps(self.piece.outline)[0].min() < _TOUCHING_M)

    def likely_place(self, piece: Piece) -> Floats:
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
