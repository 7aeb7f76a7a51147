"""The foreground as the separation stage takes it."""

from dataclasses import dataclass

from action_annot.model.arrays import Floats, Ints
from action_annot.model.frames import RobotPoses


@dataclass(frozen=True, eq=False)
class Occupancy:
    """Voxels: `centres` (n, 3) in metres, `areas` (n,) in square metres, `owners` (n,) a track id or 0.

    `views` (n,) counts the sensors with a good view of each voxel's track. `people` are track ids.
    """

    centres: Floats
    areas: Floats
    owners: Ints
    views: Ints
    people: frozenset[int]
    robots: RobotPoses
