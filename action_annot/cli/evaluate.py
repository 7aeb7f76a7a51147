"""The `evaluate` command."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

# A row for each score: its title and its format.
_ROWS = {
    "frames": ("Frame sets scored", "{}"),
    "true_people": ("True people", "{}"),
    "person_tracks": ("Person tracks", "{}"),
    "idf1": ("Person IDF1", "{:.3f}"),
    "id_switches": ("ID switches", "{}"),
    "person_object_switches": ("Switches between person and object", "{}"),
    "found_with_right_class": ("Found with the right class", "{:.1%}"),
    "objects_found_with_right_class": ("Objects found with the right class", "{:.1%}"),
    "false_objects": ("False objects, over all frame sets", "{}"),
    "posture_accuracy": ("Posture accuracy", "{:.1%}"),
    "joints_present": ("Joints present", "{:.1%}"),
    "joint_error_mm": ("Mean joint error", "{:.1f} mm"),
    "clear_boxes": ("Clear labelled boxes", "{}"),
    "found_boxes": ("Person boxes found", "{}"),
    "recall": ("Person recall", "{:.3f}"),
    "precision": ("Person precision", "{:.3f}"),
}


def evaluate(
    annotation: Annotated[Path, Argument(help="An annotation folder, or its export as .jsonl.")],
    truth: Annotated[Path, Argument(help="A simulated bag, a .jsonl file, or a .csv of people's boxes.")],
    as_json: Annotated[bool, Option("--json", help="Print the scores as one line of JSON.")] = False,
) -> None:
    """Score an annotation against the truth."""
    from action_annot.evaluation.boxes import score_boxes
    from action_annot.evaluation.inputs import read_jsonl, read_truth
    from action_annot.evaluation.tracks import score

    if annotation.is_dir():
        from action_annot.annotation.store import Annotation

        with Annotation(annotation) as store:
            result = list(store.snapshots())
    else:
        result = list(read_jsonl(annotation))
    is_boxes = truth.suffix.lower() == ".csv"
    scores = asdict(score_boxes(result, truth) if is_boxes else score(result, read_truth(truth)))
    print(json.dumps(scores) if as_json else _table(scores))


def _table(scores: dict[str, Any]) -> str:
    rows = [
        (title, "n/a" if scores[name] is None else form.format(scores[name]))
        for name, (title, form) in _ROWS.items()
        if name in scores
    ]
    rows += [
        (f"  {joint}", f"{error:.1f} mm") for joint, error in scores.get("per_joint_error_mm", {}).items()
    ]
    return "\n".join(f"{title:<36}{value:>10}" for title, value in rows)
