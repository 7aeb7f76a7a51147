"""The nodes, and which of them run when. The build, the launch files and `graph` all read this."""

import re
from dataclasses import dataclass
from importlib.util import find_spec

from action_annot.model.errors import GraphError

NAMESPACE = "action_annot"
REFUSED = 2
"""The exit status of a node that a restart would not help."""


@dataclass(frozen=True)
class Entry:
    """A node's class is `class_name` in the module of its own name. It `needs` these ROS packages."""

    class_name: str
    live: bool = True
    replay: bool = True
    is_stage: bool = False
    needs: tuple[str, ...] = ()


# In the order in which a frame set passes through them.
NODES = {
    "sensor_sync": Entry("SensorSync", replay=False),
    "bag_replay": Entry("BagReplay", live=False),
    "background_segmentation": Entry("BackgroundSegmentation", is_stage=True),
    "cluster_tracking": Entry("ClusterTracking", is_stage=True),
    "skeleton_inference": Entry("SkeletonInference", is_stage=True),
    "action_recognition": Entry("ActionRecognition", is_stage=True),
    "recorder": Entry("Recorder"),
    "cell_monitor": Entry("CellMonitor"),
    "visualizer": Entry("Visualizer", needs=("message_filters", "cv_bridge", "sensor_msgs_py")),
    "human_frames": Entry("HumanFrames", needs=("tf2_ros",)),
}
STAGES = [name for name, entry in NODES.items() if entry.is_stage]


def check_namespace(namespace: str) -> None:
    if not re.fullmatch(r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", namespace, re.ASCII):
        raise GraphError(
            f"{namespace!r} is not a ROS namespace. Use letters, digits and _, starting with a letter."
        )


def nodes_for(*, replay: bool, record: bool, has_body_tracker: bool) -> list[str]:
    """Leaves out those whose ROS packages are not installed."""
    if has_body_tracker and (replay or record):
        raise GraphError(
            "With body_tracker.topic, the graph neither replays nor records. Use `annotate` on a bag of it."
        )
    if has_body_tracker:
        return ["action_recognition"]
    return [
        name
        for name, entry in NODES.items()
        if (entry.replay if replay else entry.live)
        and (record or name != "recorder")
        and all(map(find_spec, entry.needs))
    ]
