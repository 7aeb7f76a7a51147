"""Dividing recordings into train, validation and test."""

from collections.abc import Sequence
from hashlib import sha256
from math import isfinite

from action_annot.model.errors import ExportError

PARTS = "train", "val", "test"
DEFAULT_SHARES = 80, 10, 10


def split_by_recording(names: Sequence[str], shares: Sequence[float]) -> dict[str, str]:
    """Each name's part. No part with a share stays empty while another has two.

    The order comes from the names alone, so that a new recording moves only those at a boundary.
    """
    if len(shares) != len(PARTS) or not all(isfinite(s) and s >= 0 for s in shares) or not any(shares):
        raise ExportError("A split is three shares, for training, validation and test. Give, say, 80,10,10.")
    wanted = {part: len(names) * s / sum(shares) for part, s in zip(PARTS, shares, strict=True) if s}
    counts = dict.fromkeys(wanted, 0)
    for _ in names:
        counts[max(counts, key=lambda part: (not counts[part], wanted[part] - counts[part]))] += 1
    ordered = sorted(names, key=lambda name: sha256(name.encode()).digest())
    return dict(zip(ordered, (part for part, count in counts.items() for _ in range(count)), strict=True))
