"""Users' text as the name of one file or folder, and back."""

import re
from urllib.parse import unquote

from action_annot.model.errors import OutputError

# What some file system refuses, or takes for a path or a hidden file; and what begins an option or a formula.
_UNSAFE = re.compile(r'[\x00-\x1f\x7f/\\:*?"<>|%]|^[-.=+@ ]|[. ]$')
_MAX_BYTES = 200


def file_name(text: str) -> str:
    """Percent-encodes what is unsafe. The letters of every script stay."""
    name = _UNSAFE.sub(lambda found: f"%{ord(found[0]):02X}", text)
    if len(name.encode()) > _MAX_BYTES:
        raise OutputError(f"{text!r} is too long to name a file. Shorten it to {_MAX_BYTES} bytes.")
    return name


def text_of(name: str) -> str:
    return unquote(name)
