"""The environment that the nodes run in."""

import os
from pathlib import Path

from action_annot.model.shared_files import shared_file

PROFILE_VARIABLES = "FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE"
# Images are allocated and freed at every frame. These keep that memory from going back to the kernel.
_ALLOCATOR = {"MALLOC_MMAP_THRESHOLD_": "33554432", "MALLOC_TRIM_THRESHOLD_": "268435456"}


def node_environment(*, this_host_only: bool) -> dict[str, str]:
    """The variables to add. A DDS profile of the user's own is never replaced."""
    added = {name: value for name, value in _ALLOCATOR.items() if name not in os.environ}
    if this_host_only:
        added |= {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_STATIC_PEERS": ""}
    if not any(map(os.environ.get, PROFILE_VARIABLES)) and not Path("DEFAULT_FASTRTPS_PROFILES.xml").exists():
        profile = "localhost" if this_host_only or _user_stays_on_this_host() else "network"
        added[PROFILE_VARIABLES[0]] = str(shared_file(f"config/fastdds_{profile}.xml"))
    return added


def _user_stays_on_this_host() -> bool:
    is_local = os.environ.get("ROS_AUTOMATIC_DISCOVERY_RANGE") in ("LOCALHOST", "OFF")
    return os.environ.get("ROS_LOCALHOST_ONLY") == "1" or (
        is_local and not os.environ.get("ROS_STATIC_PEERS")
    )
