"""The `annotate` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from action_annot.cli.console import note, progress_bar
from action_annot.cli.options import BackgroundSource, CellFile, ExampleFolder, ModelFile, read_cell
from action_annot.model.errors import OutputError


def annotate(
    bags: Annotated[list[Path], Argument(metavar="BAG...", help="rosbag2 folders, or .mcap or .db3 files.")],
    output: Annotated[
        Path, Option("--output", "-o", metavar="DIR", help="Each annotation goes to DIR/<bag name>/.")
    ] = Path("annotations"),
    cell: CellFile = None,
    background: BackgroundSource = None,
    model: ModelFile = None,
    examples: ExampleFolder = None,
    start: Annotated[float | None, Option(help="Skip to this many seconds after the first image.")] = None,
    end: Annotated[float | None, Option(help="Stop this many seconds after the first image.")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an existing annotation.")] = False,
) -> None:
    """Find the people and objects in recordings, with their skeletons, postures and actions."""
    from action_annot.perception.blazepose import BlazePose

    network = BlazePose()  # It loads while the rest is imported.

    from action_annot.annotation import run
    from action_annot.annotation.options import Options
    from action_annot.annotation.writer import check_free
    from action_annot.sensors.bag import bag_name, bag_parts

    options = Options(read_cell(cell, model, examples), background, start, end, overwrite)
    jobs: dict[Path, Path] = {}
    for bag in bags:
        bag_parts(bag)
        folder = output / bag_name(bag)
        if folder in jobs:
            raise OutputError(f"{jobs[folder]} and {bag} would both go to {folder}. Give each its own -o.")
        check_free(folder, overwrite)
        jobs[folder] = bag
    for folder, bag in jobs.items():
        with progress_bar(f"Annotating {folder.name}") as progress:
            summary = run.annotate(bag, folder, options, network, progress)
        for text in summary.notes:
            note(text)
        print(f"{folder}: {summary}")
