"""Progress and notes. They go to standard error, so that standard output holds results alone."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress

from action_annot.model.on_progress import OnProgress

_console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def note(text: str) -> None:
    _console.print(text)


@contextmanager
def progress_bar(description: str) -> Iterator[OnProgress]:
    """Gives a function to call with the work done and the total. The bar shows on terminals only."""
    columns = description.replace("[", r"\[").replace("{", "{{").replace("}", "}}")
    shown = _console.is_terminal
    with Progress(
        columns, *Progress.get_default_columns()[1:], console=_console, transient=True, disable=not shown
    ) as progress:
        task = progress.add_task("", total=None)
        yield lambda done, total: progress.update(task, completed=done, total=total)
