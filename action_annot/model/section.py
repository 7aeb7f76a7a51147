"""The base of everything in a cell file."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    PositiveFloat,
    ValidationInfo,
    model_validator,
)

_MAX_COORDINATE_M, _MAX_HEIGHT_M, _MAX_LENGTH_M = 200, 30, 25
_MAX_ANGLE_RAD = 6.3

Keys = tuple[str | int, ...]
"""The way to an entry, from the top of its file."""


class Section(BaseModel):
    """A part of the cell file. Unknown keys and non-finite numbers are refused."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _may_be_empty(cls, given: Any) -> Any:
        """YAML reads a heading with nothing under it as null."""
        if not isinstance(given, Mapping):
            return {} if given is None else given
        tables = {name for name, one in cls.model_fields.items() if one.default_factory is dict}
        return {key: {} if value is None and key in tables else value for key, value in given.items()}


@dataclass(frozen=True)
class Lines:
    """Where a file has its entries. Two files that say the same are equal, so this never differs."""

    path: Path | None = field(default=None, compare=False)
    numbers: Mapping[Keys, int] = field(default_factory=dict, compare=False)

    def blame(self, keys: Keys, cause: str) -> str:
        """A message with the line of the deepest of the keys that the file has."""
        starts = (keys[:depth] for depth in range(len(keys), 0, -1))
        line = next((self.numbers[start] for start in starts if start in self.numbers), 1)
        source = f"{self.path}, line {line}:" if self.path else "In the cell file,"
        return f"{source} {'.'.join(map(str, keys)) or 'top level'}: {cause}{'.' * (cause[-1] != '?')}"


NO_LINES = Lines()


def _near_origin(point: tuple[float, ...]) -> tuple[float, ...]:
    if max(map(abs, point)) > _MAX_COORDINATE_M:
        raise ValueError(f"lies over {_MAX_COORDINATE_M} m from the origin; give it in metres")
    return point


def _near_floor(point: tuple[float, ...]) -> tuple[float, ...]:
    if abs(point[2]) > _MAX_HEIGHT_M:
        raise ValueError(f"lies over {_MAX_HEIGHT_M} m from the floor; give it in metres")
    return point


def _in_metres(length: float) -> float:
    if abs(length) > _MAX_LENGTH_M:
        raise ValueError(f"is over {_MAX_LENGTH_M} m; give it in metres")
    return length


def _in_radians(angle: float) -> float:
    if abs(angle) > _MAX_ANGLE_RAD:
        raise ValueError("is over a full turn; give it in radians")
    return angle


def _beside_cell_file(path: Path, info: ValidationInfo) -> Path:
    """The context of validation is the cell file's folder."""
    return Path(info.context or "", path.expanduser())


Place = Annotated[tuple[float, float], AfterValidator(_near_origin)]
Point = Annotated[tuple[float, float, float], AfterValidator(_near_origin), AfterValidator(_near_floor)]
Length = Annotated[PositiveFloat, AfterValidator(_in_metres)]
Angle = Annotated[float, AfterValidator(_in_radians)]
CellPath = Annotated[Path, AfterValidator(_beside_cell_file)]
