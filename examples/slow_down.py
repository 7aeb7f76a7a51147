"""Slows a pretend robot as anything comes near a zone or robot of the cell file. Not a safety device.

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

from action_annot.msg import Separation, Status

STOP_M, FULL_SPEED_M = 0.2, 1.5
MAX_SPEEDS = {Status.OK: 1.0, Status.DEGRADED: 0.25, Status.BLIND: 0.0}
WATCHDOG_S = 0.25


class SlowDown(Node):
    def __init__(self) -> None:
        super().__init__("slow_down")
        self.allowed, self.heard_s = 0.0, -math.inf
        self.speed = self.create_publisher(Float32, "speed_factor", 1)
        self.create_subscription(Separation, "action_annot/separation", self.on_separation, 1)
        self.create_timer(0.05, self.control, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def on_separation(self, message: Separation) -> None:
        least_m = min(one.distance_m - one.uncertainty_m for one in (*message.zones, *message.robots))
        by_distance = max((least_m - STOP_M) / (FULL_SPEED_M - STOP_M), 0.0)
        self.allowed, self.heard_s = min(MAX_SPEEDS[message.level], by_distance), time.monotonic()

    def control(self) -> None:
        # A graph that has died sends no BLIND, so silence must stop the robot too.
        is_fresh = time.monotonic() - self.heard_s < WATCHDOG_S
        self.speed.publish(Float32(data=self.allowed if is_fresh else 0.0))


if __name__ == "__main__":
    rclpy.init()
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(SlowDown())
