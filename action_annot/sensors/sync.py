"""Which depth images form a frame set. It carries on when a sensor falls silent."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from action_annot.model.arrays import NS_PER_S
from action_annot.model.frames import RobotPoses

# A set is split only at a clearly wider gap, or evenly staggered sensors would be regrouped at random.
_KEEP_TOGETHER = 1.5


@dataclass(frozen=True)
class Group:
    """Depth and colour images by sensor, under the earliest of the depth stamps."""

    stamp_ns: int
    messages: Mapping[str, tuple[Any, Any | None]]
    robots: RobotPoses = field(default_factory=dict)


def oldest_set(waiting_ns: Mapping[str, Sequence[int]], max_skew_ns: int) -> list[str]:
    """The sensors whose oldest image is in it, the earliest first. Takes each one's oldest two stamps."""
    heads = sorted((stamps[0], name) for name, stamps in waiting_ns.items() if stamps)
    first_ns = heads[0][0]
    seconds = (stamps[1] for stamps in waiting_ns.values() if len(stamps) > 1)
    next_round_ns = min(seconds, default=first_ns + NS_PER_S)
    heads = [head for head in heads if head[0] < min(next_round_ns, first_ns + max_skew_ns)]
    gaps: list[float] = [later - stamp for (stamp, _), (later, _) in pairwise(heads)]
    gaps.append((next_round_ns - heads[-1][0]) * _KEEP_TOGETHER)
    return [name for _, name in heads[: gaps.index(max(gaps)) + 1]]


def all_sets(stamps_ns: Mapping[str, Sequence[int]], max_skew_ns: int) -> Iterator[tuple[int, list[str]]]:
    """The stamp and the sensors of each frame set. Takes each sensor's stamps, rising."""
    taken = dict.fromkeys(stamps_ns, 0)
    while any((waiting := {name: stamps_ns[name][at : at + 2] for name, at in taken.items()}).values()):
        names = oldest_set(waiting, max_skew_ns)
        yield waiting[names[0]][0], names
        for name in names:
            taken[name] += 1
