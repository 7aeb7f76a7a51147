"""Writing a file or a folder so that it appears whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from action_annot.model.errors import OutputError


@contextmanager
def staged(output: Path, *, replace_folder: bool = False) -> Iterator[Path]:
    """Gives the path to write, in a hidden folder beside `output`, and moves it there after success."""
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=f".{output.name}.unfinished.", dir=output.parent) as folder:
            draft = Path(folder) / output.name
            yield draft
            if replace_folder and output.is_dir():
                output.rename(Path(folder) / f"{output.name}.replaced")
            draft.replace(output)
    except OSError as error:
        raise OutputError(f"Cannot write {output}: {error.strerror}. Choose another output.") from error
