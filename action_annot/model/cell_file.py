"""Reading a cell file, with messages that name the line."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.constructor import DuplicateKeyError
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError

from action_annot.model.cell import Cell
from action_annot.model.errors import CellFileError
from action_annot.model.section import Keys, Lines, Section
from action_annot.model.typos import cause_of, misread, pasted_mistakes

SectionT = TypeVar("SectionT", bound=Section)
_MAX_DEPTH = 8


def load_cell(path: Path, folder: Path | None = None) -> Cell:
    """Its paths count from `folder`, or else from its own."""
    cell, lines = _load(path, Cell, folder)
    # Even an empty file says something, which tells it from no file.
    return cell.model_copy(update={"version": cell.version}).read_from(lines)


def load_section(path: Path, kind: type[SectionT]) -> SectionT:
    """Any other YAML file that people type."""
    return _load(path, kind, None)[0]


def _load(path: Path, kind: type[SectionT], folder: Path | None) -> tuple[SectionT, Lines]:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise CellFileError(f"Cannot read {path}: {error.strerror}.") from error
    try:
        return _validate(_parse(content, path), path, kind, folder or path.absolute().parent)
    except CellFileError as error:
        # What YAML then stumbles over can be lines away.
        mistakes = pasted_mistakes(content.decode("utf-8-sig", "replace")) if b"\0" not in content else []
        causes = [f"{path}, line {line}: {cause}." for line, cause in mistakes]
        raise CellFileError("\n".join([*causes, str(error)])) from error


def _parse(content: bytes, path: Path) -> Any:
    try:
        return YAML().load(content)
    except DuplicateKeyError as error:
        key, line = error.problem.partition(" with value")[0], error.problem_mark.line + 1
        raise CellFileError(f"{path}, line {line}: {key}; keep one, or merge the two.") from error
    except MarkedYAMLError as error:
        begun = f" ({error.context} at line {error.context_mark.line + 1})" if error.context_mark else ""
        raise CellFileError(f"{path}, line {error.problem_mark.line + 1}: {error.problem}{begun}.") from error
    except ReaderError as error:
        line = content[: error.position].count(b"\n") + 1
        raise CellFileError(f"{path}, line {line}: this is not UTF-8 text. Save it as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        raise CellFileError(f"{path} is not valid YAML: {error}.") from error


def _validate(document: Any, path: Path, kind: type[SectionT], folder: Path) -> tuple[SectionT, Lines]:
    entries = list(_entries(document, ()))
    lines = Lines(path, {keys: line for keys, line, _ in entries})
    for keys, _, value in entries:
        if cause := misread(keys[-1]) or misread(value):
            raise CellFileError(lines.blame(keys, cause))
    try:
        return kind.model_validate(document, context=folder), lines
    except ValidationError as error:
        problems = (lines.blame(problem["loc"], cause_of(problem, kind)) for problem in error.errors())
        raise CellFileError("\n".join(problems)) from error


def _entries(node: Any, keys: Keys) -> Iterator[tuple[Keys, int, Any]]:
    """Each with its line and its value."""
    if isinstance(node, CommentedMap | CommentedSeq) and len(keys) < _MAX_DEPTH:
        for key, place in (node.lc.data or {}).items():
            yield (*keys, key), place[0] + 1, node[key]
            yield from _entries(node[key], (*keys, key))


def with_settings(cell: Cell, given: Mapping[tuple[str, str], object]) -> Cell:
    """`given` holds values by section and name."""
    document = cell.model_dump()
    for (section, name), value in given.items():
        document["settings"][section][name] = value
    try:
        return Cell.model_validate(document).read_from(cell.lines)
    except ValidationError as error:
        problems = (
            f"{'.'.join(map(str, problem['loc'][1:]))}: {problem['msg']}." for problem in error.errors()
        )
        raise CellFileError(" ".join(problems)) from error
