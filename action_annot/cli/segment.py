"""The `segment` command."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from action_annot.cli.options import CellFile, read_cell


def segment(
    clip: Annotated[Path, Argument(metavar="CLIP", help="An .npz, .bvh or .amc file.")],
    cell: CellFile = None,
    as_json: Annotated[bool, Option("--json", help="Print the times of the cuts as JSON.")] = False,
) -> None:
    """Divide a clip where its motion changes, and give repeats of a motion one name."""
    from action_annot.actions.proposals import MotionProposer
    from action_annot.actions.temporal_cut import find_cuts
    from action_annot.sensors.clip_file import read_clip

    motion, settings = read_clip(clip), read_cell(cell).settings.motions
    if as_json:
        print(json.dumps({"cuts_s": find_cuts(motion, settings)}))
        return
    print("person  start_s    end_s  motion")
    for part in MotionProposer(settings).divide(motion):
        print(f"{part.person:6} {part.start_s:8.1f} {part.end_s:8.1f}  {part.name}")
