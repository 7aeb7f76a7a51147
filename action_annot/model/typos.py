"""Saying what went wrong in a YAML file that a person typed or pasted."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any, get_args, get_origin

from pydantic import BaseModel

_UNSEEN = "\u00a0\u2000-\u200f\u202f\u2060\u3000\ufeff"
_UNSEEN_CAUSE = "a no-break or invisible space, as pasted from a document; retype it with plain spaces"
_CURLY_CAUSE = "curly quotes; use straight ones"
_PASTED = {
    r"^\s*(```|~~~)": "a Markdown fence; delete this line and the closing one",
    rf"(?<!\w)[{_UNSEEN}]|[{_UNSEEN}](?!\w)": _UNSEEN_CAUSE,
    r"^ *\t|:\t": "a tab; use spaces",
    r"(^|[\s\[{,:])[\u2018\u201c\u201e]": _CURLY_CAUSE,
    r"(^|[\s\[,])[\u2010-\u2015\u2212]": "a typographic dash; use the keyboard's -",
    r"\uff1a": "a full-width colon; use the keyboard's :",
}
_UNITS = {"_m_s": "metres a second", "_m2": "square metres", "_m": "metres", "_per_s": "", "_s": "seconds"}
_REWORDED = {
    "model_type": "expected `key: value` lines here, with a space after each colon",
    "dict_type": "expected `name: entry` lines here, with a space after each colon",
    "tuple_type": "expected a list, such as [1, 2]",
    "missing": "this is missing",
}


def pasted_mistakes(text: str) -> list[tuple[int, str]]:
    """The first line with each kind of character that YAML does not take for what it looks like."""
    lines = [re.sub(r"(^|[ \t])#.*", "", line) for line in text.split("\n")]
    found = (
        next(((number, cause) for number, line in enumerate(lines, 1) if re.search(pattern, line)), None)
        for pattern, cause in _PASTED.items()
    )
    return sorted(filter(None, found))


def misread(value: object) -> str | None:
    """Why a name or a value that YAML has accepted is not what it looks like, if so."""
    if isinstance(value, str) and re.search(rf"^[{_UNSEEN}]|[{_UNSEEN}]$", value):
        return _UNSEEN_CAUSE
    if isinstance(value, str) and re.fullmatch("[\u2018\u201c\u201e].*[\u2019\u201c\u201d]", value):
        return _CURLY_CAUSE
    return None


def cause_of(problem: Any, kind: type[BaseModel]) -> str:
    """For one of pydantic's errors in a document of this kind."""
    name, message = problem["type"], problem["msg"].removeprefix("Value error, ")
    key = str(problem["loc"][-1]) if problem["loc"] else ""
    unit = next(
        (f"; give it in {unit}" * bool(unit) for end, unit in _UNITS.items() if key.endswith(end)), ""
    )
    if name == "extra_forbidden":
        return f"unknown key; {suggestion(key, _keys_at(kind, problem['loc'][:-1]))}"
    if name in ("float_parsing", "int_parsing"):
        return f"`{problem['input']}` is not a plain number, with a decimal point and no unit{unit}"
    if name == "too_long" and problem["ctx"]["field_type"] == "Tuple":
        counts = problem["ctx"]["max_length"], problem["ctx"]["actual_length"]
        return "expected at most {} numbers, not {}; write decimals with a point".format(*counts)
    if name == "string_type" and problem["input"] is not None:
        return "expected text; put it in quotes"
    return _REWORDED.get(name, message + unit * name.startswith("less_than"))


def suggestion(name: str, valid: Sequence[str]) -> str:
    # Keys carry their unit, which people leave off.
    close = get_close_matches(name.lower(), valid, 1, 0.7) or [
        key for key in valid if key.startswith(f"{name}_")
    ]
    return (
        f"did you mean `{close[0]}`?"
        if close
        else f"check its indentation, or choose from {', '.join(valid)}"
    )


def _keys_at(kind: Any, place: Sequence[str | int]) -> list[str]:
    if not isinstance(kind, type) or get_origin(kind):
        place = place[1:] if get_origin(kind) in (dict, tuple) else place
        return [key for inner in get_args(kind) for key in _keys_at(inner, place)]
    if not issubclass(kind, BaseModel):
        return []
    fields = kind.model_fields
    return _keys_at(fields[str(place[0])].annotation, place[1:]) if place else list(fields)
