"""The live graph on four 640x480 sensors at 30 Hz with two people, beside the stock recipe.

The drivers and the listener share the cores with the graph.
"""

import json
import os
import subprocess
import time
from collections import defaultdict
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import rclpy
from common import COMMAND, DATA, heading, row, simulated, stock
from drivers import Drivers
from rclpy.executors import SingleThreadedExecutor

from action_annot.model.process import tune_process
from action_annot.model.shared_files import shared_file
from action_annot.nodes.environment import node_environment
from action_annot.nodes.topics import TOPICS
from action_annot.wire.geometry import stamp_ns

RATE_HZ, BAG_S, WARM_UP_S, MEASURED_S = 30, 6, 3, 30
SCENE = "--scene", "pair", "--rate", RATE_HZ, "--duration", BAG_S, "--seed", 101


def examples_in(folder: Path) -> Path:
    """Fifty clips, of all of hdm05's labels."""
    clips = sorted((DATA / "skeletons" / "hdm05").glob("*/*/*.npz"), key=lambda path: path.parts[::-1])
    for index, clip in enumerate(clips[:: len(clips) // 50][:50]):
        (folder / "examples" / clip.parent.name).mkdir(parents=True, exist_ok=True)
        (folder / "examples" / clip.parent.name / f"{index}.npz").symlink_to(clip)
    return folder / "examples"


def listen(bag: Path, folder: Path, *options: str | Path) -> tuple[list[int], dict[str, dict[int, float]]]:
    """The stamps sent, and by topic the milliseconds that each took to be answered in full."""
    node, executor = rclpy.create_node("benchmark"), SingleThreadedExecutor()
    executor.add_node(node)
    latencies: dict[str, dict[int, float]] = defaultdict(dict)

    def note(topic: str, message: Any) -> None:
        if len(message.origin.sensors) == len(drivers.rig.sensors):
            latencies[topic][stamp_ns(message)] = (time.time_ns() - stamp_ns(message)) / 1e6

    def spin(seconds: float) -> None:
        end_s = time.monotonic() + seconds
        while time.monotonic() < end_s:
            executor.spin_once(timeout_sec=0.1)

    for topic in ("tracks", "actions"):
        node.create_subscription(TOPICS[topic], f"/action_annot/{topic}", partial(note, topic), 30)
    with Drivers(node, bag, RATE_HZ) as drivers:
        (folder / "cell.yaml").write_text(json.dumps(drivers.cell()))
        with subprocess.Popen([COMMAND, "graph", "--cell", folder / "cell.yaml", *options]) as graph:
            try:
                while not latencies["actions"] and graph.poll() is None:
                    spin(0.5)
                spin(WARM_UP_S)
                first = len(drivers.stamps_ns)
                spin(MEASURED_S)
                sent = drivers.stamps_ns[first:]
                spin(1)
            finally:
                graph.terminate()
    node.destroy_node()
    return sent, latencies


def main(folder: Path) -> None:
    heading(
        "Images",
        "Frame sets with tracks",
        "Skeletons",
        "Capture to `actions`: median, 95th percentile",
        "Stock, per frame set",
    )
    raw, stock_s = simulated(*SCENE, "--raw"), cache(lambda bag: stock(bag, folder)[0].seconds)
    for title, bag, *options in (
        ("Raw", raw),
        ("Raw, with 50 taught examples", raw, "--examples", examples_in(folder)),
        ("JPEG and PNG", simulated(*SCENE)),
    ):
        stock_ms = 1000 * stock_s(bag) / (RATE_HZ * BAG_S)
        sent, latencies = listen(bag, folder, *options)
        tracked = np.mean([stamp in latencies["tracks"] for stamp in sent])
        answered = [latencies["actions"][stamp] for stamp in sent if stamp in latencies["actions"]]
        delays = "{:.0f} ms, {:.0f} ms".format(*np.percentile(answered, [50, 95]))
        share = f"{tracked:.1%} of {len(sent)}"
        row([title, share, f"{len(answered) / MEASURED_S:.1f} Hz", delays, f"{stock_ms:.0f} ms"])


if __name__ == "__main__":
    tune_process()
    os.environ |= node_environment(this_host_only=True)
    os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"] = str(shared_file("config/fastdds_localhost.xml"))
    rclpy.init()
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
    rclpy.shutdown()
