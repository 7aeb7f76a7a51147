"""Training a recogniser on clips that each show one action."""

from collections.abc import Sequence
from itertools import count

import numpy as np

from action_annot.model.clip import Clip
from action_annot.model.errors import ClipError
from action_annot.model.on_progress import OnProgress
from action_annot.training.action_examples import Take
from action_annot.training.action_recipe import Recipe
from action_annot.training.action_scores import Confusion
from action_annot.training.action_training import Trainer

Labelled = Sequence[tuple[str, Clip]]

_HELD_OUT_SHARE, _FIRST_SHARE = 0.2, 0.4
_STEPS_PER_ROOT_OF_CLIPS, _STEPS = 150, (1200, 12000)


def train_on_clips(
    clips: Labelled, recipe: Recipe, progress: OnProgress = lambda *_: None
) -> tuple[Trainer, Confusion | None]:
    """Also gives the result on the clips that were held out at first, if any label had one to spare."""
    if len(names := {label for label, _ in clips}) < 2:
        found = f"only of {names.pop()}" if names else "of none"
        raise ClipError(f"Training needs clips of two labels or more, and found clips {found}.")
    steps = recipe.steps or int(np.clip(_STEPS_PER_ROOT_OF_CLIPS * np.sqrt(len(clips)), *_STEPS))
    kept, held_out = _split(clips)
    trainer, done = Trainer(_takes(clips), recipe, {}), count(1)
    first_steps = round(_FIRST_SHARE * steps)
    trainer.learn(_takes(kept), first_steps, lambda: progress(next(done), steps))
    trainer.calibrate(_takes(held_out or kept))
    confusion = Confusion.of(trainer.recogniser, held_out) if held_out else None
    trainer.learn_on(_takes(clips), steps - first_steps, lambda: progress(next(done), steps))
    trainer.card |= {"steps": steps, "clips": len(clips), "held_out": confusion and confusion.accuracy}
    return trainer, confusion


def _split(clips: Labelled) -> tuple[Labelled, Labelled]:
    """The last clips of each label are held out. Neighbours are alike, so random ones would flatter."""
    kept, held_out = [], []
    for name in dict.fromkeys(label for label, _ in clips):
        own = [entry for entry in clips if entry[0] == name]
        cut = len(own) - max(round(_HELD_OUT_SHARE * len(own)), len(own) > 1)
        kept += own[:cut]
        held_out += own[cut:]
    return kept, held_out


def _takes(clips: Labelled) -> list[Take]:
    return [Take(clip, [(label, 0, clip.duration_s)]) for label, clip in clips]
