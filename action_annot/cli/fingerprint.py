"""The `fingerprint` command."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, BadParameter, Option

from action_annot.cli.options import CellFile, DeviceChoice, read_cell, use_device
from action_annot.model.staging import staged

if TYPE_CHECKING:
    from action_annot.actions.tools.tool_use import ToolUse

_PICTURES = ".png", ".svg", ".pdf"


def fingerprint(
    clip_path: Annotated[Path, Argument(metavar="CLIP", help="An .npz, BVH or AMC clip. One arm is enough.")],
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Plot to this .png, .svg or .pdf.")
    ] = None,
    tool: Annotated[str | None, Option(metavar="NAME", help="The tool in hand, to narrow the tasks.")] = None,
    cell_path: CellFile = None,
    as_json: Annotated[bool, Option("--json", help="Print a line of JSON for each task.")] = False,
    device: DeviceChoice = None,
) -> None:
    """Find the tool tasks in a clip, and describe the mark that each leaves on its work plane."""
    from action_annot.actions.tools.offline import fingerprints_of
    from action_annot.actions.tools.tasks import KNOWN_TOOLS, tasks_of
    from action_annot.sensors.clip_file import read_clip

    if output and output.suffix.lower() not in _PICTURES:
        raise BadParameter(f"{output} must end in one of {', '.join(_PICTURES)}.", param_hint="--output")
    if tool is not None and not tasks_of(tool):
        raise BadParameter(f"{tool!r} is none of {', '.join(KNOWN_TOOLS)}.", param_hint="--tool")
    use_device(device)
    cell = read_cell(cell_path)
    uses = fingerprints_of(read_clip(clip_path), cell.settings.tools, list(cell.planes.values()), tool)
    if output:
        from action_annot.drawing.fingerprints import draw_fingerprints

        with staged(output) as draft:
            draw_fingerprints(clip_path.name, uses).savefig(draft)
    for use in uses:
        print(json.dumps(_record(use)) if as_json else use.caption)


def _record(use: "ToolUse") -> dict[str, Any]:
    from action_annot.model.arrays import NS_PER_S

    one, words, stroke = use.stretch, use.description, use.next_stroke
    return {
        "person": one.person,
        "hand": use.hand,
        "label": one.name,
        "details": use.details,
        "confidence": round(one.confidence, 3),
        "start_s": round(one.start_s, 3),
        "end_s": round(one.end_s, 3),
        "motion": words.motion,
        "pattern": words.pattern,
        "period_s": words.period_s and round(words.period_s, 3),
        "plane": {"normal": use.prints.axes[0, 2].round(3).tolist(), "guessed": not use.prints.on_plane[0]},
        "spread_m": use.prints.spreads[0].round(4).tolist(),
        "distance_m": round(float(use.prints.distances.mean()), 4),
        "next_stroke": stroke
        and {
            "time_s": round(stroke.end_ns / NS_PER_S, 3),
            "place": stroke.place.round(3).tolist(),
        },
    }
