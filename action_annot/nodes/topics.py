"""The graph's topics: their types and their quality of service."""

from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile

from action_annot.nodes.messages import types

TOPICS: dict[str, Any] = {
    "frames": types.FrameSet,
    "colors": types.ColorSet,
    "scene": types.Scene,
    "foreground": types.Foreground,
    "tracks": types.Tracks,
    "occupancy": types.Occupancy,
    "skeletons": types.Skeletons,
    "actions": types.Actions,
    "predictions": types.Predictions,
    "status": types.Status,
    "separation": types.Separation,
    "heartbeats": types.NodeState,
}
IN_FLIGHT = 4
"""How many frame sets a replay lets into the graph at once."""


def qos_for(topic: str, depth: int, replay: bool) -> QoSProfile:
    """Always reliable. A full queue drops its oldest message."""
    if replay and topic not in ("status", "separation", "heartbeats"):
        # Kept for late joiners too, so that nothing depends on when DDS matches two nodes.
        return QoSProfile(depth=IN_FLIGHT + 1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    durability = DurabilityPolicy.TRANSIENT_LOCAL if topic == "scene" else DurabilityPolicy.VOLATILE
    return QoSProfile(depth=depth, durability=durability)
