"""The stage that thins the foreground for the monitor."""

import numpy as np

from action_annot.model.cell import Cell
from action_annot.model.frames import Foreground
from action_annot.model.occupancy import Occupancy
from action_annot.model.snapshot import PERSON
from action_annot.model.tracks import Tracks
from action_annot.perception.voxels import voxelise

_VOXEL_M = 0.06
# About a third of what a sensor sees of an adult who stands in the open.
_GOOD_VIEW_M2 = 0.15


def occupancy_of(foreground: Foreground, tracks: Tracks, cell: Cell) -> Occupancy:
    """What belongs to no track stays, unless it is a speck."""
    voxels = voxelise(foreground.points, foreground.areas, _VOXEL_M)
    owners, views = np.zeros(len(voxels.areas), np.int64), np.zeros(len(voxels.areas), np.uint8)
    for track_id in np.unique(tracks.owners[tracks.owners > 0]):
        own = tracks.owners == track_id
        members = voxels.of_point[own]
        owners[members] = track_id
        views[members] = np.sum(np.bincount(foreground.sensors[own], foreground.areas[own]) >= _GOOD_VIEW_M2)
    kept = np.bincount(voxels.blobs, voxels.areas)[voxels.blobs] >= cell.settings.separation.min_area_m2
    kept |= owners > 0
    people = frozenset(track.id for track in tracks.tracks if track.label == PERSON)
    return Occupancy(
        voxels.centres[kept], voxels.areas[kept], owners[kept], views[kept], people, foreground.robots
    )
