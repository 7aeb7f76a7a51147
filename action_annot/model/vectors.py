"""Directions."""

import numpy as np

from action_annot.model.arrays import Floats


def unit(vectors: Floats) -> Floats:
    """Vectors (..., n) scaled to length 1; a zero vector stays zero."""
    return vectors / np.maximum(np.sqrt(np.square(vectors).sum(axis=-1, keepdims=True)), 1e-12)


def cross(one: Floats, other: Floats) -> Floats:
    """Of two vectors (3,), in a tenth of the time of np.cross."""
    (a, b, c), (x, y, z) = one.tolist(), other.tolist()
    return np.array([b * z - c * y, c * x - a * z, a * y - b * x])
