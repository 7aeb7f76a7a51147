"""Voxels to clusters. Seen from above, each upright thing is a hill of surface area.

Cutting at the valleys parts people who touch. It also joins the pieces of a partly hidden body.
"""

import cv2
import numpy as np

from action_annot.model.arrays import Floats, Ints
from action_annot.model.kernel import kernel
from action_annot.perception.voxels import Voxels, root

_CELL_M = 0.05
_BLUR_M = 0.09
_PAD_CELLS = 7
_MIN_BLOB_M2 = 0.012
# Heights of hills, in square metres of surface over a square metre of floor. A person reaches 4 to 12.
_FOOT_OF_HILL = 0.12
_MIN_OWN_PEAK = 1.0
_MAX_VALLEY_SHARE = 0.55


def cluster(voxels: Voxels) -> list[Ints]:
    """The voxels of each cluster. Specks of noise are in none."""
    kept = np.flatnonzero(np.bincount(voxels.blobs, voxels.areas)[voxels.blobs] >= _MIN_BLOB_M2)
    if not len(kept):
        return []
    cells = np.floor(voxels.centres[kept, :2] / _CELL_M).astype(int)
    cells += _PAD_CELLS - cells.min(axis=0)
    shape = cells.max(axis=0) + _PAD_CELLS + 1
    places = cells @ (shape[1], 1)
    summed = np.bincount(places, voxels.areas[kept] / _CELL_M**2, shape.prod()).astype(np.float32)
    density = np.asarray(
        cv2.GaussianBlur(summed.reshape(shape), (0, 0), _BLUR_M / _CELL_M), np.float32
    ).ravel()
    raised = np.flatnonzero(density > _FOOT_OF_HILL)
    hills = _hills(density, raised[np.argsort(-density[raised], kind="stable")], shape[1])[places]
    return [kept[hills == hill] for hill in np.unique(hills[hills >= 0])]


@kernel("i8[::1](f4[::1], i8[::1], i8)")
def _hills(density: Floats, downwards: Ints, width: int) -> Ints:
    """Each cell's peak, or -1. Two hills are one unless both are tall and the valley between them is deep."""
    peaks = np.full(len(density), -1)
    around = (-width - 1, -width, -width + 1, -1, 1, width - 1, width, width + 1)
    for cell in downwards:
        uphill = cell
        for step in around:
            if peaks[cell + step] >= 0 and density[cell + step] >= density[uphill]:
                uphill = cell + step
        peaks[cell] = uphill
        for step in around:
            if peaks[cell + step] >= 0:
                low, high = root(peaks, cell), root(peaks, cell + step)
                if density[low] > density[high]:
                    low, high = high, low
                if density[low] < _MIN_OWN_PEAK or density[cell] > _MAX_VALLEY_SHARE * density[low]:
                    peaks[low] = high
    for cell in downwards:
        peaks[cell] = root(peaks, cell)
    return peaks
