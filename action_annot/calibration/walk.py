"""The people whom one sensor saw, over time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from action_annot.model.arrays import Floats, Ints
from action_annot.model.camera import Sensor
from action_annot.model.frames import Foreground
from action_annot.model.skeleton import HIPS, KNEES, SHOULDERS, Joint
from action_annot.model.transforms import apply
from action_annot.perception.framing import around_points
from action_annot.perception.looks import Look, take_looks
from action_annot.perception.pose_network import PoseNetwork
from action_annot.perception.silhouette import draw_silhouette
from action_annot.perception.voxels import voxelise

# Each point is the middle of two joints, so it stays the same when the network swaps left and right.
_MIDLINE = np.array([[Joint.HEAD] * 2, SHOULDERS, HIPS, KNEES])
NECK, PELVIS = 1, 2
# Landmarks lie a little towards the sensor, which would draw sensors together. Measured in simulation.
_SHORTFALL_M, _SILHOUETTE_SHORTFALL_M = np.array([[16, 9, 40, 32], [21, 17, 50, 37]]) / 1000
_VISIBLE = 0.3
_VOXEL_M = 0.08
_MIN_BODY_M2 = 0.15
_MAX_BODIES = 3
_MAX_LOOK_POINTS = 3000
_MAX_SPEED_M_S, _MAX_STEP_S = 2.0, 0.7
_SAME_MOMENT_S = 0.25


@dataclass(frozen=True, eq=False)
class Walk:
    """A row for each sighting, in order of time: `midlines` (n, 4, 3) and `velocities` (n, 3).

    A midline is head, neck, pelvis and the middle of the knees. The first and the last may be NaN.
    """

    times_s: Floats
    midlines: Floats
    velocities: Floats

    @classmethod
    def of(cls, sightings: Sequence[tuple[float, Floats]]) -> Self:
        """Someone who cannot be followed from one moment to the next counts as standing."""
        times_s = np.array([time_s for time_s, _ in sightings])
        midlines = np.reshape([midline for _, midline in sightings], (-1, len(_MIDLINE), 3))
        trunks, velocities = midlines[:, [NECK, PELVIS]].mean(axis=1), np.zeros((len(times_s), 3))
        for row, (time_s, trunk) in enumerate(zip(times_s, trunks, strict=True)):
            after_s, apart_m = times_s - time_s, np.linalg.norm(trunks - trunk, axis=1)
            same = (np.abs(after_s) <= _MAX_STEP_S) & (apart_m <= _MAX_SPEED_M_S * np.abs(after_s))
            if np.ptp(after_s[same]) > 0:
                velocities[row] = np.polyfit(after_s[same], trunks[same], 1)[0]
        return cls(times_s, midlines, velocities)

    def __len__(self) -> int:
        return len(self.times_s)

    @property
    def up(self) -> Floats:
        """Roughly, since people lean."""
        trunk = np.median(self.midlines[:, NECK] - self.midlines[:, PELVIS], axis=0)
        return trunk / np.linalg.norm(trunk)

    def moved(self, transform: Floats, delay_s: float = 0) -> Self:
        return replace(
            self,
            times_s=self.times_s + delay_s,
            midlines=apply(transform, self.midlines),
            velocities=self.velocities @ transform[:3, :3].T,
        )


def coinciding(one: Walk, other: Walk) -> tuple[Ints, Floats, Floats]:
    """Each pair of sightings near in time: its row in `one`, and both midlines, moved to the same moment."""
    rows, others = np.nonzero(np.abs(one.times_s[:, None] - other.times_s) <= _SAME_MOMENT_S)
    half_s = (other.times_s[others] - one.times_s[rows])[:, None] / 2
    return (
        rows,
        one.midlines[rows] + (half_s * one.velocities[rows])[:, None],
        other.midlines[others] - (half_s * other.velocities[others])[:, None],
    )


def find_midlines(sensor: Sensor, foreground: Foreground, network: PoseNetwork) -> list[Floats]:
    """Those of the largest things in one sensor's foreground that are people. Its z is roughly up."""
    voxels = voxelise(foreground.points, foreground.areas, _VOXEL_M)
    blobs = voxels.blobs[voxels.of_point]
    areas_m2, looks = np.bincount(blobs, foreground.areas), []
    for blob in np.argsort(-areas_m2)[:_MAX_BODIES]:
        if areas_m2[blob] >= _MIN_BODY_M2:
            points = foreground.points[blobs == blob].astype(float)
            colour = foreground.colours[sensor.name]()
            camera = sensor.depth if colour is None else sensor.view
            image = draw_silhouette(camera, points) if colour is None else colour
            few = points[:: 1 + len(points) // _MAX_LOOK_POINTS]
            looks.append(Look(camera, image, colour is not None, around_points(camera, points), few, True))
    midlines = []
    for outcome in take_looks(network, looks):
        if person := outcome.person:
            seen = person.visibility[_MIDLINE].mean(axis=1) >= _VISIBLE
            if seen[[NECK, PELVIS]].all():
                midline = person.joints[_MIDLINE].mean(axis=1)
                away = (midline[PELVIS] - sensor.depth.position) * (1, 1, 0)
                shortfall_m = _SHORTFALL_M if outcome.in_colour else _SILHOUETTE_SHORTFALL_M
                midline += np.outer(shortfall_m, away / max(np.linalg.norm(away), 1))
                midlines.append(np.where(seen[:, None], midline, np.nan))
    return midlines
