"""What went wrong with a recording's streams, in words."""

from collections import Counter
from collections.abc import Mapping
from statistics import median_low

import numpy as np

from action_annot.model.arrays import NS_PER_S
from action_annot.model.stamps import middle
from action_annot.sensors.colour_skew import skew_notes
from action_annot.sensors.source import Source
from action_annot.sensors.stream_watch import Fault, stamp_notes
from action_annot.sensors.times import NO_ROW, Times

Stretch = tuple[float, float]
"""Seconds from the recording's first depth image."""

_OUTAGE_PERIODS = 5
_MIN_OUTAGE_S = 1.0
_MIN_QUIET_COVERAGE = 0.95
_MAX_QUIET_DELAY_S = 0.25


def outages(times: Times, first_ns: int, duration_s: float) -> list[Stretch]:
    """The stretches in which it gives no usable image."""
    stamps_ns = times.used_ns
    edges = np.clip([0, *(stamps_ns - first_ns) / NS_PER_S, duration_s], 0, duration_s)
    longest_s = max(_MIN_OUTAGE_S, _OUTAGE_PERIODS * times.period_s)
    return [(float(edges[at]), float(edges[at + 1])) for at in np.flatnonzero(np.diff(edges) > longest_s)]


def coverage(times: Times, first_ns: int, duration_s: float) -> float:
    """The share of the recording in which it gives usable images. A few missing in a row are no gap."""
    stamps_ns = times.used_ns
    if not (len(stamps_ns) and duration_s):
        return float(len(stamps_ns) > 0)
    gaps_s = np.diff(np.clip([0, *(stamps_ns - first_ns) / NS_PER_S, duration_s], 0, duration_s))
    return float(1 - gaps_s[gaps_s > _OUTAGE_PERIODS * times.period_s].sum() / duration_s)


def colour_skew_ns(depth: Times, colour: Times) -> int | None:
    """The usual time from a depth image's stamp to that of its colour image."""
    rows = depth.used[depth.colours[depth.used] != NO_ROW]
    if not len(rows):
        return None
    skews_ns = colour.stamps_ns[depth.colours[rows]] - depth.stamps_ns[rows]
    # Where colour is the slower, only the nearest depth image was taken with it.
    order = np.argsort(np.abs(skews_ns), kind="stable")
    return middle(skews_ns[order][np.unique(depth.colours[rows][order], return_index=True)[1]])


def fault_counts(times: Times) -> Counter[Fault]:
    return Counter(map(Fault, times.faults[times.faults > 0].tolist()))


def unordered(times: Times) -> int:
    return int((np.diff(times.stamps_ns[times.faults < Fault.DUPLICATE]) < 0).sum())


def notes_on(source: Source, times: Mapping[str, Times], first_ns: int, duration_s: float) -> list[str]:
    depth, notes = times[source.depth.topic], []
    for stream in source.streams:
        own, what = times[stream.topic], f"{source.name}'s {'depth' if stream is source.depth else 'colour'}"
        notes += stamp_notes(stream.topic, fault_counts(own), unordered(own))
        if len(rows := np.flatnonzero(own.shifts_ns)):
            off_s, from_s = -own.shifts_ns[rows[0]] / NS_PER_S, _seconds(own, rows[0], first_ns)
            notes.append(
                f"{what} is stamped {off_s:+.1f} s from the recording's clock, in {len(rows)} images from "
                f"{from_s:.1f} s on: its clock jumped, or is another. They are timed by their logging."
            )
        if count := np.sum(own.faults == Fault.STRAY):
            notes.append(f"{what} has {count} images whose stamps jumped far back. They are left out.")
        if len(rows := np.flatnonzero(own.faults == Fault.FROZEN)):
            from_s = _seconds(own, rows[0], first_ns)
            notes.append(f"{what} is frozen in {len(rows)} images from {from_s:.1f} s on. They are left out.")
        if (share := coverage(own, first_ns, duration_s)) < _MIN_QUIET_COVERAGE:
            gap = max(outages(own, first_ns, duration_s), key=lambda gap: gap[1] - gap[0], default=None)
            where = " It is silent from {:.1f} s to {:.1f} s.".format(*gap) if gap else ""
            notes.append(f"{what} covers {share:.0%} of the recording.{where}")
    if source.colour_topic:
        notes += skew_notes(source.name, colour_skew_ns(depth, times[source.colour_topic]) or 0)
    return notes


def delay_notes(depths: Mapping[str, Times]) -> list[str]:
    """A clock that is a little off cannot be told from a slow link, so it is only named."""
    delays_ns = {name: middle(times.logs_ns - times.stamps_ns) for name, times in depths.items()}
    usual_ns = median_low(delays_ns.values())
    return [
        f"{name}'s depth is logged {(delay_ns - usual_ns) / NS_PER_S:+.2f} s from the others' of the same "
        "stamp. If its clock is off, set sync.max_wait_s below that."
        for name, delay_ns in delays_ns.items()
        if abs(delay_ns - usual_ns) > _MAX_QUIET_DELAY_S * NS_PER_S
    ]


def _seconds(times: Times, row: int, first_ns: int) -> float:
    return max(int(times.stamps_ns[row]) - first_ns, 0) / NS_PER_S
