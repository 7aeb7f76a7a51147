"""Reading a cell file, with messages that name the line."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from action_annot.model.cell import Cell
from action_annot.model.errors import CellFileError
from action_annot.model.section import Section

SectionT = TypeVar("SectionT", bound=Section)


def load_cell(path: Path) -> Cell:
    return load_section(path, Cell)


def load_section(path: Path, kind: type[SectionT]) -> SectionT:
    try:
        document = YAML().load(path.read_bytes())
    except OSError as error:
        raise CellFileError(f"Cannot read the cell file {path}: {error.strerror}.") from error
    except MarkedYAMLError as error:
        raise CellFileError(f"{path}, line {error.problem_mark.line + 1}: {error.problem}.") from error
    except YAMLError as error:
        raise CellFileError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error
    try:
        return kind.model_validate({} if document is None else document, context=path.absolute().parent)
    except ValidationError as error:
        problems = (_describe(document, problem) for problem in error.errors())
        raise CellFileError("\n".join(f"{path}, {problem}" for problem in problems)) from error


def _describe(document: Any, problem: Any) -> str:
    reworded = {
        "extra_forbidden": "unknown key; check its spelling and indentation",
        "model_type": "expected `key: value` lines here",
    }
    cause = reworded.get(problem["type"], problem["msg"].removeprefix("Value error, "))
    place = ".".join(map(str, problem["loc"])) or "top level"
    return f"line {_line_of(document, problem['loc'])}: {place}: {cause}."


def _line_of(node: Any, keys: Sequence[str | int]) -> int:
    """The line of the deepest of the keys that the file has."""
    line = 0
    with suppress(LookupError, AttributeError, TypeError):
        for key in keys:
            line, node = node.lc.data[key][0], node[key]
    return line + 1


def with_settings(cell: Cell, given: Mapping[tuple[str, str], object]) -> Cell:
    """`given` holds values by section and name."""
    document = cell.model_dump()
    for (section, name), value in given.items():
        document["settings"][section][name] = value
    try:
        return Cell.model_validate(document)
    except ValidationError as error:
        problems = (
            f"{'.'.join(map(str, problem['loc'][1:]))}: {problem['msg']}." for problem in error.errors()
        )
        raise CellFileError(" ".join(problems)) from error
