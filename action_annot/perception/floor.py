"""Standing a rig on the floor when nothing says where that is."""

import numpy as np
from scipy.spatial.transform import Rotation

from action_annot.model.arrays import Floats
from action_annot.model.camera import Sensor
from action_annot.model.frames import Rig
from action_annot.model.transforms import rigid
from action_annot.perception.background import Background, grid_points

_PLANES_TRIED = 8
_THIN_TO_M = 0.05
_ON_PLANE_M = 0.03
_MAX_TILT_RAD = np.radians(70)
_MIN_AREA_M2 = 1.0
_MIN_HEIGHT_M = 0.3
_BENEATH_M = 0.15
_MAX_SHARE_BENEATH = 0.03
_GUESSED_HEIGHT_M = 1.2


def stand_on_floor(sensors: tuple[Sensor, ...], background: Background) -> tuple[Rig, str]:
    """Takes sensors in the frame of a level first sensor. Gives the rig, and a note on what was found."""
    points = np.concatenate(
        [grid_points(s.depth, background[s.name].depth_mm).reshape(-1, 3) for s in sensors]
    )
    plane = _floor_plane(points[np.isfinite(points[:, 0])])
    if plane is None:
        move = rigid((0, 0, _GUESSED_HEIGHT_M), Rotation.identity())
        note = (
            f"TF does not place {sensors[0].name} and no floor is in view, so it is taken to be level and "
            f"{_GUESSED_HEIGHT_M} m high. Give its pose in a cell file."
        )
    else:
        pitch, roll = -np.arcsin(plane[0]), np.arctan2(plane[1], plane[2])
        move = rigid((0, 0, plane[3]), Rotation.from_euler("YX", [pitch, roll]))
        note = (
            f"TF does not place {sensors[0].name}. Going by the floor in view, it is {plane[3]:.2f} m high "
            f"and looks {np.degrees(pitch):.0f} degrees down. The world's origin is below it."
        )
    return Rig(tuple(sensor.moved(move) for sensor in sensors), floor_known=plane is not None), note


def _floor_plane(points: Floats) -> Floats | None:
    """The largest plane (normal, offset) that faces up and has nothing beneath it."""
    import open3d as o3d  # Slow to import, and most recordings have TF.

    o3d.utility.random.seed(0)
    rest = o3d.geometry.PointCloud(o3d.utility.Vector3dVector(points)).voxel_down_sample(_THIN_TO_M)
    points, least = np.array(rest.points), _MIN_AREA_M2 / _THIN_TO_M**2
    for _ in range(_PLANES_TRIED):
        if len(rest.points) < least:
            break
        # With probability 1 there is no early stop, which would depend on the timing of threads.
        plane, inliers = rest.segment_plane(_ON_PLANE_M, 3, 500, probability=1.0)
        plane = plane * np.sign(plane[3])
        beneath = np.mean(points @ plane[:3] + plane[3] < -_BENEATH_M)
        is_level = plane[2] > np.cos(_MAX_TILT_RAD) and plane[3] > _MIN_HEIGHT_M
        if is_level and len(inliers) >= least and beneath < _MAX_SHARE_BENEATH:
            return plane
        rest = rest.select_by_index(inliers, invert=True)
    return None
