"""Changing entries of a cell file. Its comments, order and line ends stay."""

import shutil
from collections.abc import Mapping
from difflib import SequenceMatcher
from io import StringIO
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq

from action_annot.model.cell_file import load_cell
from action_annot.model.errors import CellFileError
from action_annot.model.staging import staged


def change_cell(path: Path, entries: Mapping[tuple[str, ...], Any], template: Path | None = None) -> None:
    """Sets each entry, given by its keys from the top; None removes one. A result that is invalid is refused.

    It starts from `template`, or else from the file itself if there is one.
    """
    path, yaml, original = path.resolve(), YAML(), b""
    yaml.preserve_quotes, yaml.width = True, 120
    if (source := template or path).exists() or template:
        load_cell(source)
        original = source.read_bytes()
    lines = original.replace(b"\r\n", b"\n")
    document = yaml.load(lines) or yaml.load((lines + b"\nversion: 1\n").lstrip())
    for (*sections, name), value in entries.items():
        node = document
        for section in sections:
            inner = node.get(section) or {}
            if isinstance(inner, CommentedMap) and inner.anchor.value:
                # An alias shares it with other entries, which must not change.
                inner = CommentedMap(inner.items())
            node = _put(node, section, inner)
        if value is None:
            node.pop(name, None)
        else:
            _put(node, name, _as_typed(value))
    yaml.dump(document, dumped := StringIO())
    text = _with_lost_comments(dumped.getvalue(), lines.decode("utf-8-sig", "replace"))
    with staged(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="\r\n" if b"\r\n" in original else "\n")
        try:
            load_cell(draft)
        except CellFileError as error:
            raise CellFileError(str(error).replace(str(draft), f"{path} stays as it is")) from error
        if path.exists():
            shutil.copymode(path, draft)


def _put(node: Any, key: str, value: Any) -> Any:
    """A last entry that carries the comments above the next section stays the last."""
    YAML().dump(node, text := StringIO())
    if key not in node and text.getvalue().rstrip().rpartition("\n")[2].lstrip().startswith("#") and node:
        node.insert(len(node) - 1, key, value)
    else:
        node[key] = value
    return value


def _with_lost_comments(text: str, original: str) -> str:
    """The lines of comment after an entry are a part of it to ruamel, and go when it is replaced."""
    old, new, lines = original.splitlines(), text.splitlines(), []
    present = set(map(str.strip, new))
    for _, start, end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        lost = [
            line for line in old[start:end] if line.lstrip().startswith("#") and line.strip() not in present
        ]
        lines += new[new_start:new_end] + lost
    return "\n".join([*lines, ""])


def _as_typed(value: Any) -> Any:
    """With each list on one line."""
    if isinstance(value, Mapping):
        return {key: _as_typed(one) for key, one in value.items()}
    if isinstance(value, list | tuple):
        value = CommentedSeq(map(_as_typed, value))
        value.fa.set_flow_style()
    return value
