"""The commands as functions: see docs/python.md. Nothing is printed, and torch loads only to train."""

import logging
import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from action_annot.annotation.editor import Editor
from action_annot.annotation.options import Options
from action_annot.annotation.store import Annotation
from action_annot.batch.job import Outcome
from action_annot.batch.plan import plan
from action_annot.batch.run import carry_out, refuse_failures
from action_annot.export.run import export
from action_annot.export.selection import Selection
from action_annot.model.cell import Cell
from action_annot.model.cell_file import load_cell
from action_annot.model.errors import ActionAnnotError, BatchError
from action_annot.model.on_progress import OnProgress
from action_annot.model.skeleton import JOINT_NAMES
from action_annot.training.action_recipe import Recipe

if TYPE_CHECKING:
    from action_annot.training.run import Training

__all__ = [
    "JOINT_NAMES",
    "ActionAnnotError",
    "Annotation",
    "BatchError",
    "Cell",
    "Editor",
    "Outcome",
    "Recipe",
    "Selection",
    "annotate",
    "edit",
    "export",
    "open_annotation",
    "train",
]

AnyPath = str | os.PathLike[str]
AnyPaths = AnyPath | Iterable[AnyPath]


def annotate(
    bags: AnyPaths,
    output: AnyPath = "annotations",
    *,
    cell: AnyPath | Cell | None = None,
    background: AnyPath | None = None,
    model: AnyPath | None = None,
    examples: AnyPath | None = None,
    start_s: float | None = None,
    end_s: float | None = None,
    overwrite: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: OnProgress = lambda done, total: None,
) -> list[Outcome]:
    """An outcome for each recording or annotation found. If any fails, raises once the rest are done."""
    cell = cell if isinstance(cell, Cell) else load_cell(Path(cell)) if cell else Cell()
    options = Options(
        cell.with_actions(_path(model), _path(examples)), _path(background), start_s, end_s, overwrite
    )
    outcomes = carry_out(plan(paths_of(bags), Path(output), options), jobs, scheduler, progress)
    refuse_failures(outcomes)
    return outcomes


def open_annotation(folder: AnyPath) -> Annotation:
    """To read, with the manual edits. Use it in a `with` block."""
    return Annotation(Path(folder))


def edit(folder: AnyPath) -> Editor:
    """To read and to change, as the review window does. Use it in a `with` block."""
    return Editor(Path(folder))


def train(
    folders: AnyPaths,
    output: AnyPath,
    recipe: Recipe | None = None,
    *,
    test: AnyPaths = (),
    progress: OnProgress = lambda done, total: None,
) -> "Training":
    """Writes a recogniser, from annotations or from folders with a sub-folder of clips for each label."""
    from action_annot.training import run

    note = logging.getLogger(__name__).warning
    return run.train(paths_of(folders), Path(output), recipe or Recipe(), paths_of(test), progress, note)


def paths_of(given: AnyPaths) -> list[Path]:
    return [Path(given)] if isinstance(given, str | os.PathLike) else [Path(one) for one in given]


def _path(given: AnyPath | None) -> Path | None:
    return Path(given) if given else None
