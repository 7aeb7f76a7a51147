"""The graph on a bag, with no frame lost."""

from action_annot.nodes.launching import graph_description
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return graph_description(replay=True)
