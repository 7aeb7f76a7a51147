"""ActivityNet's JSON. It knows no actors, so each person is a video of their own."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from action_annot.export.data_set import DataSet
from action_annot.export.destination import MARK
from action_annot.export.excerpt import Excerpt
from action_annot.export.text import Members, write_json
from action_annot.model.labels import UNKNOWN

_SUBSETS = {"train": "training", "val": "validation", "test": "testing"}


def write(data_set: DataSet, path: Path) -> None:
    root = {"nodeId": 0, "nodeName": "Root", "parentId": None, "parentName": None}
    labels = [label for label in data_set.labels if label != UNKNOWN]
    nodes = [
        {"nodeId": number, "nodeName": label, "parentId": 0, "parentName": "Root"}
        for number, label in enumerate(labels, 1)
    ]
    database = Members(entry for excerpt in data_set for entry in _entries(excerpt))
    content = {"creator": MARK, "version": "VERSION 1.3", "taxonomy": [root, *nodes], "database": database}
    write_json(path, Members(content.items()))


def _entries(excerpt: Excerpt) -> Iterator[tuple[str, dict[str, Any]]]:
    segments: dict[int, list[dict[str, Any]]] = defaultdict(list)
    # What lies between segments is the background.
    actors = sorted({one.track_id for one in excerpt.intervals})
    excerpt.intervals = [one for one in excerpt.intervals if one.label != UNKNOWN]
    for one in excerpt.intervals:
        ends_s = [round(time_s, 3) for time_s in excerpt.seconds_of(one.start_ns, one.end_ns)]
        about = {"kind": one.kind, "other_track": one.object_id, "source": one.source}
        segments[one.track_id].append(
            {"segment": ends_s, "label": one.label, "reviewed": one.reviewed} | about
        )
    for track_id in actors:
        yield (
            f"{excerpt.name}-{track_id}",
            {
                "subset": _SUBSETS[excerpt.part],
                "duration": round(excerpt.seconds_of(*excerpt.span_ns)[1], 3),
                "fps": round(excerpt.rate_hz, 3),
                "url": "",
                "recording": excerpt.name,
                "track": track_id,
                "annotations": segments[track_id],
            },
        )
