"""The entry point: the list of commands, and refusals turned into one message.

Each command imports what it needs when it runs, so that `--help` and `inspect` start quickly.
"""

import signal
import sys

import typer

from action_annot.cli import (
    annotate,
    calibrate,
    demo,
    doctor,
    evaluate,
    export,
    fingerprint,
    graph,
    inspect,
    models,
    predict,
    recognize,
    review,
    segment,
    simulate,
    train,
)
from action_annot.cli.console import note
from action_annot.model.errors import ActionAnnotError
from action_annot.model.process import tune_process

app = typer.Typer(
    help="People, objects, 3D skeletons and actions from the fixed RGB-D sensors of a robot cell.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    inspect.inspect,
    calibrate.calibrate,
    doctor.doctor,
    annotate.annotate,
    graph.graph,
    review.review,
    export.export,
    train.train,
    recognize.recognize,
    segment.segment,
    fingerprint.fingerprint,
    predict.predict,
    demo.demo,
    simulate.simulate,
    evaluate.evaluate,
    models.models,
):
    app.command()(command)


def main() -> None:
    tune_process()
    # Unwinding removes unfinished output, and stops the nodes.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        app()
    except ActionAnnotError as error:
        note(f"Error: {error}")
        sys.exit(1)
