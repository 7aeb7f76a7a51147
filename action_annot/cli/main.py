"""The entry point: the list of commands, and refusals turned into one message.

Each command imports what it needs when it runs, so that `--help` and `inspect` start quickly.
"""

import atexit
import gc
import os
import signal
import sys

import typer

from action_annot.cli import annotate, demo, evaluate, export, inspect, models, simulate
from action_annot.cli.console import note
from action_annot.model.errors import ActionAnnotError

app = typer.Typer(
    help="People, objects, 3D skeletons and postures from the fixed RGB-D sensors of a robot cell.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    inspect.inspect,
    annotate.annotate,
    export.export,
    demo.demo,
    simulate.simulate,
    evaluate.evaluate,
    models.models,
):
    app.command()(command)


def main() -> None:
    # The matrices here are tiny, and BLAS's idle threads would spin on the cores that the stages need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Unwinding removes unfinished output.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    # Imports make a great many objects that stay, which the default would search for garbage over and over.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    try:
        app()
    except ActionAnnotError as error:
        note(f"Error: {error}")
        sys.exit(1)
