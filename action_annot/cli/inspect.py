"""The `inspect` command."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from action_annot.cli.options import CellFile, read_cell

if TYPE_CHECKING:
    from action_annot.sensors.inspection import Report, SensorReport, StreamReport


def inspect(
    bag: Annotated[Path, Argument(help="A bag, a folder of images, or an annotation.")],
    cell: CellFile = None,
    as_json: Annotated[bool, Option("--json", help="Print the report as one line of JSON.")] = False,
) -> None:
    """Report a recording's sensors, their rates, drops and skew, and its usable time range.

    Of an annotation, list the tracks, their intervals and the doubtful moments.
    """
    from action_annot.annotation.contents import contents, lines_of
    from action_annot.annotation.store import Annotation, is_annotation
    from action_annot.sensors.bag import Bag
    from action_annot.sensors.inspection import inspect_recording
    from action_annot.sensors.recording import Recording

    if is_annotation(bag):
        with Annotation(bag) as annotation:
            print(json.dumps(contents(annotation)) if as_json else "\n".join(lines_of(annotation)))
        return
    with Bag(bag) as opened:
        report = inspect_recording(Recording(opened, read_cell(cell)))
    print(json.dumps(asdict(report)) if as_json else _text(report))


def _text(report: "Report") -> str:
    lines = []
    if report.sensors:
        usable = "{:.2f} s to {:.2f} s".format(*report.usable_s) if report.usable_s else "none"
        lines.append(f"{report.bag}: {report.duration_s:.2f} s; usable range {usable}")
    for sensor in report.sensors:
        lines += _sensor_lines(sensor)
    lines += [f"Note: {note}" for note in report.notes if note not in (report.problem or "")]
    return "\n".join(
        [*lines, f"Cannot be annotated: {report.problem}" if report.problem else "Ready to annotate."]
    )


def _sensor_lines(sensor: "SensorReport") -> list[str]:
    place = (
        "at ({:.2f}, {:.2f}, {:.2f}) m".format(*sensor.position) if sensor.position else "not placed by TF"
    )
    colour = "none"
    if sensor.color:
        colour = f"{_stream_line(sensor.color)}, {1000 * (sensor.color_skew_s or 0):+.0f} ms from depth"
    return [
        f"{sensor.name}: {place}, skew {1000 * sensor.skew_s:+.0f} ms",
        f"  depth   {_stream_line(sensor.depth)}",
        f"  colour  {colour}",
    ]


def _stream_line(stream: "StreamReport") -> str:
    rate = f" at {stream.rate_hz:.1f} Hz" if stream.rate_hz else ""
    counts = f"{stream.count} images{rate}, {stream.drops} dropped, coverage {stream.coverage:.0%}"
    return f"{stream.topic}: {stream.width}x{stream.height}, {counts}"
