"""Training a recogniser, from folders to the model file."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from action_annot.actions.recogniser import Recogniser
from action_annot.model.errors import OutputError, WeightsError
from action_annot.model.on_progress import OnProgress
from action_annot.model.staging import staged
from action_annot.training.action_recipe import Recipe
from action_annot.training.action_scores import Confusion
from action_annot.training.labelled import read_labelled


@dataclass(frozen=True)
class Training:
    """The `labels` are without `unknown`. `held_out` is None if no label had a clip to spare."""

    labels: tuple[str, ...]
    clips: int
    held_out: Confusion | None
    tested: Confusion | None


def train(
    folders: Sequence[Path],
    output: Path,
    recipe: Recipe,
    test: Sequence[Path],
    progress: OnProgress,
    note: Callable[[str], object],
) -> Training:
    if _holds_a_model(output):
        note(f"The model {output} will be replaced.")
    clips, test_clips = read_labelled(folders, note), read_labelled(test, note)

    from action_annot.training.from_clips import train_on_clips  # A refusal need not wait for torch.

    with staged(output) as draft:
        trainer, held_out = train_on_clips(clips, recipe, progress)
        trainer.save(draft)
    tested = Confusion.of(trainer.recogniser, test_clips) if test_clips else None
    return Training(tuple(trainer.card["labels"][:-1]), len(clips), held_out, tested)


def _holds_a_model(output: Path) -> bool:
    """Refuses anything else that would be lost."""
    if not os.path.lexists(output) or (output.is_file() and output.stat().st_size == 0):
        return False
    try:
        Recogniser.load(output)
    except WeightsError as error:
        raise OutputError(f"{output} exists and is not a recogniser. Choose another -o.") from error
    return True
