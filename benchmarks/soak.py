"""Half an hour of the live graph, while four small sensors drop in and out: do memory and latency stay flat?

Takes the minutes to run, if not 30.
"""

import json
import os
import random
import subprocess
import sys
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import rclpy
from common import COMMAND, heading, row, simulated
from drivers import Drivers
from rclpy.executors import SingleThreadedExecutor

from action_annot.model.process import tune_process
from action_annot.nodes.environment import node_environment, shared_file
from action_annot.nodes.topics import TOPICS
from action_annot.sensors.health import Level
from action_annot.wire.geometry import stamp_ns

RATE_HZ, WINDOWS, STEP_S = 8, 6, 10
SCENE = "--rate", RATE_HZ, "--duration", 5, "--width", 320, "--height", 240, "--seed", 101, "--raw"
# How many sensors are off in each step of a cycle. Which ones is drawn.
STOPPED = 0, 1, 0, 2, 1, 0, 3, 0, 4, 0


@dataclass
class Window:
    """Milliseconds from capture, by topic, and how often the status had each level."""

    latencies: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    levels: Counter[str] = field(default_factory=Counter)


def usage(parent: int) -> tuple[dict[int, float], float]:
    """Of a process's children: the megabytes that each has allocated, and their seconds of CPU."""
    lists = Path(f"/proc/{parent}/task").glob("*/children")
    memory, ticks = {}, 0
    for pid in (int(pid) for path in lists for pid in path.read_text().split()):
        memory[pid] = int(Path(f"/proc/{pid}/status").read_text().partition("RssAnon:")[2].split()[0]) / 1024
        ticks += sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]))
    return memory, ticks / os.sysconf("SC_CLK_TCK")


def main(folder: Path, minutes: float) -> None:
    node, executor = rclpy.create_node("soak"), SingleThreadedExecutor()
    executor.add_node(node)
    windows, epochs, draw = [Window()], set(), random.Random(0)

    def note(topic: str, message: Any) -> None:
        windows[-1].latencies[topic].append((time.time_ns() - stamp_ns(message)) / 1e6)
        epochs.add(message.origin.epoch)

    def spin(seconds: float) -> None:
        end_s = time.monotonic() + seconds
        while time.monotonic() < end_s:
            executor.spin_once(timeout_sec=0.1)

    for topic in ("tracks", "actions"):
        node.create_subscription(TOPICS[topic], f"/action_annot/{topic}", partial(note, topic), 30)
    node.create_subscription(
        TOPICS["status"],
        "/action_annot/status",
        lambda s: windows[-1].levels.update([Level(s.level).name]),
        5,
    )
    with Drivers(node, simulated(*SCENE), RATE_HZ) as drivers:
        (folder / "cell.yaml").write_text(json.dumps(drivers.cell()))
        names = [sensor.name for sensor in drivers.rig.sensors]
        with subprocess.Popen([COMMAND, "graph", "--cell", folder / "cell.yaml"]) as graph:
            try:
                while not windows[-1].latencies["actions"] and graph.poll() is None:
                    spin(0.5)
                spin(STEP_S)
                epochs.clear()
                first, before_s = usage(graph.pid)
                print(f"At the start, {len(first)} nodes have allocated {sum(first.values()):.0f} MB.")
                delays = ": median, 95th percentile"
                heading(
                    "Minutes",
                    "Memory",
                    "Cores",
                    f"`tracks`{delays}",
                    f"`actions`{delays}",
                    "OK, DEGRADED, BLIND",
                )
                window_s = 60 * minutes / WINDOWS
                for index in range(WINDOWS):
                    windows[-1] = window = Window()
                    for step in range(round(window_s / STEP_S)):
                        drivers.stopped = set(draw.sample(names, STOPPED[step % len(STOPPED)]))
                        spin(STEP_S)
                    memory, cpu_s = usage(graph.pid)
                    latencies = (
                        np.percentile(window.latencies[one], [50, 95]) for one in ("tracks", "actions")
                    )
                    shares = (window.levels[level.name] / window.levels.total() for level in reversed(Level))
                    row(
                        [
                            f"{index * window_s / 60:g} to {(index + 1) * window_s / 60:g}",
                            f"{sum(memory.values()):.0f} MB",
                            f"{(cpu_s - before_s) / window_s:.2f}",
                            *("{:.0f} ms, {:.0f} ms".format(*pair) for pair in latencies),
                            ", ".join(f"{share:.0%}" for share in shares),
                        ]
                    )
                    before_s = cpu_s
                print(f"\n{len(memory.keys() - first.keys())} nodes restarted; {len(epochs)} epochs.")
            finally:
                graph.terminate()
    node.destroy_node()


if __name__ == "__main__":
    tune_process()
    os.environ |= node_environment(this_host_only=True)
    os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"] = str(shared_file("config/fastdds_localhost.xml"))
    rclpy.init()
    with TemporaryDirectory() as scratch:
        main(Path(scratch), float(sys.argv[1]) if sys.argv[1:] else 30)
    rclpy.shutdown()
