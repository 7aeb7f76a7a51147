"""Running the pose network on what one sensor sees of one thing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from action_annot.model.arrays import Floats, Image
from action_annot.model.camera import Camera
from action_annot.perception.clothes import clothes_of
from action_annot.perception.crop import Crop
from action_annot.perception.pose_network import Detection, PoseNetwork
from action_annot.perception.sighting import Sighting, lift

_MIN_DETECTION_SCORE = 0.5
_ON_POINTS_M = 0.06
_REACH_M = 0.6, 1.8


@dataclass(frozen=True, eq=False)
class Look:
    """`points` (n, 3) are the thing's own in this view. With `searches`, the crop is a rough guess.

    The image is in colour, or else a silhouette.
    """

    camera: Camera
    image: Image
    in_colour: bool
    crop: Crop
    points: Floats
    searches: bool

    def reframed(self, detection: Detection) -> "Look":
        return replace(
            self, crop=Crop.towards(self.camera.intrinsics, *self.crop.to_pixels(detection.framing))
        )


@dataclass(frozen=True, eq=False)
class Outcome:
    """`detected` is None where the detector did not run. `sighting` is whatever pose was seen."""

    in_colour: bool
    detected: bool | None
    sighting: Sighting | None
    clothes: Floats | None

    @property
    def person(self) -> Sighting | None:
        """The sighting, if it is of the thing looked at."""
        return self.sighting if self.sighting and self.sighting.is_plausible else None


def take_looks(network: PoseNetwork, looks: Sequence[Look]) -> list[Outcome]:
    """Where a look searches, the person detector frames it first."""
    looks, detected = list(looks), dict[int, bool]()
    searching = [index for index, look in enumerate(looks) if look.searches]
    found = network.detect([(looks[index].image, looks[index].crop) for index in searching])
    for index, detections in zip(searching, found, strict=True):
        candidates = (detection for detection in detections if _is_own(detection, looks[index]))
        own = min(candidates, key=lambda detection: np.hypot(*detection.framing[0]), default=None)
        detected[index] = own is not None
        if own:
            looks[index] = looks[index].reframed(own)
    poses = network.estimate([(look.image, look.crop) for look in looks])
    outcomes = []
    for index, (look, landmarks) in enumerate(zip(looks, poses, strict=True)):
        sighting = lift(landmarks, look.crop, look.camera, look.points)
        clothes = clothes_of(sighting, look.camera, look.image) if sighting and look.in_colour else None
        outcomes.append(Outcome(look.in_colour, detected.get(index), sighting, clothes))
    return outcomes


def _is_own(detection: Detection, look: Look) -> bool:
    """Whether a detection has its chest on these points, and a human size at their range."""
    hips, top = detection.framing
    rays = look.camera.rays(look.crop.to_pixels(np.array([hips, detection.chest, top])))
    rays /= np.linalg.norm(rays, axis=1, keepdims=True)
    offsets = look.points - look.camera.position
    ranges = np.linalg.norm(offsets, axis=1)
    misses_m = np.linalg.norm(offsets - ranges[:, None] * rays[1], axis=1)
    reach_m = ranges[misses_m.argmin()] * np.linalg.norm(rays[2] - rays[0])
    is_on_points = misses_m.min() < _ON_POINTS_M
    return bool(
        detection.score >= _MIN_DETECTION_SCORE and is_on_points and _REACH_M[0] <= reach_m <= _REACH_M[1]
    )
