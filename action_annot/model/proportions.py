"""A typical adult, against whom the size of a person in a clip is measured."""

from collections.abc import Iterable

import numpy as np

from action_annot.model.arrays import Floats
from action_annot.model.skeleton import ANKLES, ELBOWS, HIPS, KNEES, SHOULDERS, WRISTS, Joint

_HALF_SHOULDERS_M = 0.18
_LIMBS_M = (SHOULDERS, ELBOWS, 0.29), (ELBOWS, WRISTS, 0.25), (HIPS, KNEES, 0.42), (KNEES, ANKLES, 0.41)
_LENGTHS_M = {
    frozenset((Joint.PELVIS, Joint.NECK)): 0.5,
    frozenset((Joint.NECK, Joint.HEAD)): 0.2,
    frozenset(SHOULDERS): 2 * _HALF_SHOULDERS_M,
    **{frozenset((Joint.NECK, shoulder)): _HALF_SHOULDERS_M for shoulder in SHOULDERS},
    **{frozenset((Joint.PELVIS, hip)): 0.1 for hip in HIPS},
    **{frozenset(bone): length_m for *ends, length_m in _LIMBS_M for bone in zip(*ends, strict=True)},
}


def typical_lengths_m(bones: Iterable[Iterable[Joint]]) -> Floats:
    """Each bone is its two joints, in either order."""
    return np.array([_LENGTHS_M[frozenset(bone)] for bone in bones])
