"""A line of JSON for each frame set."""

import json
from pathlib import Path

from action_annot.export.data_set import DataSet


def write(data_set: DataSet, path: Path) -> None:
    """Track ids repeat between recordings, so with several each line names its own."""
    with path.open("w", encoding="utf-8") as file:
        for excerpt in data_set:
            origin = {"recording": excerpt.name, "split": excerpt.part} if data_set.is_several else {}
            for moment in excerpt.moments():
                file.write(json.dumps(origin | moment.snapshot.to_json()) + "\n")
