"""The `demo` command."""

from itertools import count
from pathlib import Path
from typing import Annotated

from typer import Option

from action_annot.cli.annotate import annotate
from action_annot.cli.evaluate import evaluate
from action_annot.cli.export import export
from action_annot.cli.simulate import simulate


def demo(
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="DIR",
            help="A new folder.",
            show_default="demo, or demo-2 if that exists",
        ),
    ] = None,
) -> None:
    """Simulate a short scene, annotate it, score the result, and draw it as a video."""
    free = (
        path for number in count(1) if not (path := Path(f"demo-{number}" if number > 1 else "demo")).exists()
    )
    output = output or next(free)
    bag, annotation = output / "cell", output / "annotations" / "cell"
    simulate(bag, scene="demo")
    annotate([bag], annotation.parent)
    print("Scores against the simulator's truth:")
    evaluate(annotation, bag)
    export([annotation], output / "overlay.mp4", form="video", blur=False)
