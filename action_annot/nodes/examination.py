"""Listens to a running graph for `doctor`: `python -m action_annot.nodes.examination NAMESPACE [CELL]`.

It prints a line of JSON for each finding. As a process of its own, it can crash or hang without harm.
"""

import json
import sys
import time
from collections.abc import Iterator
from dataclasses import asdict
from itertools import product
from pathlib import Path
from typing import Any

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import QoSCompatibility, qos_check_compatible, qos_profile_sensor_data

from action_annot.diagnosis.findings import Finding, Grade
from action_annot.diagnosis.traffic import SensorTraffic, Traffic, check_traffic
from action_annot.model.cell import Cell
from action_annot.model.cell_file import load_cell
from action_annot.nodes.messages import types
from action_annot.nodes.scout import Scout
from action_annot.nodes.table import STAGES
from action_annot.nodes.topics import TOPICS
from action_annot.sensors.discovery import IMAGE_TYPES, INFO_TYPE
from action_annot.sensors.health import Level
from action_annot.sensors.source import Source
from action_annot.sensors.topic_names import info_topic
from action_annot.wire.geometry import stamp_ns

_LOOK_S, _PATIENCE_S, _LISTEN_S = 0.25, 10.0, 3.0
# For DDS to find the other nodes, which announce themselves only every 3 s, and to match new subscriptions.
_DISCOVERY_S, _MATCHING_S = 5.0, 1.0
_MAX_LATENCY_S = 0.25
_AREAS = {"Topic": "topics", "QoS": "QoS", "TF": "TF"}
_GRADES = {Level.OK: Grade.OK, Level.DEGRADED: Grade.WARNING, Level.BLIND: Grade.FAULT}


