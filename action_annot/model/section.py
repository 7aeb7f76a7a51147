"""The base of everything in a cell file."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationInfo

_MAX_COORDINATE_M = 200


class Section(BaseModel):
    """A part of the cell file. Unknown keys and non-finite numbers are refused."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def _in_metres(point: tuple[float, float, float]) -> tuple[float, float, float]:
    if max(map(abs, point)) > _MAX_COORDINATE_M:
        raise ValueError(f"lies over {_MAX_COORDINATE_M} m from the origin; give it in metres")
    return point


def _beside_cell_file(path: Path, info: ValidationInfo) -> Path:
    """The context of validation is the cell file's folder."""
    return Path(info.context or "", path.expanduser())


Point = Annotated[tuple[float, float, float], AfterValidator(_in_metres)]
CellPath = Annotated[Path, AfterValidator(_beside_cell_file)]
