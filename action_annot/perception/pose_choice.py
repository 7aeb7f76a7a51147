"""The pose network that a cell asks for."""

from action_annot.perception.blazepose import BlazePose
from action_annot.perception.pose_network import PoseNetwork
from action_annot.perception.vitpose import ViTPose


def load_pose_network(vitpose: str | None) -> PoseNetwork:
    """`vitpose` is the cell's `pose_network`."""
    return ViTPose(vitpose, BlazePose()) if vitpose else BlazePose()