class Examination:
    def __init__(self, node: Any, cell: Cell) -> None:
        self._node, self._cell, self._scout = node, cell, Scout(node, cell)
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(node)
        self._statuses: list[Any] = []
        node.create_subscription(TOPICS["status"], "status", self._statuses.append, 1)

    def findings(self) -> Iterator[Finding]:
        self._spin(_DISCOVERY_S)
        offered = {topic: kinds[0] for topic, kinds in self._node.get_topic_names_and_types()}
        if topic := self._cell.body_tracker.topic:
            yield from self._body_tracker(topic)
            yield from self._mismatches(offered)
            return
        has_cameras = any(kind in (*IMAGE_TYPES, INFO_TYPE) for kind in offered.values())
        if not (has_cameras or self._node.count_publishers("status")):
            text = (
                f"No camera and no graph is running in ROS domain {self._node.context.get_domain_id()}. "
                "Start them to have them checked. If they are on another host, give --network."
            )
            yield Finding(Grade.WARNING, "graph", text)
            return
        if not self._is_replay:
            yield from self._search()
            yield from self._absent()
            yield from self._traffic()
        yield from self._mismatches(offered)
        yield from self._graph()

    @property
    def _is_replay(self) -> bool:
        return ("bag_replay", self._node.get_namespace()) in self._node.get_node_names_and_namespaces()

    @property
    def _is_tracking(self) -> bool:
        return any(status.level != Level.BLIND for status in self._statuses)

    def _body_tracker(self, topic: str) -> Iterator[Finding]:
        """Its graph is one node, which has no status."""
        if self._node.count_publishers(topic):
            yield Finding(Grade.OK, "topics", f"{topic} has a publisher.")
        else:
            yield Finding(Grade.FAULT, "topics", f"Nothing publishes {topic}. Start the body tracker.")
        if self._node.count_publishers("actions"):
            yield Finding(Grade.OK, "graph", "action_recognition is running.")
        else:
            yield self._no_graph()

    def _search(self) -> Iterator[Finding]:
        found, end_s = None, time.monotonic() + _PATIENCE_S
        while time.monotonic() < end_s and (not found or self._scout.problems):
            self._spin(_LOOK_S)
            found = self._scout.look() or found
        for problem in self._scout.problems:
            cause, _, text = problem.partition(": ")
            if cause == "TF" and not found and self._is_tracking and not self._cell.lines.path:
                text = "The graph has its poses from a cell file. Give that with --cell, to have it checked."
                yield Finding(Grade.WARNING, "TF", text)
            else:
                yield Finding(Grade.WARNING if found else Grade.FAULT, _AREAS[cause], text)
        if found and not any(problem.startswith("TF") for problem in self._scout.problems):
            yield Finding(Grade.OK, "TF", f"Every sensor has a pose in the frame {found[1].frame}.")

    def _absent(self) -> Iterator[Finding]:
        """The cell file's sensors and robots that are not there."""
        names = [source.name for source in self._scout.sources]
        for name, entry in self._cell.sensors.items():
            if entry.enabled and names and name not in names:
                cause = f"no such sensor is running, only {', '.join(names)}. Start its driver, or rename it"
                yield Finding(Grade.FAULT, "topics", self._cell.lines.blame(("sensors", name), cause))
        for name, robot in self._cell.robots.items():
            if not self._node.count_publishers(topic := robot.joint_states or "/tf"):
                text = f"Nothing publishes {topic}, which places {name}. Start its driver."
                yield Finding(Grade.FAULT, "topics", text)

    def _traffic(self) -> Iterator[Finding]:
        if not (sensors := {source.name: self._follow(source) for source in self._scout.sources}):
            return
        self._spin(_MATCHING_S)
        for sensor in sensors.values():
            for traffic in filter(None, (sensor.depth, sensor.colour, sensor.info)):
                traffic.times_ns.clear()
        self._spin(_LISTEN_S)
        has_own_clock = bool(self._node.count_publishers("/clock"))
        yield from check_traffic(sensors, _LISTEN_S, self._cell.settings.sync, has_own_clock=has_own_clock)

    def _follow(self, source: Source) -> SensorTraffic:
        def follow(topic: str) -> Traffic:
            traffic = Traffic(topic)
            self._node.create_subscription(
                type(self._scout.firsts[topic]),
                topic,
                lambda message: traffic.times_ns.append((stamp_ns(message), time.time_ns())),
                qos_profile_sensor_data,
            )
            return traffic

        infos = [topic for topic, first in self._scout.firsts.items() if isinstance(first, types.CameraInfo)]
        info = info_topic(source.depth.topic, infos)
        return SensorTraffic(
            follow(source.depth.topic),
            follow(source.colour.topic) if source.colour else None,
            follow(info) if info else None,
        )

    def _mismatches(self, offered: dict[str, str]) -> Iterator[Finding]:
        """Of anyone who listens to the cameras or the graph, such as a recorder or a controller."""
        ours, found = set(map(self._node.resolve_topic_name, TOPICS)), []
        for topic in sorted(ours & offered.keys() | self._scout.firsts.keys()):
            writers = self._node.get_publishers_info_by_topic(topic)
            for writer, reader in product(writers, self._node.get_subscriptions_info_by_topic(topic)):
                if qos_check_compatible(writer.qos_profile, reader.qos_profile)[0] == QoSCompatibility.ERROR:
                    offer = writer.qos_profile
                    found.append(
                        f"{reader.node_name} asks more of {topic} than {writer.node_name} offers, and "
                        f"gets nothing. Subscribe as {offer.reliability.short_key} and "
                        f"{offer.durability.short_key}."
                    )
        yield from (Finding(Grade.FAULT, "QoS", text) for text in dict.fromkeys(found))
        if not found:
            yield Finding(Grade.OK, "QoS", "Every subscriber matches its publishers.")

    def _graph(self) -> Iterator[Finding]:
        if not (monitors := self._node.count_publishers("status")):
            yield self._no_graph()
        elif monitors > 1:
            text = f"{monitors} graphs share {self._node.get_namespace()}. Give each its own namespace."
            yield Finding(Grade.FAULT, "graph", text)
        elif not self._statuses:
            text = "No status arrives from it. Restart it, after `action-annot doctor --clean`."
            yield Finding(Grade.FAULT, "graph", text)
        else:
            yield from _judged(self._statuses[-1], is_replay=self._is_replay)

    def _no_graph(self) -> Finding:
        namespace = self._node.get_namespace()
        text = f"None is running in {namespace}. Start it with `action-annot graph`, or give --namespace."
        return Finding(Grade.WARNING, "graph", text)

    def _spin(self, duration_s: float) -> None:
        end_s = time.monotonic() + duration_s
        while (left_s := end_s - time.monotonic()) > 0:
            self._executor.spin_once(timeout_sec=left_s)


def _judged(status: Any, *, is_replay: bool) -> Iterator[Finding]:
    level = Level(status.level)
    # A replay has no pace to keep, and reports its own failures.
    grade = Grade.OK if is_replay else _GRADES[level]
    kind = "It replays a bag, and its" if is_replay else "Its"
    yield Finding(grade, "graph", " ".join([f"{kind} status is {level.name}.", *status.reasons]))
    # Controllers wait for the stages alone.
    if slow := [one for one in status.stages if one.node in STAGES and one.latency_s > _MAX_LATENCY_S]:
        stage = max(slow, key=lambda stage: stage.latency_s)
        text = (
            f"{stage.node} answers {stage.latency_s:.2f} s after capture. Free the cores, or lower the "
            "sensors' rate or skeletons.looks_per_s."
        )
        yield Finding(Grade.WARNING, "graph", text)


def main(namespace: str, cell: str | None = None) -> None:
    rclpy.init(args=[])
    node = rclpy.create_node("doctor", namespace=f"/{namespace.strip('/')}", start_parameter_services=False)
    try:
        for finding in Examination(node, load_cell(Path(cell)) if cell else Cell()).findings():
            print(json.dumps(asdict(finding)), flush=True)
    finally:
        node.destroy_node()
        rclpy.try_shutdown()


if __name__ == "__main__":
    main(*sys.argv[1:])
