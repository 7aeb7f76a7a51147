"""What the package asks of a pose network. Positions are crop coordinates, from -1 to 1."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from action_annot.model.arrays import Floats, Image
from action_annot.perception.crop import Crop

CropOf = tuple[Image, Crop]
"""A BGR image, and the part of it to look at."""


@dataclass(frozen=True, eq=False)
class Detection:
    """A person, with `score` from 0 to 1. `framing` (2, 2) is the middle and top of their best crop."""

    score: float
    framing: Floats

    @property
    def chest(self) -> Floats:
        return (0.7, 0.3) @ self.framing


@dataclass(frozen=True, eq=False)
class Landmarks(Detection):
    """The skeleton's joints: `places` (15, 2), and `visibility` (15,) from 0 to 1.

    `shape` (15, 3) is a guess at the body in metres, about the pelvis, along the crop's optical axes.
    """

    places: Floats
    visibility: Floats
    shape: Floats


class PoseNetwork(Protocol):
    def estimate(self, crops: Sequence[CropOf]) -> list[Landmarks]:
        """For each crop, the pose of the person in its middle."""

    def detect(self, crops: Sequence[CropOf]) -> list[list[Detection]]:
        """For each crop, the people anywhere in it, best first."""
