"""The graph as a ROS 2 launch description."""

from pathlib import Path
from typing import Any

from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from action_annot.model.cell_file import load_cell
from action_annot.model.errors import GraphError
from action_annot.model.shared_files import shared_file
from action_annot.nodes.environment import node_environment
from action_annot.nodes.table import NAMESPACE, nodes_for
from launch import LaunchDescription

_PATHS = "bag", "cell", "background", "output", "model", "examples"
_RESTART_DELAY_S = 1.0
_FINISHING_S = "3600"


def graph_description(*, replay: bool, output: str = "") -> LaunchDescription:
    """`output` is the default of that argument."""
    arguments = {
        "cell": ("", "The cell file."),
        "background": ("", "A saved background, an annotation, or a bag of the empty cell."),
        "output": (output, "The folder for annotations. If empty, nothing is recorded."),
        "model": ("", "A recogniser from `train`."),
        "examples": ("", "A folder with a sub-folder of example clips for each label."),
        "namespace": (NAMESPACE, "The namespace of the nodes and their topics."),
        "rviz": ("false", "Whether to open RViz."),
        "rviz_frame": ("world", "RViz's fixed frame: the one that sensor_sync logs."),
    }
    own = {"bag": (None, "The recording.")} if replay else {"use_sim_time": ("false", "Follow /clock.")}
    declared = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in (own | arguments).items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=_nodes, args=[replay])])


def _nodes(context: Any, replay: bool) -> list[Node]:
    given = context.launch_configurations
    paths = {name: given[name] for name in _PATHS if name != "bag" or replay}
    parameters: dict[str, Any] = {name: ParameterValue(path, value_type=str) for name, path in paths.items()}
    parameters["use_sim_time"] = not replay and _is_true(given["use_sim_time"])
    common = {"namespace": given["namespace"], "additional_env": node_environment(this_host_only=False)}
    ending = {"on_exit": _end_replay} if replay else {"respawn": True, "respawn_delay": _RESTART_DELAY_S}
    has_body_tracker = bool(given["cell"] and load_cell(Path(given["cell"]).expanduser()).body_tracker.topic)
    nodes = [
        Node(
            package="action_annot",
            executable=name,
            parameters=[parameters],
            output="screen",
            sigterm_timeout=_FINISHING_S if name == "recorder" else "5",
            **common,
            **ending,
        )
        for name in nodes_for(replay=replay, record=bool(given["output"]), has_body_tracker=has_body_tracker)
    ]
    if _is_true(given["rviz"]):
        options = ["-d", str(shared_file("rviz/cell.rviz")), "-f", given["rviz_frame"]]
        clock = {"use_sim_time": parameters["use_sim_time"]}
        nodes.append(
            Node(package="rviz2", executable="rviz2", arguments=options, parameters=[clock], **common)
        )
    return nodes


def _end_replay(event: Any, context: Any) -> list[Shutdown]:
    if context.is_shutdown:
        return []
    if event.returncode or not event.process_name.startswith("bag_replay"):
        raise GraphError(
            f"{event.process_name} ended with status {event.returncode}, so the replay has stopped."
        )
    return [Shutdown(reason="The replay is through.")]


def _is_true(text: str) -> bool:
    return text.lower() in ("true", "1")
