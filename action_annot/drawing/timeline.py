"""A chart of who was there when, in which posture, and who handled what."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from action_annot.drawing.colours import POSTURE_RGB, Rgb, class_rgb
from action_annot.model.arrays import NS_PER_S
from action_annot.model.interval import Interval, TrackSpan
from action_annot.model.snapshot import PERSON

_MAX_ROWS = 60
_WIDTH_IN, _ROW_IN, _ABOVE_IN, _BELOW_IN = 11, 0.32, 0.4, 0.95
_JOINED_S = 2.0


def draw_timeline(
    title: str, span: tuple[int, int], tracks: Sequence[TrackSpan], intervals: Sequence[Interval]
) -> Figure:
    """A row for each track. If they are too many, people and then the longest are shown."""
    shown = sorted(tracks, key=lambda track: (track.label != PERSON, track.start_ns - track.end_ns))[
        :_MAX_ROWS
    ]
    shown.sort(key=lambda track: (track.label != PERSON, track.track_id))
    rows = {track.track_id: row for row, track in enumerate(shown)}
    height_in = _ABOVE_IN + _BELOW_IN + _ROW_IN * max(len(rows), 2)
    figure = Figure((_WIDTH_IN, height_in), dpi=100)
    axes = figure.add_axes((0.1, _BELOW_IN / height_in, 0.88, 1 - (_ABOVE_IN + _BELOW_IN) / height_in))

    for row, track in enumerate(shown):
        ends_s = (np.array([track.start_ns, track.end_ns]) - span[0]) / NS_PER_S
        axes.plot(ends_s, [row, row], "|-", color=_shade(class_rgb(track.label)), zorder=0.5)
    for one in intervals:
        if one.object_id in rows:
            start_s, length_s = (one.start_ns - span[0]) / NS_PER_S, (one.end_ns - one.start_ns) / NS_PER_S
            axes.barh(rows[one.object_id], length_s, 0.7, start_s, color="lightgrey", edgecolor="white")
            axes.text(
                start_s,
                rows[one.object_id],
                f" {one.track_id} {one.label}",
                va="center",
                size=8,
                clip_on=True,
            )
    intervals = [one for one in intervals if one.kind == "posture"]
    bars = defaultdict(list)
    for interval, after in zip(intervals, [*intervals[1:], None], strict=False):
        # A bar reaches to the next one, so that the time between two frames does not show as a gap.
        joins = (
            after
            and after.track_id == interval.track_id
            and after.start_ns - interval.end_ns < _JOINED_S * NS_PER_S
        )
        end_ns = after.start_ns if after and joins else interval.end_ns
        if interval.track_id in rows:
            bar = (interval.start_ns - span[0]) / NS_PER_S, (end_ns - interval.start_ns) / NS_PER_S
            bars[rows[interval.track_id], interval.label].append(bar)
    for (row, label), spans in bars.items():
        axes.broken_barh(spans, (row - 0.35, 0.7), color=_shade(POSTURE_RGB[label]))

    left_out = f" ({len(shown)} of {len(tracks)} tracks)" if len(shown) < len(tracks) else ""
    axes.set_title(title + (left_out if tracks else " (nothing in view)"), loc="left", parse_math=False)
    axes.set(
        xlabel="seconds",
        xlim=(0, max((span[1] - span[0]) / NS_PER_S, 0.1)),
        ylim=(max(len(rows), 1) - 0.4, -0.6),
    )
    axes.set_yticks(range(len(shown)), [f"{track.label} {track.track_id}" for track in shown])
    handles = [Patch(color=_shade(rgb), label=label) for label, rgb in POSTURE_RGB.items()]
    figure.legend(handles=handles, loc="lower center", ncols=len(handles), frameon=False)
    return figure


def _shade(rgb: Rgb) -> str:
    return f"#{bytes(rgb).hex()}"
