"""What one 640x480 depth image costs to decode in each form, in CPU time. The image is simulated."""

import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from common import HERE, heading, row, simulated

from action_annot.model.cell import Cell
from action_annot.sensors.cloud_lens import view_of
from action_annot.sensors.recording import open_recording
from action_annot.wire.images import decode_depth

REPEATS = 30


def milliseconds(message: Callable[[], Any]) -> str:
    times = []
    for _ in range(REPEATS):
        start = time.process_time()
        decode_depth(message(), one_of_many=True)
        times.append(time.process_time() - start)
    return f"{1000 * np.median(times):.1f} ms"


def main() -> None:
    sys.path.append(str(HERE.parent / "test"))
    import tapes

    with open_recording(simulated("--scene", "walker", "--seed", 101), Cell()) as recording:
        sensor = recording.placement.sensors[0]
        depth_mm = recording.decode(next(recording.groups(recording.span()))).frames[sensor.name].depth_mm
    head, points = tapes.header(1, "frame"), tapes.points_of(sensor.depth.intrinsics, depth_mm)
    forms = {
        name: partial(lambda one: one, tapes.DEPTH_ENCODINGS[name](head, depth_mm)[1])
        for name in ("32FC1", "png", "rvl")
    }
    for name, own in (("organised cloud", points), ("unorganised cloud", points[depth_mm > 0][None])):
        cloud = tapes.cloud(head, own)
        forms[name] = partial(lambda view, one: view.images(one)[0], view_of(cloud, (), None), cloud)
    heading(*forms)
    row([milliseconds(message) for message in forms.values()])


if __name__ == "__main__":
    main()
