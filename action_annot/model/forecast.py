"""What is expected of a person."""

from dataclasses import dataclass

from action_annot.model.arrays import Floats
from action_annot.model.labels import Label


@dataclass(frozen=True, eq=False)
class Forecast:
    """Made at `stamp_ns`, from which all its times count.

    `joints` (horizons, 15, 3) are in world metres at `horizons_s`, NaN where unknown. Each lies within its
    `radii_m` (horizons, 15) 95% of the time. `path` (n, 2) is the body over the floor at `path_times_s`.
    `zone_times_s` has, for each zone, the time until a joint is over it: 0 if one is, and infinite if that is
    not expected along the path. The confidence of `next_action` is its probability.
    """

    stamp_ns: int
    horizons_s: Floats
    joints: Floats
    radii_m: Floats
    path_times_s: Floats
    path: Floats
    zone_times_s: dict[str, float]
    next_action: Label | None
