"""The files that are installed beside the code."""

import os
import sys
from pathlib import Path


def shared_file(name: str) -> Path:
    """A file of config/, launch/, msg/ or rviz/, under a colcon workspace or this Python environment."""
    prefixes = [*os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep), sys.prefix]
    paths = [Path(prefix, "share", "action_annot", name) for prefix in prefixes if prefix]
    return next((path for path in paths if path.exists()), paths[-1])
