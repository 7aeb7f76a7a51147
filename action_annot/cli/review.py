"""The `review` command."""

import re
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from action_annot.cli.console import note
from action_annot.cli.options import CellFile, read_cell

_SCREENSHOT_SIZE = 1920, 1080


def review(
    path: Annotated[
        Path | None,
        Argument(metavar="[ANNOTATION]", help="An annotation, a folder of them, or a bag to annotate."),
    ] = None,
    cell: CellFile = None,
    at: Annotated[
        float | None, Option(metavar="SECONDS", min=0, max=1e7, help="The moment to show first.")
    ] = None,
    size: Annotated[str | None, Option(metavar="WIDTHxHEIGHT", help="Of the window, in pixels.")] = None,
    screenshot: Annotated[
        Path | None, Option(metavar="FILE.png", help="Draw the window into this file. It needs no display.")
    ] = None,
) -> None:
    """Check and correct annotations in a window."""
    if size and not re.fullmatch(r"\d{3,4}x\d{3,4}", size):
        raise BadParameter("Give it as 1366x768.", param_hint="--size")
    if screenshot and not path:
        raise BadParameter("Give the annotation to draw.", param_hint="--screenshot")
    read_cell(cell)
    from action_annot.review import start

    pixels = (int(size.partition("x")[0]), int(size.partition("x")[2])) if size else None
    if screenshot and path:
        for text in start.screenshot(path, cell, at, pixels or _SCREENSHOT_SIZE, screenshot):
            note(text)
        print(screenshot)
    else:
        start.review(path, cell, at, pixels)
