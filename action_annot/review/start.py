"""Starting the application, on a screen or for a picture."""

import os
import signal
import sys
import traceback
from pathlib import Path
from time import sleep

from PySide6.QtCore import QLoggingCategory, QMessageLogContext, QtMsgType, qInstallMessageHandler
from PySide6.QtWidgets import QApplication

from action_annot.model.errors import OutputError
from action_annot.model.snapshot import PERSON
from action_annot.model.staging import staged
from action_annot.review.session import Session
from action_annot.review.theme import apply_theme
from action_annot.review.window import Window

_NO_DISPLAY = (
    "Error: There is no display to open a window on ({cause}). Run this on a desktop or through `ssh -X`. "
    "Without one, `review --screenshot FILE.png` draws the window, `export --format video` the images, and "
    "`inspect` lists the tracks and doubts."
)


def application(*options: str) -> QApplication:
    """Qt aborts the process if it finds no display, so the refusal is printed from within."""
    warnings: list[str] = []

    def hear(kind: QtMsgType, _: QMessageLogContext, text: str) -> None:
        warnings.append(text.strip().rstrip("."))
        if kind == QtMsgType.QtFatalMsg:
            print(_NO_DISPLAY.format(cause=warnings[0]), file=sys.stderr, flush=True)
            os._exit(1)

    if not isinstance(started := QApplication.instance(), QApplication):
        qInstallMessageHandler(hear)
        apply_theme(started := QApplication(["action_annot", *options]))
        qInstallMessageHandler(None)
    return started


def open_window(
    path: Path | None, cell: Path | None, at_s: float | None = None, may_edit: bool = True
) -> Window:
    window = Window(Session(cell, may_edit))
    try:
        if path:
            window.errands.open(path)
    except BaseException:
        window.close()
        raise
    if at_s is not None:
        window.session.seek(window.session.stamp_at(at_s))
    return window


def review(path: Path | None, cell: Path | None, at_s: float | None, size: tuple[int, int] | None) -> None:
    app = application()
    window = open_window(path, cell, at_s)
    # Python's handlers would wait for the event loop. Every edit is on the disk already.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)

    def report(_: object, error: BaseException, __: object) -> None:
        traceback.print_exception(error)
        window.session.refused.emit(f"That failed: {error!r}")

    sys.excepthook = report
    window.resize(*(size or window.screen().availableSize().toTuple()))
    (window.show if size else window.showMaximized)()
    app.exec()


def screenshot(
    path: Path, cell: Path | None, at_s: float | None, size: tuple[int, int], output: Path
) -> list[str]:
    """By default of the middle of the longest track of a person. Gives notes."""
    QLoggingCategory.setFilterRules("default.warning=false")  # They are about the missing window manager.
    app = application("-platform", "offscreen")
    window = open_window(path, cell, at_s, may_edit=False)
    try:
        session = window.session
        if not session.is_open:
            raise OutputError(f"{path} is a recording. Annotate it first.")
        if at_s is None and session.tracks:
            track = max(
                session.tracks.values(), key=lambda one: (one.label == PERSON, one.end_ns - one.start_ns)
            )
            session.seek((track.start_ns + track.end_ns) // 2)
        notes: list[str] = []
        session.refused.connect(notes.append)
        window.resize(*size)
        window.show()
        wait_for(window, app)
        with staged(output) as draft:
            if not window.grab().save(str(draft)):
                raise OutputError(f"Cannot write {output}. Give a name that ends in .png or .jpg.")
        return [*notes, *filter(None, [window.reel.problem])]
    finally:
        window.close()


def wait_for(window: Window, app: QApplication) -> None:
    """Until it shows all that it has been asked for."""
    app.processEvents()
    while window.is_busy:
        sleep(0.001)
        app.processEvents()
    app.processEvents()
