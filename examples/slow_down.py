"""Slows a pretend robot at the world's origin as anything comes near. Not a safety device.

Run it beside the graph: python3 examples/slow_down.py
"""

import contextlib
import math
import time

import rclpy
from rclpy.clock import Clock, ClockType
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from std_msgs.msg import Float32

from action_annot.msg import Status, Track, Tracks

STOP_M, FULL_SPEED_M = 0.5, 2.0
DEGRADED_SPEED = 0.25
WATCHDOG_S = 0.5


class SlowDown(Node):
    def __init__(self) -> None:
        super().__init__("slow_down")
        self.level, self.status_s = Status.BLIND, -math.inf
        self.nearest_m, self.tracks_s = 0.0, -math.inf
        self.speed = self.create_publisher(Float32, "speed_factor", 1)
        self.create_subscription(Status, "action_annot/status", self.on_status, 1)
        self.create_subscription(Tracks, "action_annot/tracks", self.on_tracks, 1)
        self.create_timer(0.05, self.control, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def on_status(self, status: Status) -> None:
        self.level, self.status_s = status.level, time.monotonic()

    def on_tracks(self, message: Tracks) -> None:
        # Objects count too: a person is one until there is evidence.
        self.nearest_m = min(map(distance_m, message.tracks), default=math.inf)
        self.tracks_s = time.monotonic()

    def control(self) -> None:
        # A graph that has died sends no BLIND, so silence must stop the robot too.
        is_fresh = time.monotonic() - min(self.status_s, self.tracks_s) < WATCHDOG_S
        allowed = {Status.OK: 1.0, Status.DEGRADED: DEGRADED_SPEED}.get(self.level, 0.0) if is_fresh else 0.0
        by_distance = max((self.nearest_m - STOP_M) / (FULL_SPEED_M - STOP_M), 0.0)
        self.speed.publish(Float32(data=min(allowed, by_distance)))


def distance_m(track: Track) -> float:
    """Over the floor, from the origin to the track's box."""
    x, y = abs(track.center.x) - track.size.x / 2, abs(track.center.y) - track.size.y / 2
    return math.hypot(max(x, 0), max(y, 0))


if __name__ == "__main__":
    rclpy.init()
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(SlowDown())
