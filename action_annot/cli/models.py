"""The `models` command."""

from importlib import import_module

from action_annot.cli.console import note


def models() -> None:
    """Fetch the pose networks' weights, and compile the numeric code. After this nothing needs a network."""
    from action_annot.perception.weights import SHA256, fetch_weights, weights_path

    note("Checking the weights and the compiled code. The first time takes about a minute.")
    fetch_weights()
    for module in ("annotation.run", "wire.png"):
        import_module(f"action_annot.{module}")
    for name in SHA256:
        print(weights_path(name))
