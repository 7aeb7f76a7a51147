"""The `train` command."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from action_annot.cli.console import note, progress_bar
from action_annot.model.errors import OutputError, WeightsError
from action_annot.model.staging import staged
from action_annot.training.action_recipe import Recipe

if TYPE_CHECKING:
    from action_annot.model.clip import Clip

_DEFAULT = Recipe()


def train(
    folders: Annotated[
        list[Path],
        Argument(metavar="FOLDER...", help="Annotations, or folders with a sub-folder of clips per label."),
    ],
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The model file to write.")],
    test: Annotated[
        list[Path] | None, Option(metavar="FOLDER", help="Also score the finished model on these clips.")
    ] = None,
    window: Annotated[
        float, Option(min=0.5, max=30, help="The seconds that the model sees at a time.")
    ] = _DEFAULT.window_s,
    normalise: Annotated[bool, Option(help="Take out body size and heading.")] = _DEFAULT.normalise,
    joint_removal: Annotated[bool, Option(help="Hide limbs at random.")] = _DEFAULT.joint_removal,
    noise: Annotated[bool, Option(help="Add a body tracker's errors.")] = _DEFAULT.noise,
    time_augmentation: Annotated[
        bool, Option(help="Crop at random, and vary pace and frame rate.")
    ] = _DEFAULT.time_augmentation,
    body_augmentation: Annotated[
        bool, Option(help="Mirror, tilt and vary proportions.")
    ] = _DEFAULT.body_augmentation,
    steps: Annotated[
        int | None, Option(min=10, help="Batches to learn from.", show_default="by the number of clips")
    ] = None,
    seed: Annotated[int, Option(min=0, help="Decides the first weights and the batches.")] = _DEFAULT.seed,
) -> None:
    """Train an action recogniser, on a GPU if there is one."""
    _check_replaceable(output)
    clips, test_clips = read_labelled(folders), read_labelled(test or [])

    from action_annot.training.action_scores import Confusion
    from action_annot.training.from_clips import train_on_clips

    switches = normalise, joint_removal, noise, time_augmentation, body_augmentation
    with staged(output) as draft, progress_bar("Training") as progress:
        trainer, held_out = train_on_clips(clips, Recipe(window, *switches, steps, seed=seed), progress)
        trainer.save(draft)
    if held_out:
        print(f"Held-out accuracy: {held_out.accuracy:.1%} of {held_out.total} clips\n{held_out}")
    else:
        note("No label has two clips, so none was held out, and the accuracy is not known.")
    if test_clips:
        tested = Confusion.of(trainer.recogniser, test_clips)
        print(f"Test accuracy: {tested.accuracy:.1%} of {tested.total} clips\n{tested}")
    print(f"{output}: {len(trainer.card['labels']) - 1} labels, from {len(clips)} clips")


def _check_replaceable(output: Path) -> None:
    from action_annot.actions.recogniser import Recogniser

    if os.path.lexists(output) and not (output.is_file() and output.stat().st_size == 0):
        try:
            Recogniser.load(output)
        except WeightsError as error:
            raise OutputError(f"{output} exists and is not a recogniser. Choose another -o.") from error
        note(f"The model {output} will be replaced.")


def read_labelled(folders: Sequence[Path]) -> list[tuple[str, "Clip"]]:
    from action_annot.actions.clip_actions import MIN_CLIP_S, is_long_enough
    from action_annot.annotation.clips import labelled_clips_of
    from action_annot.annotation.store import DATABASE
    from action_annot.sensors.clip_file import labelled_clips, read_clip

    annotations, others = list[Path](), list[Path]()
    for folder in folders:
        inside = [path.parent for path in (*folder.glob(DATABASE), *sorted(folder.glob(f"*/{DATABASE}")))]
        annotations += inside
        others += [] if inside else [folder]
    found = [(label, read_clip(path)) for label, path in labelled_clips(others)]
    found += [entry for folder in dict.fromkeys(annotations) for entry in labelled_clips_of(folder)]
    clips = []
    for label, clip in found:
        if is_long_enough(clip):
            clips.append((label, clip))
        else:
            note(f"Left out {clip.source}: it is too short. An action needs {MIN_CLIP_S} s, and two frames.")
    return clips
