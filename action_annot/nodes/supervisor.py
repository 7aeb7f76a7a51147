"""Running the graph without ROS's launch system."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence

from action_annot.model.errors import GraphError
from action_annot.nodes.table import REFUSED

_POLL_S = 0.05
_RESTART_DELAY_S = 1.0
_STOP_S = 10


def run_graph(
    nodes: Sequence[str],
    namespace: str,
    parameters: Mapping[str, object],
    environment: Mapping[str, str],
    note: Callable[[str], None],
) -> None:
    """A replay returns when it is through, and fails if a node ends. Live, a node that ends is restarted."""
    options = ["--ros-args", "-r", f"__ns:=/{namespace.strip('/')}"]
    for name, value in parameters.items():
        options += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]

    def start(node: str) -> subprocess.Popen[bytes]:
        # Its own process group keeps Ctrl-C for us; setpriv ends it if we are killed outright.
        command = ["setpriv", "--pdeathsig", "TERM", sys.executable, "-P", "-m", "action_annot.nodes"]
        return subprocess.Popen(
            [*command, node, *options], env={**os.environ, **environment}, process_group=0
        )

    running: dict[str, subprocess.Popen[bytes]] = {}
    try:
        running.update((node, start(node)) for node in nodes)
        while True:
            time.sleep(_POLL_S)
            for node, process in running.items():
                if (status := process.poll()) is None:
                    continue
                if node == "bag_replay" and status == 0:
                    return
                how = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
                if status == REFUSED or "bag_replay" in nodes:
                    raise GraphError(f"{node} {how}, so the graph has stopped.")
                note(f"{node} {how}. Restarting it.")
                time.sleep(_RESTART_DELAY_S)
                running[node] = start(node)
    finally:
        _stop(running)


def _stop(running: Mapping[str, subprocess.Popen[bytes]]) -> None:
    for process in running.values():
        process.terminate()
    for node, process in running.items():
        try:
            # The recorder may have hours of results to finish.
            process.wait(None if node == "recorder" else _STOP_S)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
