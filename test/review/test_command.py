import os
import signal
import subprocess
import sys

import cv2
from scenery import COMMAND

from action_annot.annotation.edit_log import EDITS
from action_annot.annotation.editor import Editor

HEADLESS = {
    name: value
    for name, value in os.environ.items()
    if name not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
}


def test_without_a_display_it_says_so_and_names_the_alternatives(swapped):
    done = subprocess.run([COMMAND, "review", swapped], env=HEADLESS, capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.startswith("Error: There is no display")
    assert "--screenshot" in done.stderr


def test_a_screenshot_needs_no_display_and_writes_nothing_else(annotated, short_walk, tmp_path):
    folder, picture = annotated(short_walk), tmp_path / "window.png"
    command = [COMMAND, "review", folder, "--screenshot", picture, "--size", "1366x768"]
    done = subprocess.run(command, env=HEADLESS, capture_output=True, text=True)
    assert (done.returncode, done.stderr, (folder / EDITS).exists()) == (0, "", False)
    image = cv2.imread(str(picture))
    assert image.shape == (768, 1366, 3)
    assert min(image[200:400, 100:400].mean(), image[200:400, 600:900].mean()) > 50


def test_a_window_that_is_killed_while_editing_has_lost_no_confirmed_edit(display, swapped):
    """The window's own code runs, with each confirmation in its status bar also printed."""
    program = (
        "import sys; from pathlib import Path; from action_annot.review import start;"
        "app = start.application(); window = start.open_window(Path(sys.argv[1]), None);"
        "window.session.said.connect(lambda text: text.startswith('Box') and print(text, flush=True));"
        "window.resize(1366, 768); window.show(); window.activateWindow(); start.wait_for(window, app);"
        "print(window.winId(), flush=True); app.exec()"
    )
    screen = HEADLESS | {"DISPLAY": display}
    with subprocess.Popen(
        [sys.executable, "-c", program, swapped], env=screen, stdout=subprocess.PIPE
    ) as window:
        keys = ["xdotool", "windowfocus", "--sync", window.stdout.readline().strip(), "key", "Down"]
        with subprocess.Popen([*keys, *["ctrl+Right"] * 40], env=screen):
            for _ in range(5):
                assert window.stdout.readline()
            window.send_signal(signal.SIGKILL)
        confirmed = 5 + len(window.stdout.readlines())
    with Editor(swapped) as reopened:
        assert len(reopened.log.done) - confirmed in (0, 1)
        moved_m = reopened.snapshot(reopened.stamps_ns()[0]).entities[0].center[0] + 1
        assert round(moved_m / 0.05) == len(reopened.log.done)
