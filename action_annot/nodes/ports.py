"""Keeping a restarted node off the shared-memory port of its last life.

Fast DDS gives a new process the lowest free port for discovery, and the one `offsetd3` - 10 above it for
data. If the last owner was killed outright, the others keep opening, locking and deleting that data port's
queue until its lease of 20 s ends. The new process can then fail to take the queue, and never hear them.
"""

import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from platformdirs import user_cache_path

from action_annot.model.errors import OutputError
from action_annot.model.staging import staged
from action_annot.nodes.environment import PROFILE_VARIABLES

_OURS = '<participant profile_name="action_annot"'
# Each leaves room for 32 participants, and all lie among the 250 ports of a domain. The first is the usual.
_OFFSETS = 11, 75, 139


def take_fresh_ports(node: str) -> None:
    """Call before rclpy starts. It changes only the ports for data, and only with one of our profiles."""
    with suppress(KeyError, OSError, ValueError, OutputError):
        if _OURS in (profile := Path(os.environ[PROFILE_VARIABLES[0]]).read_text(encoding="utf-8")):
            folder = user_cache_path("action_annot", ensure_exists=True) / "ports"
            folder.mkdir(exist_ok=True)
            offset = _next_offset(folder / f"{os.environ.get('ROS_DOMAIN_ID', 0)}-{node}")
            text = profile.replace("<rtps>", f"<rtps><port><offsetd3>{offset}</offsetd3></port>", 1).encode()
            with staged(path := folder / f"{sha256(text).hexdigest()[:16]}.xml") as draft:
                draft.write_bytes(text)
            os.environ[PROFILE_VARIABLES[0]] = str(path)


def _next_offset(counter: Path) -> int:
    turn = 0
    with suppress(FileNotFoundError, ValueError):
        turn = (int(counter.read_text()) + 1) % len(_OFFSETS)
    counter.write_text(str(turn))
    return _OFFSETS[turn]
