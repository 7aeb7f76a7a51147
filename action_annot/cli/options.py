"""Options that several commands share."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from action_annot.model.device import VARIABLE, Device, chosen_device

if TYPE_CHECKING:
    from action_annot.model.cell import Cell

CellFile = Annotated[
    Path | None, Option("--cell", metavar="CELL.yaml", help="Sensor poses, the workspace and settings.")
]
BackgroundSource = Annotated[
    Path | None,
    Option(
        "--background",
        metavar="EMPTY_BAG",
        help="A bag of the empty cell, or an annotation or .npz whose background to reuse.",
        show_default="learned from the recording",
    ),
]
ModelFile = Annotated[
    Path | None,
    Option("--model", metavar="MODEL", help="A recogniser from `train`.", show_default="the shipped one"),
]
ExampleFolder = Annotated[
    Path | None,
    Option("--examples", metavar="FOLDER", help="Has a sub-folder of example clips for each label."),
]
DeviceChoice = Annotated[
    Device | None, Option("--device", help="Where the networks run.", show_default=f"${VARIABLE}, or cpu")
]


def use_device(device: Device | None) -> None:
    """For this process and those that it starts. Refuses a GPU that cannot be used, before any work."""
    if device:
        os.environ[VARIABLE] = device
    if chosen_device() == Device.CUDA:
        from action_annot.actions.recogniser import Recogniser

        Recogniser.load()


def read_cell(path: Path | None, model: Path | None = None, examples: Path | None = None) -> "Cell":
    from action_annot.model.cell import Cell
    from action_annot.model.cell_file import load_cell

    return (load_cell(path) if path else Cell()).with_actions(model, examples)
