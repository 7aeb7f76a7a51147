"""The `calibrate` command."""

from math import isfinite, radians
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

from action_annot.cli.console import note, progress_bar
from action_annot.cli.options import read_cell
from action_annot.drawing.columns import in_columns
from action_annot.model.errors import CalibrationError

if TYPE_CHECKING:
    from action_annot.calibration.run import Calibration

_MAX_ORIGIN_M = 100


def calibrate(
    bag: Annotated[Path, Argument(metavar="BAG", help="A recording of one person walking around.")],
    output: Annotated[
        Path, Option("--output", "-o", metavar="CELL.yaml", help="The picture goes beside it.")
    ] = Path("cell.yaml"),
    cell: Annotated[
        Path | None,
        Option("--cell", metavar="CELL.yaml", help="Start from this file. Its world frame is kept."),
    ] = None,
    origin: Annotated[
        tuple[float, float, float] | None,
        Option(
            metavar="X Y DEGREES", help="Move the world's origin and x axis to this place in the picture."
        ),
    ] = None,
    overwrite: Annotated[
        bool, Option("--overwrite", help="Replace the poses in an existing output, and keep the rest.")
    ] = False,
) -> None:
    """Find the floor and every sensor's pose, write them to a cell file, and draw the blind spots."""
    from action_annot.calibration import run
    from action_annot.calibration.coverage import Coverage
    from action_annot.calibration.entries import check_output, pose_entries
    from action_annot.calibration.layout import draw_layout
    from action_annot.calibration.world import origin_at
    from action_annot.model.cell_writing import change_cell
    from action_annot.model.staging import staged
    from action_annot.perception.pose_choice import load_pose_network

    if origin and not (all(map(isfinite, origin)) and max(map(abs, origin[:2])) <= _MAX_ORIGIN_M):
        raise BadParameter("give x and y in metres, and the angle in degrees.", param_hint="--origin")
    check_output(output, cell, overwrite=overwrite)
    given = read_cell(cell or (output if output.exists() else None))
    with progress_bar(f"Calibrating on {bag.name}") as progress:
        result = run.calibrate(bag, given, load_pose_network(given.pose_network), progress)
    if origin:
        result = result.moved(origin_at(origin[0], origin[1], radians(origin[2])))
    change_cell(output, pose_entries(view.sensor for view in result.views), template=cell)
    coverage, picture = Coverage.of(result.views, given), output.with_name(f"{output.stem}_layout.png")
    with staged(picture) as draft:
        draw_layout(result.views, coverage, given).savefig(draft)
    for text in result.notes:
        note(text)
    print(_table(result))
    print(
        "Floor seen by no sensor {:.1f} m², by one {:.1f} m², by more {:.1f} m².".format(*coverage.areas_m2())
    )
    print(f"Wrote {output} and {picture}.")
    if result.unplaced:
        raise CalibrationError("\n".join(run.why_unplaced(result.unplaced)))


def _table(result: "Calibration") -> str:
    rows = [["sensor", "x (m)", "y (m)", "z (m)", "walker", "surfaces", "floor marks", "moved"]]
    for view in result.views:
        residuals = vars(result.residuals[view.sensor.name]).values()
        lengths = ["-" if length_m is None else f"{1000 * length_m:.0f} mm" for length_m in residuals]
        rows.append([view.sensor.name, *(f"{value:z.3f}" for value in view.sensor.view.position), *lengths])
    return in_columns(rows, has_numbers=True)
