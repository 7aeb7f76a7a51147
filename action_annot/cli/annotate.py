"""The `annotate` command."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

from action_annot.cli.console import note, progress_bar
from action_annot.cli.options import (
    BackgroundSource,
    CellFile,
    DeviceChoice,
    ExampleFolder,
    ModelFile,
    read_cell,
    use_device,
)
from action_annot.drawing.columns import in_columns
from action_annot.model.device import VARIABLE

if TYPE_CHECKING:
    from action_annot.batch.job import Outcome


def annotate(
    bags: Annotated[
        list[Path],
        Argument(
            metavar="BAG", help="Recordings, or folders to search for them. Annotations are relabelled."
        ),
    ],
    output: Annotated[
        Path, Option("--output", "-o", metavar="DIR", help="Each annotation goes to DIR/<bag name>/.")
    ] = Path("annotations"),
    cell: CellFile = None,
    background: BackgroundSource = None,
    model: ModelFile = None,
    examples: ExampleFolder = None,
    start: Annotated[float | None, Option(help="Skip to this many seconds after the first image.")] = None,
    end: Annotated[float | None, Option(help="Stop this many seconds after the first image.")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Redo what is up to date, too.")] = False,
    jobs: Annotated[
        int | None, Option("--jobs", "-j", min=1, help="Bags at a time.", show_default="one for each core")
    ] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster.")] = None,
    device: DeviceChoice = None,
) -> None:
    """Find the people and objects in recordings, with their skeletons, postures and actions."""
    from action_annot.annotation.options import Options
    from action_annot.batch.plan import plan
    from action_annot.batch.run import carry_out, refuse_failures

    if device and scheduler:
        raise BadParameter(f"Dask workers choose their own. Set {VARIABLE} there.", param_hint="--device")
    use_device(device)
    steps = plan(bags, output, Options(read_cell(cell, model, examples), background, start, end, overwrite))
    is_single = len(steps) == 1
    with progress_bar(f"Annotating {steps[0].source.name}" if is_single else "Annotating") as progress:
        outcomes = carry_out(steps, jobs, scheduler, progress, (lambda _: None) if is_single else _log)
    if not is_single:
        print(_table(outcomes), flush=True)
    refuse_failures(outcomes)
    if is_single:
        _show(outcomes[0])


def _log(outcome: "Outcome") -> None:
    summary = outcome.summary
    note(f"{outcome.source}: {outcome.status}" + (f", {summary.headline}" if summary else ""))
    for text in outcome.notes:
        note(f"  {text}")


def _show(outcome: "Outcome") -> None:
    if outcome.summary and outcome.reason:
        note(f"{outcome.status.capitalize()} ({outcome.reason}).")
    for text in outcome.notes:
        note(text)
    print(f"{outcome.folder}: {outcome.summary or 'up to date, skipped'}")


def _table(outcomes: list["Outcome"]) -> str:
    """Failures come last, where they are seen."""
    outcomes = sorted(outcomes, key=lambda one: one.status == "failed")
    rows = [("Result", "Source", "Annotation", "Remark")]
    for one in outcomes:
        remark = " ".join(one.reason.splitlines())
        if one.losses:
            remark += f"; edits that no longer fit: {len(one.losses)}"
        rows.append((one.status, str(one.source), str(one.folder or "-"), remark))
    counts = Counter(one.status for one in outcomes)
    return in_columns(rows) + "\n" + ", ".join(f"{count} {status}" for status, count in counts.items())
