"""A line of JSON for each frame set."""

import json
from collections.abc import Sequence
from pathlib import Path

from action_annot.annotation.store import Annotation


def write_jsonl(annotations: Sequence[Annotation], path: Path) -> None:
    """Track ids repeat between recordings, so with several each line names its own."""
    with path.open("w", encoding="utf-8") as file:
        for annotation in annotations:
            origin = {"recording": annotation.folder.resolve().name} if len(annotations) > 1 else {}
            for snapshot in annotation.snapshots():
                file.write(json.dumps(origin | snapshot.to_json()) + "\n")
