"""A folder of clips for each label, as `train` reads them."""

from pathlib import Path

from action_annot.export.data_set import DataSet
from action_annot.export.text import table
from action_annot.model.file_names import file_name
from action_annot.sensors.clip_file import write_clip

_HEADING = "split recording track kind label start_ns end_ns source reviewed file"


def write(data_set: DataSet, root: Path) -> None:
    with table(root / "index.csv", _HEADING) as add:
        for excerpt in data_set:
            for number, (one, clip) in enumerate(excerpt.clips(), 1):
                # Numbered in time, since `train` holds out the last clips of each label.
                name = f"{file_name(excerpt.name)}-{number:05}.npz"
                path = data_set.folder_for(excerpt, root) / file_name(one.label) / name
                write_clip(path, clip)
                about = one.track_id, one.kind, one.label, one.start_ns, one.end_ns, one.source
                add(excerpt.part, excerpt.name, *about, int(one.reviewed), path.relative_to(root).as_posix())
