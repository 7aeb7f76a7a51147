"""The review window on one minute and on ten, at 1920x1080 and off screen. It needs 8 GB of scratch space."""

import json
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

LAP_S, STARTS, SEEKS, PLAYED_S = 12, 3, 100, 10
CELL = "--layout", "varied", "--seed", 102


def use(folder: Path, started_s: float, thoroughly: bool) -> dict[str, float]:
    """In a process of its own, so that opening includes the start."""
    from action_annot.model.process import tune_process

    tune_process()
    from random import Random

    from PySide6.QtCore import QTimer

    from action_annot.review import start

    app = start.application("-platform", "offscreen")
    window = start.open_window(folder, None)
    window.resize(1920, 1080)
    window.show()
    start.wait_for(window, app)
    figures, session = {"open": time.time() - started_s}, window.session

    def timed(work: Callable[[], object]) -> float:
        begun_s = time.perf_counter()
        work()
        start.wait_for(window, app)
        return time.perf_counter() - begun_s

    if thoroughly:
        stamps_ns = Random(0).choices(session.stamps_ns.tolist(), k=3 * SEEKS)
        seeks_s = [timed(lambda stamp_ns=one: session.seek(stamp_ns)) for one in stamps_ns[:SEEKS]]
        figures |= {"seek": median(seeks_s), "early_mb": _peak_mb()}
        session.select(1)
        figures["edit"] = median(timed(lambda: window.editing.nudge(0, 1)) for _ in range(9))
        shown = set()
        window.reel.shown.connect(lambda: shown.add(window.reel.shot.stamp_ns))
        session.seek(0)
        window.playback.toggle()
        QTimer.singleShot(1000 * PLAYED_S, lambda: app.exit())
        begun_s = time.perf_counter()
        app.exec()
        wall_s = time.perf_counter() - begun_s
        figures |= {"rate": session.seconds(window.reel.shot.stamp_ns) / wall_s, "hz": len(shown) / wall_s}
        window.playback.pause()
        for one in stamps_ns[SEEKS:]:
            timed(lambda stamp_ns=one: session.seek(stamp_ns))
        figures["late_mb"] = _peak_mb()
    window.close()
    return figures


def _peak_mb() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def measured(folder: Path, *options: str) -> dict[str, float]:
    command = sys.executable, __file__, folder, str(time.time()), *options
    return json.loads(
        subprocess.check_output(command, env=os.environ | {"QT_LOGGING_RULES": "default.warning=false"})
    )


def main(scratch: Path) -> None:
    from common import annotate, heading, row, simulated
    from laps import long_annotation, long_bag

    bag = simulated("--scene", "handover", "--duration", LAP_S, *CELL)
    folder = annotate(bag, scratch, "--background", simulated("--scene", "empty", "--sensors", 4, *CELL))[1]
    heading(
        "Length",
        "Opening",
        "Seeking",
        "An edit",
        "Playback: rate, pictures",
        "Peak memory after 100 and 300 seeks",
    )
    for minutes in (1, 10):
        laps = 60 * minutes // LAP_S
        long = long_annotation(
            folder, laps, LAP_S, long_bag(bag, laps, LAP_S, scratch / f"bag{minutes}"), scratch / f"{minutes}"
        )
        os.sync()
        opening_s, got = median(measured(long)["open"] for _ in range(STARTS)), measured(long, "thoroughly")
        times = (f"{1000 * got[name]:.0f} ms" for name in ("seek", "edit"))
        playback, memory = (
            "{rate:.2f}x, {hz:.1f} Hz".format_map(got),
            "{early_mb:.0f} and {late_mb:.0f} MB".format_map(got),
        )
        row([f"{minutes} min", f"{opening_s:.2f} s", *times, playback, memory])


if __name__ == "__main__":
    if len(sys.argv) > 1:
        print(json.dumps(use(Path(sys.argv[1]), float(sys.argv[2]), "thoroughly" in sys.argv)))
    else:
        with TemporaryDirectory() as scratch:
            main(Path(scratch))
