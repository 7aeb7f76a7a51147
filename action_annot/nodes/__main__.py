"""Runs one node: `python -m action_annot.nodes NAME [--ros-args ...]`."""

import signal
import sys
from contextlib import closing
from importlib import import_module

from action_annot.model.errors import ActionAnnotError
from action_annot.model.process import tune_process
from action_annot.nodes.ports import take_fresh_ports
from action_annot.nodes.table import NODES, REFUSED


def main(name: str) -> None:
    tune_process()
    take_fresh_ports(name)
    stops: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        # Only noted, so that a node always stops between two frame sets.
        signal.signal(number, lambda number, _: stops.append(number))
    try:
        _spin(name, stops)
    except ActionAnnotError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(REFUSED)


def _spin(name: str, stops: list[int]) -> None:
    import rclpy
    from rclpy.executors import SingleThreadedExecutor
    from rclpy.signals import SignalHandlerOptions

    kind = getattr(import_module(f"action_annot.nodes.{name}"), NODES[name].class_name)
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        node, executor = kind(name), SingleThreadedExecutor()
        executor.add_node(node)
        node.start()
        with closing(node):
            while not stops and not node.is_done:
                executor.spin_once(timeout_sec=node.tick())
        node.destroy_node()
    finally:
        rclpy.shutdown()


if __name__ == "__main__":
    main(sys.argv[1])
