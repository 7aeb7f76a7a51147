"""The empty cell and its sensors. Both depend on the seed alone, so all scenes of a seed share them."""

import numpy as np
from scipy.spatial.transform import Rotation

from action_annot.model.arrays import Floats
from action_annot.model.camera import Camera, Intrinsics, Sensor
from action_annot.model.transforms import LINK_FROM_OPTICAL, rigid
from action_annot.simulation import props
from action_annot.simulation.mesh import Mesh, box, merge

HALF_WIDTH_M = 3.0
WALL_HEIGHT_M = 3.2
WORKING_RADIUS_M = 1.6
"""Every corner sensor sees the whole of a person within this distance of the middle."""
CLEAR_RADIUS_M = 2.05
"""No furniture stands within this distance of the middle."""

DOOR_X_M = -1.5
CHAIR_PLACE, CHAIR_HEADING = (0.0, 2.35), -np.pi / 2
LADDER_PLACE, LADDER_HEADING = (2.15, 0.0), 0.0

# The corners first, with the second opposite the first; then the middles of the walls.
MOUNTS = ((-1, -1), (1, 1), (1, -1), (-1, 1), (0, -1), (0, 1), (1, 0), (-1, 0))
MOUNT_HEIGHT_M = 2.6
MAX_SLIDE_M = 1.2


def furnished_room(rng: np.random.Generator) -> Mesh:
    width = 2 * HALF_WIDTH_M
    wall = merge(
        [
            box((HALF_WIDTH_M + 0.05, 0, WALL_HEIGHT_M / 2), (0.1, width, WALL_HEIGHT_M), (0.84, 0.84, 0.8)),
            box((HALF_WIDTH_M, 0, 0.5), (0.01, width, 1.0), (0.55, 0.62, 0.66)),
            box((2.1, 0, 0), (0.07, 4.27, 0.002), (0.9, 0.75, 0.12)),
        ]
    )
    return merge(
        [
            box((0, 0, -0.05), (width, width, 0.1), (0.56, 0.57, 0.56)),
            box((0, 0, WALL_HEIGHT_M + 0.05), (width, width, 0.1), (0.9, 0.9, 0.9)),
            *(props.placed(wall, (0, 0), quarter * np.pi / 2) for quarter in range(4)),
            box((DOOR_X_M, HALF_WIDTH_M, 1.03), (0.95, 0.06, 2.06), (0.25, 0.4, 0.35)),
            box((HALF_WIDTH_M, -1.4, 1.6), (0.04, 1.2, 0.8), (0.96, 0.96, 0.96)),
            props.placed(props.chair(), CHAIR_PLACE, CHAIR_HEADING),
            props.placed(props.step_ladder(), LADDER_PLACE, LADDER_HEADING),
            props.placed(props.workbench(), (0.2, -2.65), np.pi / 2),
            props.placed(props.shelves(rng), (-2.75, 0.1), 0),
        ]
    )


def wear(points: Floats) -> Floats:
    """The brightness (n,), near 1, that stains, grain and floor joints give the room at points (n, 3)."""
    waves = np.random.default_rng(0).normal(size=(3, 12)) * np.geomspace(1.5, 60, 12)
    stains = np.sin(points.astype(np.float32) @ waves.astype(np.float32)).mean(axis=1)
    tiles = points[:, :2] / 0.6
    on_joint = (abs(tiles - np.round(tiles)).min(axis=1) < 0.018) & (points[:, 2] < 5e-4)
    return 1 + 0.1 * stains - 0.16 * on_joint


def mounted_sensor(
    index: int,
    size: tuple[int, int],
    rng: np.random.Generator,
    *,
    colour: bool,
    registered: bool,
    varied: bool,
) -> Sensor:
    """A sensor that looks at the middle of the cell, mounted and made a little off its drawing."""
    mount = np.array(MOUNTS[index]) * (HALF_WIDTH_M - 0.2)
    height_m, target, zoom = MOUNT_HEIGHT_M, np.zeros(2), 1.0
    if varied:
        # From a corner a sensor slides along either wall, and from a wall's middle either way.
        axis = rng.choice(np.flatnonzero(abs(mount) == abs(mount).min()))
        mount[axis] -= (np.sign(mount[axis]) or rng.choice([-1, 1])) * rng.uniform(0, MAX_SLIDE_M)
        height_m, target, zoom = rng.uniform(2.2, 2.95), rng.uniform(-0.25, 0.25, 2), rng.uniform(0.78, 0.95)
    position = np.array([*mount, height_m]) + rng.uniform(-0.08, 0.08, 3)
    x, y = mount - target
    aim = [np.arctan2(-y, -x), np.arctan2(height_m - 0.7, np.hypot(x, y)), 0]
    pose = rigid(position, Rotation.from_euler("ZYX", aim + rng.uniform(-0.02, 0.02, 3))) @ LINK_FROM_OPTICAL
    if registered:
        view = depth = Camera(_lens(size, 0.75 * zoom, (), rng), pose)
    else:
        view = Camera(_lens(size, 0.75 * zoom, (0.09, -0.12, 0.001, -0.0008, 0.03), rng), pose)
        beside = rigid([0.04, 0.003, 0.002], Rotation.from_rotvec(rng.uniform(-0.01, 0.01, 3)))
        depth_size = round(0.8 * size[0]), round(0.88 * size[1])
        depth = Camera(_lens(depth_size, 0.7 * zoom, (-0.12, 0.03, -0.0006, 0.001, 0.0), rng), pose @ beside)
    return Sensor(f"cam{index + 1}", depth, view if colour else None)


def _lens(
    size: tuple[int, int], focal_widths: float, distortion: tuple[float, ...], rng: np.random.Generator
) -> Intrinsics:
    width, height = size
    # A wide image sees more to the sides, and no less from top to bottom.
    focal = focal_widths * min(width, height * 4 / 3) * rng.uniform(0.99, 1.01)
    cx, cy = np.array(size) * rng.uniform(0.49, 0.51, 2) - 0.5
    return Intrinsics(width, height, focal, focal, float(cx), float(cy), distortion)
