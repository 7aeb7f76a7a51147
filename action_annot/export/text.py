"""Writing JSON, XML and CSV piece by piece, so that users' text stays text."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_FORMULA_STARTS = "=", "+", "-", "@", "\t", "\r", "'"

to_json = json.JSONEncoder(separators=(",", ":"), allow_nan=False).encode


@dataclass(frozen=True)
class Members:
    """A JSON object whose keys and values come one at a time."""

    pairs: Iterable[tuple[Any, Any]]


@dataclass(frozen=True)
class Items:
    """A JSON array whose items come one at a time, each as JSON already."""

    texts: Iterable[str]


def write_json(path: Path, value: Members) -> None:
    """In ASCII, since readers open it in their locale's encoding."""
    with path.open("w", encoding="ascii") as file:
        file.writelines(_pieces(value))


def element(parent: Element | None, tag: str, text: object = None, /, **attributes: object) -> Element:
    """The control characters that XML cannot hold become U+FFFD."""
    values = {name: _NOT_XML.sub("\ufffd", str(value)) for name, value in attributes.items()}
    made = Element(tag, values) if parent is None else SubElement(parent, tag, values)
    made.text = None if text is None else _NOT_XML.sub("\ufffd", str(text))
    return made


@contextmanager
def table(path: Path, heading: str) -> Iterator[Callable[..., object]]:
    """Gives a function that adds a row. `heading` names the columns, with spaces between.

    Spreadsheets need the byte-order mark to read UTF-8, and an apostrophe before what looks like a formula.
    """
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(heading.split())
        yield lambda *cells: writer.writerow(
            f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
            for cell in cells
        )


def _pieces(value: Any) -> Iterator[str]:
    if isinstance(value, Members):
        yield "{"
        for index, (key, member) in enumerate(value.pairs):
            yield f"{',' * bool(index)}\n{to_json(str(key))}:"
            yield from _pieces(member)
        yield "}"
    elif isinstance(value, Items):
        yield "["
        yield from ("," * bool(index) + text for index, text in enumerate(value.texts))
        yield "]"
    else:
        yield to_json(value)
