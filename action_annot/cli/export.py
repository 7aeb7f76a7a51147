"""The `export` command."""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from action_annot.cli.console import progress_bar
from action_annot.model.errors import OutputError
from action_annot.model.staging import staged


def export(
    folders: Annotated[list[Path], Argument(metavar="ANNOTATION...", help="Folders that `annotate` wrote.")],
    output: Annotated[Path, Option("--output", "-o", metavar="PATH", help="The file to write.")],
    form: Annotated[
        Literal["jsonl", "video"],
        Option("--format", help="jsonl: a line for each frame set. video: the result drawn on the images."),
    ] = "jsonl",
    blur: Annotated[bool, Option(help="Blur the heads of the people found, in video.")] = True,
) -> None:
    """Write annotations in a form that other tools read."""
    from action_annot.annotation.store import BACKGROUND, DATABASE, Annotation

    if output.name in (DATABASE, BACKGROUND, "metadata.yaml") or output.suffix in (".mcap", ".db3"):
        raise OutputError(f"{output} is named like part of an annotation or a bag. Choose another output.")
    if form == "video" and len(folders) > 1:
        raise OutputError("A video shows one annotation. Export each by itself.")
    with ExitStack() as stack:
        annotations = [stack.enter_context(Annotation(folder)) for folder in folders]
        draft = stack.enter_context(staged(output))
        if form == "jsonl":
            from action_annot.export.jsonl import write_jsonl

            write_jsonl(annotations, draft)
        else:
            from action_annot.export.video import write_video

            write_video(annotations[0], draft, blur, stack.enter_context(progress_bar("Drawing")))
    print(output)
