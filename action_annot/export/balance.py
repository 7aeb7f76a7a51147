"""How much of each class and label an export holds."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from action_annot.drawing.columns import in_columns
from action_annot.export.excerpt import Excerpt
from action_annot.export.formats import Format
from action_annot.export.split import PARTS
from action_annot.model.interval import Interval, TrackSpan

CLASS = "class"


class Balance:
    """`recordings` holds the names in each part.

    `counts` and `seconds` are by kind and label, then by part. Tracks count under the kind `class`.
    """

    def __init__(self) -> None:
        self.recordings: dict[str, list[str]] = {part: [] for part in PARTS}
        self.counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self.seconds: dict[tuple[str, str], dict[str, float]] = defaultdict(lambda: dict.fromkeys(PARTS, 0))

    def add(self, excerpt: Excerpt, form: Format) -> None:
        self.recordings[excerpt.part].append(excerpt.name)
        spans: list[tuple[str, TrackSpan | Interval]] = []
        if form.has_tracks:
            spans += [(CLASS, track) for track in excerpt.tracks.values()]
        if form.has_intervals:
            spans += [(one.kind, one) for one in excerpt.intervals]
        for kind, one in spans:
            start_s, end_s = excerpt.seconds_of(one.start_ns, one.end_ns)
            self.counts[kind, one.label][excerpt.part] += 1
            self.seconds[kind, one.label][excerpt.part] += end_s - start_s

    def to_json(self) -> dict[str, Any]:
        rows = [
            {"kind": kind, "label": label, "split": part, "count": count, "seconds": round(seconds[part], 3)}
            for (kind, label), seconds in self._sorted()
            for part, count in self.counts[kind, label].items()
        ]
        return {"recordings": self.recordings, "balance": rows}

    def __str__(self) -> str:
        parts = [part for part in PARTS if self.recordings[part]]
        rows = [["", "", *parts], ["recordings", "", *(str(len(self.recordings[part])) for part in parts)]]
        for key, seconds in self._sorted():
            counts = self.counts[key]
            rows.append([*key, *(f"{counts[p]} ({seconds[p]:.1f} s)" if counts[p] else "0" for p in parts)])
        return in_columns(rows)

    def _sorted(self) -> Iterable[tuple[tuple[str, str], dict[str, float]]]:
        return sorted(self.seconds.items(), key=lambda item: (item[0][0] != CLASS, item[0]))
