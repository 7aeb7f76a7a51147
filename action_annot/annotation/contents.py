"""What an annotation holds, as text."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from action_annot.annotation.doubts import open_doubts
from action_annot.annotation.store import Annotation
from action_annot.model.arrays import NS_PER_S
from action_annot.model.labels import UNKNOWN


def contents(annotation: Annotation) -> dict[str, list[dict[str, Any]]]:
    """Times are seconds from the first frame set. The most doubtful repairs come first."""
    first_ns = annotation.meta["span_ns"][0]
    parts: dict[str, Sequence[Any]] = {
        "tracks": annotation.tracks(),
        "intervals": annotation.intervals(),
        "repairs": annotation.repairs(),
        "edits_that_do_not_fit": annotation.losses,
    }
    return {name: [_in_seconds(vars(row), first_ns) for row in rows] for name, rows in parts.items()}


def _in_seconds(fields: dict[str, Any], first_ns: int) -> dict[str, Any]:
    record = {}
    for key, value in fields.items():
        if key.endswith("_ns"):
            record[key.removesuffix("_ns") + "_s"] = round((value - first_ns) / NS_PER_S, 3)
        else:
            record[key] = value
    return record


def lines_of(annotation: Annotation) -> Iterator[str]:
    held, by_track = contents(annotation), defaultdict(list)
    for one in held["intervals"]:
        if one["label"] != UNKNOWN:
            other = f" (with {one['object_id']})" if one["object_id"] else ""
            by_track[one["track_id"]].append(
                "  {start_s:7.1f} {end_s:7.1f}  {kind:<9} {label}".format_map(one) + other
            )
    for track in held["tracks"]:
        yield "{label} {track_id}: {start_s:.1f} s to {end_s:.1f} s".format_map(track)
        yield from by_track[track["track_id"]]
    first_ns, doubts = annotation.meta["span_ns"][0], open_doubts(annotation)
    yield "Worth a look, the most doubtful first:" if doubts else "Nothing is doubtful."
    yield from (f"  {(one.stamp_ns - first_ns) / NS_PER_S:7.1f} s  {one}" for one in doubts)
    yield from (f"An edit no longer fits: {loss}" for loss in annotation.losses)
