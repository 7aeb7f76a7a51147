"""Every command, with its menu and its keys."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from action_annot.annotation.editor import Editor
from action_annot.review.playback import SPEEDS
from action_annot.review.session import LAYERS

if TYPE_CHECKING:
    from action_annot.review.window import Window

_BOX_KEYS = ("x", "Right", "Left"), ("y", "Up", "Down"), ("z", "PgUp", "PgDown")
_TURN, _ZOOM = 0.2, 1.5


@dataclass(frozen=True)
class Command:
    """`keys` are alternatives, with spaces between them."""

    title: str
    keys: str
    run: Callable[[], object]
    needs_annotation: bool = True


Menu = list["Command | tuple[str, Menu] | None"]
"""None is a line between groups."""


def menus(window: "Window") -> Menu:
    session, editing, errands, queue = window.session, window.editing, window.errands, window.queue
    playback, workspace, timeline = window.playback, window.workspace, window.timeline
    box: Menu = [
        Command(f"{verb} along {axis}", f"Ctrl+{shift}{key}", partial(editing.nudge, first + index, sign))
        for first, shift, verbs in ((0, "", ("Forward", "Back")), (3, "Shift+", ("Grow", "Shrink")))
        for index, (axis, *keys) in enumerate(_BOX_KEYS)
        for verb, key, sign in zip(verbs, keys, (1, -1), strict=True)
    ]
    file: Menu = [
        Command("Open…", "Ctrl+O", errands.ask_to_open, needs_annotation=False),
        Command("Find the bag…", "Ctrl+B", errands.ask_for_bag),
        Command("Next annotation", "PgDown", partial(window.recordings.open_next, 1)),
        Command("Previous annotation", "PgUp", partial(window.recordings.open_next, -1)),
        None,
        Command("Annotate again…", "Ctrl+R", errands.ask_to_annotate_again),
        Command("Export…", "Ctrl+E", errands.ask_to_export),
        Command("Save the chart…", "Ctrl+P", window.save_chart),
        Command("Stop the job", "Ctrl+.", errands.worker.cancel, needs_annotation=False),
        None,
        Command("Quit", "Ctrl+Q", window.close, needs_annotation=False),
    ]
    edit: Menu = [
        Command("Undo", "Ctrl+Z", partial(session.edit, Editor.undo)),
        Command("Redo", "Ctrl+Shift+Z Ctrl+Y", partial(session.edit, Editor.redo)),
        None,
        Command("Rename…", "R F2", editing.rename),
        Command("Delete", "Del", editing.delete),
        None,
        Command("Split here", "S", editing.split),
        Command("Swap from here…", "X", editing.swap),
        Command("Merge…", "M", editing.merge),
        ("Box", box),
        None,
        Command("New interval…", "N", editing.add_interval),
        Command("Start here", "[ I", partial(editing.set_end, "start_ns")),
        Command("End here", "] O", partial(editing.set_end, "end_ns")),
        Command("Teach…", "T", partial(errands.teach, editing)),
        None,
        Command("Draw a zone", "Z", partial(workspace.start_drawing, "zones")),
        Command("Pick a work plane", "P", partial(workspace.start_drawing, "planes")),
        Command("Add a CAD mesh…", "Ctrl+M", editing.add_mesh),
        Command("Remove from the cell…", "Shift+Del", editing.remove_shape),
    ]
    review: Menu = [
        Command("Next doubt", "D", partial(queue.step, 1)),
        Command("Previous doubt", "Shift+D", partial(queue.step, -1)),
        Command("Accept and go on", "Return Enter", window.confirm),
        Command("Dismiss the proposal", "Backspace", partial(queue.answer, False)),
        None,
        Command("Accept the selection", "A", editing.accept),
        Command("Accept everything", "Ctrl+Shift+A", editing.accept_all),
        None,
        Command("Next track", "Down", partial(session.step_track, 1)),
        Command("Previous track", "Up", partial(session.step_track, -1)),
        Command("Next interval", ".", partial(session.step_interval, 1)),
        Command("Previous interval", ",", partial(session.step_interval, -1)),
        Command("Select nothing", "Esc", window.escape),
    ]
    play: Menu = [
        Command("Play or pause", "Space", playback.toggle),
        Command("Replay this moment", "Shift+Space", playback.replay),
        Command("Faster", "+ =", lambda: playback.set_speed(SPEEDS.index(playback.speed) + 1)),
        Command("Slower", "-", lambda: playback.set_speed(SPEEDS.index(playback.speed) - 1)),
        None,
        Command("Next frame", "Right", partial(playback.step, 1)),
        Command("Previous frame", "Left", partial(playback.step, -1)),
        Command("A second on", "Shift+Right", partial(playback.skip, 1)),
        Command("A second back", "Shift+Left", partial(playback.skip, -1)),
        Command("To the start", "Home", lambda: session.step(-len(session.stamps_ns))),
        Command("To the end", "End", lambda: session.step(len(session.stamps_ns))),
    ]
    view: Menu = [
        *(
            Command(layer, str(key), partial(session.show_layer, layer))
            for key, layer in enumerate(LAYERS, 1)
        ),
        None,
        Command("Zoom in on time", "Ctrl++ Ctrl+=", partial(timeline.zoom, 2)),
        Command("Zoom out of time", "Ctrl+-", partial(timeline.zoom, 0.5)),
        Command("All the time", "Ctrl+0", partial(timeline.zoom, 1e-9)),
        None,
        Command("Turn left", "Q", lambda: workspace.look(workspace.viewpoint.turned(-_TURN, 0))),
        Command("Turn right", "E", lambda: workspace.look(workspace.viewpoint.turned(_TURN, 0))),
        Command("Come closer", "W", lambda: workspace.look(workspace.viewpoint.zoomed(_ZOOM))),
        Command("Step back", "Shift+W", lambda: workspace.look(workspace.viewpoint.zoomed(1 / _ZOOM))),
        Command("From above", "7", lambda: workspace.look(workspace.viewpoint.turned(0, np.pi))),
        Command("The whole cell", "0", workspace.look),
        Command("One sensor at a time", "C", window.images.show_next_alone),
        None,
        Command("Timeline", "F5", partial(window.charts.setCurrentIndex, 0)),
        Command("Fingerprint", "F6", partial(window.charts.setCurrentIndex, 1)),
        Command("Log", "F7", partial(window.charts.setCurrentIndex, 2), needs_annotation=False),
    ]
    keys: Menu = [Command("Keys and mouse", "F1", window.show_keys, needs_annotation=False)]
    return [
        ("&File", file),
        ("&Edit", edit),
        ("&Review", review),
        ("&Play", play),
        ("&View", view),
        ("&Help", keys),
    ]
