"""The result of one check."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from action_annot.model.errors import ActionAnnotError


class Grade(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAULT = "fault"


@dataclass(frozen=True)
class Finding:
    """Unless it is fine, the text names cause and remedy."""

    grade: Grade
    area: str
    text: str


def attempt(area: str, action: Callable[[], object], success: str) -> Finding:
    """The product's own refusal is the diagnosis."""
    try:
        action()
    except ActionAnnotError as error:
        return Finding(Grade.FAULT, area, str(error))
    return Finding(Grade.OK, area, success)
