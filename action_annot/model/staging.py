"""Writing a file or a folder so that it appears whole or not at all."""

import fcntl
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from action_annot.model.errors import OutputError

_NEW, _OLD, _LOCK = "new", "old", "lock"


@contextmanager
def staged(
    output: Path, *, replace_folder: bool = False, scratch: Path | None = None, last: str | None = None
) -> Iterator[Path]:
    """Gives the path to write, in a hidden folder beside `output`, and moves it there after success.

    With `scratch`, the path lies in that folder instead, and what is written there must be a folder.
    With `last`, an existing folder stays and takes the files of the new one, the one of that name last.
    """
    try:
        with _hidden_beside(output) as hidden:
            draft = hidden / _NEW / output.name
            draft.parent.mkdir()
            if scratch:
                with TemporaryDirectory(dir=scratch) as local:
                    yield Path(local, output.name)
                    shutil.copytree(Path(local, output.name), draft)
            else:
                yield draft
            if last and output.is_dir():
                for file in sorted(draft.iterdir(), key=lambda file: file.name == last):
                    file.replace(output / file.name)
                return
            if replace_folder and output.is_dir():
                (hidden / _OLD).mkdir()
                output.rename(hidden / _OLD / output.name)
            draft.replace(output)
    except OSError as error:
        other = Path(error.filename).absolute() if isinstance(error.filename, str | Path) else None
        if other and ".unfinished." not in str(other) and not output.absolute().is_relative_to(other):
            raise OutputError(f"Cannot make {output}: {other}: {error.strerror}.") from error
        raise OutputError(
            f"Cannot write {output}: {error.strerror or error}. Choose another output."
        ) from error


def clear_leftovers(folder: Path) -> None:
    """Undoes what killed runs left in a folder. A run that is still going holds its lock, and is spared."""
    for path in folder.glob(f".*.unfinished.*/{_LOCK}"):
        with suppress(OSError):
            with path.open("r+b") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                # Where locks do not reach other hosts, its owner must not find half a draft to publish.
                hidden = path.parent.rename(f"{path.parent}~")
            _remove(hidden)


@contextmanager
def _hidden_beside(output: Path) -> Iterator[Path]:
    output.parent.mkdir(parents=True, exist_ok=True)
    hidden = Path(mkdtemp(prefix=f".{output.name}.unfinished.", dir=output.parent))
    try:
        with (hidden / "unlocked").open("wb") as lock:
            with suppress(OSError):  # On a file system without locks, leftovers stay.
                fcntl.flock(lock, fcntl.LOCK_EX)
                Path(lock.name).rename(hidden / _LOCK)
            yield hidden
    finally:
        _remove(hidden)


def _remove(hidden: Path) -> None:
    """An old folder that was moved aside goes back, unless the new one has taken its place."""
    for old in hidden.glob(f"{_OLD}/*"):
        if not (hidden.parent / old.name).exists():
            old.rename(hidden.parent / old.name)
    shutil.rmtree(hidden, ignore_errors=True)
