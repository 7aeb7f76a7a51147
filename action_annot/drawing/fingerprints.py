"""A chart of tool fingerprints: the pattern on the plane, beside its parts over time."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from action_annot.actions.tools.tool_use import ToolUse
from action_annot.actions.trail import RATE_HZ
from action_annot.model.arrays import NS_PER_S

_MAX_ROWS = 12
_WIDTH_IN, _ROW_IN = 12, 2.9
_MIN_HALF_WIDTH_CM = 5


def draw_fingerprints(title: str, uses: Sequence[ToolUse]) -> Figure:
    """A row for each. If they are too many, the longest are shown."""
    shown = sorted(uses, key=lambda use: use.stretch.start_s - use.stretch.end_s)[:_MAX_ROWS]
    shown.sort(key=lambda use: use.stretch.start_s)
    figure = Figure((_WIDTH_IN, 0.4 + _ROW_IN * len(shown)), dpi=100, layout="constrained")
    left_out = f" ({len(shown)} of {len(uses)} tasks)" if len(shown) < len(uses) else ""
    figure.suptitle(title + left_out, parse_math=False)
    rows = figure.subplots(len(shown), 2, squeeze=False, width_ratios=(1, 3.4))
    for use, (on_plane, over_time) in zip(shown, rows, strict=True):
        pattern_cm, distances_cm = 100 * use.prints.patterns[0], 100 * use.prints.distances[0]
        times_s = use.core.start_ns / NS_PER_S + np.arange(len(pattern_cm)) / RATE_HZ
        half_cm = max(1.1 * np.abs(pattern_cm).max(), _MIN_HALF_WIDTH_CM)
        on_plane.plot(*pattern_cm.T, color="grey", linewidth=0.5)
        on_plane.scatter(*pattern_cm.T, s=6, c=times_s, zorder=2)
        limits = -half_cm, half_cm
        on_plane.set(xlabel="first axis (cm)", ylabel="second axis (cm)", xlim=limits, ylim=limits, aspect=1)
        over_time.plot(times_s, pattern_cm, label=["first axis", "second axis"])
        over_time.plot(times_s, distances_cm, color="black", label="from the plane")
        over_time.set(xlabel="seconds", ylabel="cm")
        over_time.set_title(use.caption, loc="left", fontsize=10)
        over_time.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    return figure
