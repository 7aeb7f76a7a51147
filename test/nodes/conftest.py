import fcntl
import json
import os
import subprocess
import time
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from tempfile import gettempdir

import pytest
import rclpy
from drivers import Drivers
from rclpy.executors import SingleThreadedExecutor
from scenery import COMMAND

from action_annot.nodes.topics import TOPICS

PATIENCE_S = 120


@pytest.fixture(scope="session")
def domain():
    """A ROS domain that no other process of these tests has."""
    for number in range(30, 100):
        with (Path(gettempdir()) / f"action_annot-{os.getuid()}-domain-{number}").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                continue
            yield number
            return


@pytest.fixture(scope="session", autouse=True)
def ros(tmp_path_factory, domain):
    """Nothing leaves this host, and no other graph on it is disturbed."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
        patch.setenv("ROS_STATIC_PEERS", "")
        patch.setenv(
            "FASTRTPS_DEFAULT_PROFILES_FILE", str(Path(__file__).parents[2] / "config/fastdds_localhost.xml")
        )
        patch.setenv("ROS_DOMAIN_ID", str(domain))
        patch.setenv("ROS_LOG_DIR", str(tmp_path_factory.mktemp("ros_log")))
        rclpy.init()
        yield
        rclpy.shutdown()


class Bench:
    """A ROS node that listens, and the processes that it tests. `heard` holds messages by topic."""

    def __init__(self, folder, stack):
        self.folder, self._stack = folder, stack
        self.node, self._executor = rclpy.create_node("bench"), SingleThreadedExecutor()
        self._executor.add_node(self.node)
        stack.callback(self.node.destroy_node)
        self.heard = defaultdict(list)
        self.listen("status")

    def add(self, node):
        """A node under test that runs in this process."""
        self._executor.add_node(node)

    def listen(self, topic, kind=None, qos=100):
        name = topic if topic.startswith("/") else f"/action_annot/{topic}"
        self.node.create_subscription(kind or TOPICS[topic], name, self.heard[topic].append, qos)

    def start(self, *command):
        log = self._stack.enter_context((self.folder / "log").open("a"))
        process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log, cwd=self.folder)
        self._stack.enter_context(process)
        self._stack.callback(process.terminate)
        return process

    def graph(self, *arguments):
        return self.start(COMMAND, "graph", *arguments)

    def drive(self, bag, rate_hz=5, **cell):
        """Starts drivers, and writes their poses to cell.yaml, with `cell`."""
        drivers = self._stack.enter_context(Drivers(self.node, bag, rate_hz))
        (self.folder / "cell.yaml").write_text(json.dumps(drivers.cell() | cell))
        return drivers

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def until(self, condition):
        end_s = time.monotonic() + PATIENCE_S
        while not (result := condition()):
            assert time.monotonic() < end_s, self.log
            self._executor.spin_once(timeout_sec=0.05)
        return result

    def next(self, topic, condition=lambda message: True):
        """The first message from now on that meets a condition."""
        first = len(self.heard[topic])
        return self.until(lambda: next(filter(condition, self.heard[topic][first:]), None))

    def status(self, level):
        return self.next("status", lambda status: status.level == level)

    def call(self, service, kind, **fields):
        client = self.node.create_client(kind, f"/action_annot/{service}")
        self.until(client.service_is_ready)
        future = client.call_async(kind.Request(**fields))
        self.until(future.done)
        return future.result()

    def ended(self, process):
        self.until(lambda: process.poll() is not None)
        return process.returncode

    @staticmethod
    def pid_of(parent, node):
        """Of the node that a process of ours has started."""
        children = [
            pid
            for path in Path(f"/proc/{parent.pid}/task").glob("*/children")
            for pid in path.read_text().split()
        ]
        (pid,) = [pid for pid in children if node in Path(f"/proc/{pid}/cmdline").read_text()]
        return int(pid)


@pytest.fixture
def bench(tmp_path):
    with ExitStack() as stack:
        yield Bench(tmp_path, stack)


@pytest.fixture(scope="session")
def slow_walk(simulated):
    return simulated("walker", duration_s=6, rate_hz=5, sensors=2, raw=True)
