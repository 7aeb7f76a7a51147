"""Reads results and truths, in each form that `evaluate` takes."""

import json
from collections.abc import Iterator
from pathlib import Path

from action_annot.evaluation.errors import EvaluationError
from action_annot.model.snapshot import Snapshot


def read_truth(path: Path) -> Iterator[Snapshot]:
    """From a simulated bag or a .jsonl file."""
    if not path.is_dir():
        return read_jsonl(path)
    if not (path / "truth.jsonl").is_file():
        raise EvaluationError(
            f"{path} holds no truth.jsonl. Give a bag made by `simulate`, a .jsonl file or a people .csv."
        )
    return read_jsonl(path / "truth.jsonl")


def read_jsonl(path: Path) -> Iterator[Snapshot]:
    try:
        with path.open("rb") as file:
            for number, line in enumerate(file, 1):
                if line.strip():
                    yield _parse(line, f"Line {number} of {path}")
    except OSError as error:
        raise EvaluationError(f"Cannot read {path}: {error.strerror}.") from error


def _parse(line: bytes, where: str) -> Snapshot:
    try:
        return Snapshot.from_json(json.loads(line))
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise EvaluationError(f"{where} is not a frame set as `export --format jsonl` writes it.") from error
