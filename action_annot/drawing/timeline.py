"""A chart of who was there when, and what they did."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.text import Text

from action_annot.drawing.colours import KIND_RGB, POSTURE_RGB, Rgb, class_rgb
from action_annot.drawing.lettering import fonts_for
from action_annot.model.arrays import NS_PER_S
from action_annot.model.interval import Interval, TrackSpan
from action_annot.model.labels import HANDLING, POSTURE, UNKNOWN
from action_annot.model.snapshot import PERSON

_MAX_TRACKS = 40
_WIDTH_IN, _ROW_IN, _ABOVE_IN, _BELOW_IN = 11, 0.32, 0.4, 0.95
_JOINED_S = 2.0
_CHARACTERS_ACROSS = 150


def draw_timeline(
    title: str,
    span: tuple[int, int],
    tracks: Sequence[TrackSpan],
    intervals: Sequence[Interval],
    seconds: tuple[float, float] | None = None,
) -> Figure:
    """A row for each track, and one below a person's for each kind of label that they have.

    `seconds` is the part to show. If the tracks are too many, people and then the longest are shown.
    """
    by_rank = sorted(tracks, key=lambda track: (track.label != PERSON, track.start_ns - track.end_ns))
    shown = sorted(by_rank[:_MAX_TRACKS], key=lambda track: (track.label != PERSON, track.track_id))
    seconds = seconds or (0, max((span[1] - span[0]) / NS_PER_S, 0.1))
    lanes = defaultdict(list)
    for one in intervals:
        if one.label != UNKNOWN:
            # Handling shows in the item's row, if there is an item.
            lanes[(one.kind == HANDLING and one.object_id) or one.track_id, one.kind].append(one)
    rows = [
        (track, kind)
        for track in shown
        for kind in ((POSTURE, *KIND_RGB) if track.label == PERSON else (HANDLING,))
        if lanes[track.track_id, kind] or kind == POSTURE or track.label != PERSON
    ]
    height_in = _ABOVE_IN + _BELOW_IN + _ROW_IN * max(len(rows), 2)
    family = fonts_for("".join({title, *(one.label for one in tracks), *(one.label for one in intervals)}))
    figure = Figure((_WIDTH_IN, height_in), dpi=100)
    axes = figure.add_axes((0.1, _BELOW_IN / height_in, 0.88, 1 - (_ABOVE_IN + _BELOW_IN) / height_in))

    axes.set_xlim(seconds)
    names = []
    for row, (track, kind) in enumerate(rows):
        if is_first := kind == POSTURE or track.label != PERSON:
            ends_s = [(stamp_ns - span[0]) / NS_PER_S for stamp_ns in (track.start_ns, track.end_ns)]
            axes.plot(ends_s, [row, row], "|-", color=_shade(class_rgb(track.label)), zorder=0.5)
        names.append(track.name if is_first else kind)
        (_draw_postures if kind == POSTURE else _draw_labels)(axes, row, span, lanes[track.track_id, kind])

    left_out = f" ({len(shown)} of {len(tracks)} tracks)" if len(shown) < len(tracks) else ""
    axes.set_title(title + (left_out if tracks else " (nothing in view)"), loc="left", parse_math=False)
    axes.set(xlabel="seconds", ylim=(max(len(rows), 1) - 0.4, -0.6))
    axes.set_yticks(range(len(rows)), names, parse_math=False)
    handles = [Patch(color=_shade(rgb), label=label) for label, rgb in POSTURE_RGB.items()]
    figure.legend(handles=handles, loc="lower center", ncols=len(handles), frameon=False)
    for text in figure.findobj(Text):
        text.set_fontfamily(family)
    return figure


def _draw_postures(axes: Axes, row: int, span: tuple[int, int], intervals: Sequence[Interval]) -> None:
    bars, shades = [], []
    for one, after in zip_longest(intervals, intervals[1:]):
        # A bar reaches to the next one, so that the time between two frames does not show as a gap.
        joins = after and after.start_ns - one.end_ns < _JOINED_S * NS_PER_S
        bars.append(_bar(span, one.start_ns, after.start_ns if joins else one.end_ns))
        shades.append(_shade(POSTURE_RGB[one.label]))
    axes.broken_barh(bars, (row - 0.35, 0.7), facecolors=shades)


def _draw_labels(axes: Axes, row: int, span: tuple[int, int], intervals: Sequence[Interval]) -> None:
    """A name is written where its bar has room for half of it."""
    bars = [_bar(span, one.start_ns, one.end_ns) for one in intervals]
    shades = [_shade(KIND_RGB[one.kind]) for one in intervals]
    axes.broken_barh(bars, (row - 0.35, 0.7), facecolors=shades, edgecolor="white")
    for one, (start_s, _) in zip(intervals, bars, strict=True):
        text = f" {one.track_id} {one.label}" if one.kind == HANDLING else f" {one.label}"
        room = round(_CHARACTERS_ACROSS * (one.end_ns - one.start_ns) / NS_PER_S / np.ptp(axes.get_xlim()))
        if 2 * room >= len(text):
            axes.text(start_s, row, text[:room], va="center", size=8, clip_on=True, parse_math=False)


def _bar(span: tuple[int, int], start_ns: int, end_ns: int) -> tuple[float, float]:
    return (start_ns - span[0]) / NS_PER_S, (end_ns - start_ns) / NS_PER_S


def _shade(rgb: Rgb) -> str:
    return f"#{bytes(rgb).hex()}"
