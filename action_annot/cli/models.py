"""The `models` command."""

from importlib import import_module
from pathlib import Path
from typing import Annotated

from typer import Option

from action_annot.cli.console import note


def models(
    source: Annotated[
        Path | None,
        Option("--from", metavar="FOLDER", help="Take the weights from here, not from the network."),
    ] = None,
) -> None:
    """Fetch the pose networks' weights, and compile the numeric code. After this nothing needs a network."""
    from action_annot.perception.weights import SHA256, copy_weights, fetch_weights, weights_path

    note("Checking the weights and the compiled code. The first time takes about a minute.")
    if source:
        copy_weights(source)
    else:
        fetch_weights()
    for module in ("annotation.run", "wire.png"):
        import_module(f"action_annot.{module}")
    for name in SHA256:
        print(weights_path(name))
