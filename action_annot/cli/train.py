"""The `train` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from action_annot.cli.console import note, progress_bar
from action_annot.training.action_recipe import Recipe

_DEFAULT = Recipe()


def train(
    folders: Annotated[
        list[Path],
        Argument(metavar="FOLDER", help="Annotations, or folders with a sub-folder of clips per label."),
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
    pretrained: Annotated[bool, Option(help="Start from the shipped model.")] = _DEFAULT.pretrained,
    steps: Annotated[
        int | None, Option(min=10, help="Batches to learn from.", show_default="by the number of clips")
    ] = None,
    seed: Annotated[int, Option(min=0, help="Decides the first weights and the batches.")] = _DEFAULT.seed,
) -> None:
    """Train an action recogniser, on a GPU if there is one."""
    from action_annot.training import run

    switches = normalise, joint_removal, noise, time_augmentation, body_augmentation, pretrained
    with progress_bar("Training") as progress:
        done = run.train(folders, output, Recipe(window, *switches, steps, seed), test or [], progress, note)
    if not done.held_out:
        note("No label has two clips, so none was held out, and the accuracy is not known.")
    for name, scores in (("Held-out", done.held_out), ("Test", done.tested)):
        if scores:
            print(f"{name} accuracy: {scores.accuracy:.1%} of {scores.total} clips\n{scores}")
    print(f"{output}: {len(done.labels)} labels, from {done.clips} clips")
