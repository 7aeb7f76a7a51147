import os
import subprocess
import sys
import time

import pytest
from paper_cell import write_swapped
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from action_annot.review import start


@pytest.fixture(scope="session")
def display():
    """A screen of its own, which ends when its last client has left."""
    reading, writing = os.pipe()
    options = "-displayfd", str(writing), "-screen", "0", "1366x768x24", "-nolisten", "tcp", "-terminate"
    subprocess.Popen(["Xvfb", *options], pass_fds=[writing], stderr=subprocess.DEVNULL)
    os.close(writing)
    with os.fdopen(reading) as file:
        name = f":{int(file.readline())}"
    assert start.application("-platform", "xcb", "-display", name).platformName() == "xcb"
    return name


class User:
    """Works a window through its keys and the mouse."""

    def __init__(self, window):
        self.window, self.session = window, window.session
        window.resize(1366, 768)
        window.show()
        self.wait()

    def wait(self, until=lambda: True):
        deadline = time.monotonic() + 120
        while not (QApplication.processEvents() or (not self.window.is_busy and until())):
            assert time.monotonic() < deadline
            time.sleep(0.005)

    @property
    def form(self):
        return QApplication.activeModalWidget()

    @property
    def message(self):
        return self.window.status.message.text()

    def _front(self):
        """There is no window manager to hand the focus over."""
        front = self.form or self.window
        front.activateWindow()
        assert QTest.qWaitForWindowActive(front, 60_000)
        return QApplication.activePopupWidget() or front.focusWidget() or front

    def press(self, *keys):
        for key in keys:
            combination = QKeySequence(key)[0]
            QTest.keyClick(self._front(), combination.key(), combination.keyboardModifiers())
            self.wait()

    def type(self, text):
        for letter in text:
            QTest.keyClicks(self._front(), letter)

    def answer(self, text):
        self.type(text)
        self.press("Return")

    def click(self, widget, place, modifier=Qt.NoModifier):
        QTest.mouseClick(widget, Qt.LeftButton, modifier, QPoint(*map(round, place)))
        self.wait()

    def drag(self, widget, start, end, modifier=Qt.NoModifier):
        start, end = QPoint(*map(round, start)), QPoint(*map(round, end))
        QTest.mousePress(widget, Qt.LeftButton, modifier, start)
        for place in ((start + end) / 2, end):
            QTest.mouseMove(widget, place)
        QTest.mouseRelease(widget, Qt.LeftButton, modifier, end)
        self.wait()

    def on_timeline(self, seconds, track_id=None, kind="posture"):
        """On the ruler, without a track."""
        timeline = self.window.timeline
        lanes = [(lane.track.track_id, lane.kind) for lane in timeline.lanes]
        y = 8 if track_id is None else timeline.frame.top(lanes.index((track_id, kind))) + 10
        return timeline.frame.x(self.session.stamp_at(seconds)), y

    def click_timeline(self, *where):
        self.click(self.window.timeline.viewport(), self.on_timeline(*where))

    def box_in(self, view, track_id):
        view.repaint()
        return next(box for box, entity, _ in view.boxes if entity.id == track_id)


@pytest.fixture
def review(display, monkeypatch, tmp_path):
    """Opens a window. An error in any of its handlers fails the test."""
    users, errors = [], []
    monkeypatch.setattr(sys, "excepthook", lambda _, error, __: errors.append(error))
    monkeypatch.chdir(tmp_path)

    def open_window(path, cell=None):
        users.append(User(start.open_window(path, cell)))
        return users[-1]

    yield open_window
    for user in users:
        while user.form:
            user.form.reject()
        user.window.close()
    if errors:
        raise errors[0]


@pytest.fixture
def swapped(tmp_path):
    return write_swapped(tmp_path / "annotations" / "swapped")
