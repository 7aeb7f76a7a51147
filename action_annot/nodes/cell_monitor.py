"""The node that says whether the results can be trusted, and how near anything is to the zones and robots."""

import time
from dataclasses import asdict
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.clock import Clock, ClockType

from action_annot.model.arrays import NS_PER_S
from action_annot.nodes.base import HEARTBEAT_S, GraphNode
from action_annot.nodes.messages import types
from action_annot.nodes.table import STAGES
from action_annot.sensors.health import Health, Level, Verdict
from action_annot.wire.geometry import stamp_ns

_STATUS_S = 0.05
_DIAGNOSTICS_S = 1.0
_REMIND_S = 10.0
_GONE_S = 4 * HEARTBEAT_S
_DIAGNOSTIC_LEVELS = {
    Level.OK: DiagnosticStatus.OK,
    Level.DEGRADED: DiagnosticStatus.WARN,
    Level.BLIND: DiagnosticStatus.ERROR,
}


class CellMonitor(GraphNode):
    def __init__(self, name: str) -> None:
        super().__init__(name, ["sync", "separation"])
        self._health = Health(self.cell.settings.sync.missed_periods)
        self._health.expect(name for name, entry in self.cell.sensors.items() if entry.enabled)
        self._states: dict[str, tuple[float, Any]] = {}
        self._epoch = 0
        self._level = Level.BLIND
        self._diagnosed_s, self._logged_s = 0.0, time.monotonic()
        self._status = self.publisher("status")
        self._separation = None
        if self.cell.needs_separation:
            # Imported here, since it loads the compiled code.
            from action_annot.nodes.separation_output import SeparationOutput

            self._separation = SeparationOutput(self)
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self.subscribe("heartbeats", self._take_state, depth=20)
        self.subscribe("scene", lambda scene: self._health.expect(s.name for s in scene.rig.sensors), depth=1)
        self.subscribe("tracks", self._take_tracks, depth=5)
        self.subscribe("actions", lambda _: self._health.saw_actions(time.monotonic()), depth=1)
        # A paused simulation clock must not stop the status.
        self.create_timer(_STATUS_S, self._publish, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def _take_state(self, state: Any) -> None:
        self._states[state.node] = time.monotonic(), state

    def _take_tracks(self, message: Any) -> None:
        self._epoch = message.origin.epoch
        self._health.saw_tracks(message.origin.sensors, stamp_ns(message) / NS_PER_S, time.monotonic())

    def _publish(self) -> None:
        now_s = time.monotonic()
        running = {
            name: state for name, (heard_s, state) in self._states.items() if now_s - heard_s < _GONE_S
        }
        needed = ["bag_replay" if self.bag else "sensor_sync", *STAGES]
        problems = [f"{name} is not running." for name in needed if name not in running]
        problems += [f"{name}: {problem}" for name, state in running.items() for problem in state.problems]
        verdict = self._health.judge(now_s, problems)
        status = types.Status(
            header=types.Header(stamp=self.get_clock().now().to_msg()),
            level=int(verdict.level),
            reasons=list(verdict.reasons),
            epoch=self._epoch,
            sensors=[types.SensorState(**asdict(sensor)) for sensor in verdict.sensors],
            stages=list(running.values()),
        )
        self._status.publish(status)
        if self._separation:
            self._separation.publish(verdict.level)
        has_changed, self._level = verdict.level != self._level, verdict.level
        if has_changed or now_s - self._diagnosed_s >= _DIAGNOSTICS_S:
            self._diagnosed_s = now_s
            self._diagnose(verdict, status)
        # A replay has no pace to keep, and reports its own failures.
        if not self.bag and (has_changed or (verdict.reasons and now_s - self._logged_s >= _REMIND_S)):
            self._logged_s = now_s
            self.get_logger().info(" ".join([f"{verdict.level.name}.", *verdict.reasons]))

    def _diagnose(self, verdict: Verdict, status: Any) -> None:
        values = {f"{sensor.name} age (s)": sensor.age_s for sensor in verdict.sensors}
        values |= {f"{stage.node} latency (s)": stage.latency_s for stage in status.stages if stage.sequence}
        entry = DiagnosticStatus(
            level=_DIAGNOSTIC_LEVELS[verdict.level],
            name=f"{self.get_namespace().strip('/')}: status",
            message=" ".join([f"{verdict.level.name}.", *verdict.reasons]),
            hardware_id=self.get_namespace(),
            values=[KeyValue(key=key, value=f"{value:.3f}") for key, value in values.items()],
        )
        self._diagnostics.publish(DiagnosticArray(header=status.header, status=[entry]))
