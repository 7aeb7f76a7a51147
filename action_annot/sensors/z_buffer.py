"""Drawing points into an image, the nearest in front."""

import numpy as np

from action_annot.model.arrays import Floats, Image, Ints
from action_annot.model.kernel import kernel

_AXIS = "Array(f4, 2, 'A', readonly=True)"


@kernel(f"void({_AXIS}, {_AXIS}, {_AXIS}, f8[:, ::1], u2[:, ::1], i4[:, ::1])")
def draw_points(x: Floats, y: Floats, z: Floats, projection: Floats, depth_mm: Image, indexes: Ints) -> None:
    """`projection` (3, 4) gives pixels times depth, and depth. `indexes` gets each pixel's point."""
    height, width = depth_mm.shape
    across, down, ahead = projection[0], projection[1], projection[2]
    for row in range(x.shape[0]):
        for column in range(x.shape[1]):
            a, b, c = x[row, column], y[row, column], z[row, column]
            depth = ahead[0] * a + ahead[1] * b + ahead[2] * c + ahead[3]
            u = (across[0] * a + across[1] * b + across[2] * c + across[3]) / depth + 0.5
            v = (down[0] * a + down[1] * b + down[2] * c + down[3]) / depth + 0.5
            if 0.001 < depth < 65.535 and 0 <= u < width and 0 <= v < height:
                own, held = np.uint16(1000 * depth + 0.5), depth_mm[int(v), int(u)]
                if not held or own < held:
                    depth_mm[int(v), int(u)], indexes[int(v), int(u)] = own, row * x.shape[1] + column
