"""A table of intervals."""

from pathlib import Path

from action_annot.export.data_set import DataSet
from action_annot.export.text import table
from action_annot.model.arrays import NS_PER_S

HEADING = (
    "split recording track class kind label start_s end_s start_ns end_ns other_track other_class source "
    "reviewed start_x start_y start_z mean_x mean_y mean_z end_x end_y end_z"
)


def write(data_set: DataSet, path: Path) -> None:
    with table(path, HEADING) as add:
        for excerpt in data_set:
            classes = {track_id: track.label for track_id, track in excerpt.all_tracks.items()}
            for one in excerpt.intervals:
                stamps_ns = one.start_ns, one.end_ns
                add(
                    *(excerpt.part, excerpt.name, one.track_id, classes[one.track_id], one.kind, one.label),
                    *(round((stamp_ns - excerpt.origin_ns) / NS_PER_S, 3) for stamp_ns in stamps_ns),
                    *stamps_ns,
                    *(one.object_id, classes.get(one.object_id or 0), one.source, int(one.reviewed)),
                    *(*one.start_place, *one.mean_place, *one.end_place),
                )
