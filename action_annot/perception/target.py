"""What the tracker remembers of one thing."""

import numpy as np

from action_annot.model.arrays import NS_PER_S, Floats
from action_annot.model.tracks import Pose
from action_annot.perception.motion import Motion
from action_annot.perception.shape import Shape

CENTRE_SIGMA_M = 0.15
"""A centre also moves when a part comes into view or leaves it."""

_OUTLINE_POINTS = 120
_OUTLINE_RADIUS_M = 0.03
_MAX_EVIDENCE = 8.0
_ESTABLISHED_S = 0.4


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
    def __init__(self, track_id: int, stamp_ns: int, piece: Piece) -> None:
        self.id = track_id
        self.piece = piece
        self.motion = Motion(piece.place)
        self.evidence = 0.0
        self.born_ns = self.seen_ns = stamp_ns
        self._joints: Floats | None = None

    @property
    def is_person(self) -> bool:
        return self.evidence > 0

    @property
    def is_established(self) -> bool:
        return self.is_person or self.seen_ns - self.born_ns >= _ESTABLISHED_S * NS_PER_S

    def take_pose(self, pose: Pose, stamp_ns: int) -> None:
        self.evidence = min(max(self.evidence + pose.evidence, -_MAX_EVIDENCE), _MAX_EVIDENCE)
        self._joints = None
        if pose.skeleton:
            then = self.piece.place - self.motion.velocity * (self.seen_ns - stamp_ns) / NS_PER_S
            self._joints = pose.skeleton.joints - then

    def take_piece(self, piece: Piece, stamp_ns: int) -> None:
        self.piece, self.seen_ns = piece, stamp_ns
        self.motion.update(piece.place)

    def likely_place(self, piece: Piece) -> Floats:
        """Between its prediction and a piece that may be only a part of it."""
        trust = self.motion.sigma_m**2 / (self.motion.sigma_m**2 + CENTRE_SIGMA_M**2)
        return self.motion.place + trust * (piece.place - self.motion.place)

    def outline(self, place: Floats) -> Floats:
        """Points (n, 3) on its last seen surface, moved to a place."""
        return self.piece.outline + (place - self.piece.place)

    def shape(self, place: Floats) -> Shape:
        """A person's body, or else the outline."""
        if self.is_person and self._joints is not None and np.isfinite(self._joints).any():
            return Shape.of_body(self._joints + place)
        return Shape.of_points(self.outline(place), _OUTLINE_RADIUS_M)
