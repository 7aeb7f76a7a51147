"""The `graph` command."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Option

from action_annot.cli.console import note
from action_annot.cli.options import (
    BackgroundSource,
    CellFile,
    DeviceChoice,
    ExampleFolder,
    ModelFile,
    read_cell,
    use_device,
)
from action_annot.model.errors import BackgroundError, GraphError
from action_annot.nodes.environment import node_environment
from action_annot.nodes.supervisor import run_graph
from action_annot.nodes.table import NAMESPACE, check_namespace, nodes_for


def graph(
    bag: Annotated[Path | None, Option("--bag", metavar="BAG", help="Replay this, and then end.")] = None,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            metavar="DIR",
            help="Record annotations here.",
            show_default="annotations with a bag, else none",
        ),
    ] = None,
    cell: CellFile = None,
    background: BackgroundSource = None,
    model: ModelFile = None,
    examples: ExampleFolder = None,
    namespace: Annotated[str, Option(help="Of the nodes and their topics.")] = NAMESPACE,
    network: Annotated[
        bool, Option("--network", help="Follow the ROS settings for reaching other hosts.")
    ] = False,
    sim_time: Annotated[bool, Option("--use-sim-time", help="Follow /clock.")] = False,
    device: DeviceChoice = None,
) -> None:
    """Run the ROS 2 nodes, on the sensors' drivers or on a bag. They talk on this host only."""
    if not find_spec("rclpy"):
        raise GraphError(
            "ROS 2 is not installed here. Source it, or install this package with its `ros` extra."
        )
    check_namespace(namespace)
    if background and not background.exists():
        raise BackgroundError(
            f"{background} does not exist. Give an empty bag, an annotation or a saved background."
        )
    use_device(device)
    has_body_tracker = bool(read_cell(cell).body_tracker.topic)
    nodes = nodes_for(replay=bool(bag), record=bool(bag or output), has_body_tracker=has_body_tracker)
    if bag:
        output = output or Path("annotations")
        _check_replay(bag, cell, output)
    paths = {
        "bag": bag,
        "cell": cell,
        "background": background,
        "output": output,
        "model": model,
        "examples": examples,
    }
    parameters = {name: str(path) for name, path in paths.items() if path} | {"use_sim_time": sim_time}
    run_graph(nodes, namespace, parameters, node_environment(this_host_only=not network), note)


def _check_replay(path: Path, cell: Path | None, output: Path) -> None:
    """A mistake gets one message here, and not one from each node."""
    from action_annot.annotation.writer import check_free
    from action_annot.sensors.bag import bag_name
    from action_annot.sensors.recording import open_recording

    with open_recording(path, read_cell(cell)):
        check_free(output / bag_name(path), overwrite=False)
