"""The `export` command."""

import re
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from action_annot.cli.console import progress_bar
from action_annot.export.formats import FORMATS
from action_annot.export.selection import Selection
from action_annot.export.split import DEFAULT_SHARES
from action_annot.model.errors import ExportError

_FORMATS_HELP = "\n\n".join(f"{name}: {form.about}." for name, form in FORMATS.items())


def _selects(*names: str, metavar: str | None = None, help: str) -> Any:
    return Option(*names, metavar=metavar, help=help, rich_help_panel="Selection (lists repeat the option)")


def export(
    folders: Annotated[
        list[Path],
        Argument(metavar="ANNOTATION", help="Folders that `annotate` wrote, or a folder of them."),
    ],
    output: Annotated[Path, Option("--output", "-o", metavar="PATH", help="The file or folder to write.")],
    form: Annotated[str, Option("--format", metavar="NAME", help=_FORMATS_HELP)] = "jsonl",
    classes: Annotated[
        list[str] | None, _selects("--class", metavar="NAME", help="person, object, or an item's name.")
    ] = None,
    labels: Annotated[list[str] | None, _selects("--label", metavar="NAME", help="While it holds.")] = None,
    kinds: Annotated[
        list[str] | None, _selects("--kind", metavar="NAME", help="A kind of label: action, posture, tool...")
    ] = None,
    tracks: Annotated[list[int] | None, _selects("--track", metavar="ID", help="A track's id.")] = None,
    start: Annotated[float | None, _selects(metavar="S", help="Seconds from the first frame set.")] = None,
    end: Annotated[float | None, _selects(metavar="S", help="Seconds from the first frame set.")] = None,
    reviewed: Annotated[bool, _selects("--reviewed-only", help="What a person accepted or made.")] = False,
    split: Annotated[
        str, Option(metavar="TRAIN,VAL,TEST", help="The shares of the recordings in each part.")
    ] = ",".join(map(str, DEFAULT_SHARES)),
    blur: Annotated[bool, Option(help="Blur heads in images, video and coloured point clouds.")] = True,
    overwrite: Annotated[
        bool,
        Option("--overwrite", help="Also replace a file that is no export, or an export that was changed."),
    ] = False,
) -> None:
    """Write annotations, with their edits, in a form that other tools read."""
    from action_annot.export import run

    try:
        shares = [float(share) for share in re.split("[,/:]", split)]
    except ValueError as error:
        raise ExportError(f"--split {split} is not three numbers. Give, say, 80,10,10.") from error
    selection = Selection(classes or (), labels or (), kinds or (), tracks or (), start, end, reviewed)
    with progress_bar("Exporting") as progress:
        balance = run.export(
            folders, form, output, selection, split=shares, blur=blur, overwrite=overwrite, progress=progress
        )
    if form not in ("jsonl", "video") or sum(map(len, balance.recordings.values())) > 1:
        print(balance)
    print(output)
