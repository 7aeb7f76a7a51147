"""The `doctor` command."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import asdict
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

from action_annot.cli.options import CellFile, read_cell
from action_annot.diagnosis.findings import Finding, Grade, attempt
from action_annot.diagnosis.installation import check_libraries, check_ros, check_weights
from action_annot.diagnosis.shared_memory import check_shared_memory
from action_annot.nodes.environment import node_environment
from action_annot.nodes.table import NAMESPACE, check_namespace

_EXAMINATION_S = 120


def doctor(
    cell: CellFile = None,
    graph: Annotated[bool, Option(help="Listen to the drivers and the graph for some seconds.")] = True,
    namespace: Annotated[str, Option(help="Of the graph.")] = NAMESPACE,
    network: Annotated[
        bool, Option("--network", help="Follow the ROS settings for reaching other hosts.")
    ] = False,
    clean: Annotated[
        bool, Option("--clean", help="Delete the shared memory that killed ROS nodes left.")
    ] = False,
    as_json: Annotated[bool, Option("--json", help="Print a line of JSON for each finding.")] = False,
) -> None:
    """Check the installation, the weights, a cell file and a running graph, and say what to do."""
    check_namespace(namespace)
    findings: list[Finding] = []

    def show(*found: Finding) -> None:
        findings.extend(found)
        for one in found:
            line = f"{one.grade:<8} {one.area:<14} {one.text}".replace("\n", "\n" + " " * 24)
            print(json.dumps(asdict(one)) if as_json else line, flush=True)

    show(*check_libraries())
    if not any(one.grade == Grade.FAULT for one in findings):
        from action_annot.diagnosis.cell_checks import AREA, check_cell

        if (reading := attempt(AREA, lambda: read_cell(cell), "")).grade == Grade.FAULT:
            show(reading)
            cell, graph = None, False
        show(check_weights(read_cell(cell).pose_network), *(check_cell(read_cell(cell)) if cell else ()))
    show(*check_ros())
    if clean or find_spec("rclpy"):
        show(*check_shared_memory(clean=clean))
    if graph and find_spec("rclpy"):
        show(*examine(namespace, cell, network))
    if any(one.grade == Grade.FAULT for one in findings):
        raise Exit(1)


def examine(namespace: str, cell: Path | None, network: bool) -> Iterator[Finding]:
    command = [
        sys.executable,
        "-P",
        "-m",
        "action_annot.nodes.examination",
        namespace,
        *([str(cell)] if cell else []),
    ]
    environment = os.environ | node_environment(this_host_only=not network)
    try:
        ended = subprocess.run(
            command, env=environment, capture_output=True, text=True, timeout=_EXAMINATION_S
        )
    except subprocess.TimeoutExpired:
        text = "A ROS node hangs here. Stop the drivers and the graph, and run `action-annot doctor --clean`."
        yield Finding(Grade.FAULT, "ROS 2", text)
        return
    # Fast DDS logs to standard output too.
    for record in (json.loads(line) for line in ended.stdout.splitlines() if line.startswith("{")):
        yield Finding(Grade(record["grade"]), record["area"], record["text"])
    if ended.returncode:
        cause = ended.stderr.strip().rpartition("\n")[2] or f"status {ended.returncode}"
        text = f"A node fails ({cause}). Build this package again, with the ROS 2 that is sourced now."
        yield Finding(Grade.FAULT, "ROS 2", text)
