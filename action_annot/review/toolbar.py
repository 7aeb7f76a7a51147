"""The bar of the most used commands."""

from collections.abc import Mapping

from PySide6.QtCore import QPointF, QSize, Qt
from PySide6.QtGui import QAction, QActionGroup, QFontDatabase, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import QComboBox, QLabel, QSizePolicy, QToolBar, QToolButton, QWidget

from action_annot.review import theme
from action_annot.review.playback import SPEEDS, Playback
from action_annot.review.session import LAYERS, Session
from action_annot.review.timeline_paint import clock

# Polygons on a grid of 16.
_PLAY = [[(4, 2), (14, 8), (4, 14)]]
_PAUSE = [[(left, 2), (left + 4, 2), (left + 4, 14), (left, 14)] for left in (3, 9)]
_FORWARD = [[(3, 3), (10, 8), (3, 13)], [(11, 3), (13, 3), (13, 13), (11, 13)]]
_BACK = [[(16 - x, y) for x, y in shape] for shape in _FORWARD]
_EDITS = "Swap from here…", "Split here", "Merge…", "Rename…", "Delete", "Accept the selection"


class Toolbar(QToolBar):
    def __init__(self, actions: Mapping[str, QAction], session: Session, playback: Playback) -> None:
        super().__init__(movable=False, iconSize=QSize(16, 16))
        self._actions, self._session, self._playback = actions, session, playback
        self.toggleViewAction().setVisible(False)
        for title, shapes in (("Previous frame", _BACK), ("Play or pause", _PLAY), ("Next frame", _FORWARD)):
            actions[title].setIcon(_icon(shapes))
            actions[title].setIconVisibleInMenu(False)
            self._add(title)
        self._speed, self._time = QComboBox(), QLabel()
        self._speed.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._speed.setToolTip("Speed (+ and -)")
        self._speed.addItems([f"{speed:g}x" for speed in SPEEDS])
        self._speed.activated.connect(playback.set_speed)
        self._time.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self._time.setContentsMargins(8, 0, 8, 0)
        self.addWidget(self._speed)
        self.addWidget(self._time)
        self.addSeparator()
        layers = QActionGroup(self)
        for layer in LAYERS:
            layers.addAction(actions[layer]).setCheckable(True)
            self._add(layer)
        for group in (("Undo", "Redo"), _EDITS):
            self.addSeparator()
            for title in group:
                actions[title].setIconText(title.split()[0].rstrip("…"))
                self._add(title)
        (space := QWidget()).setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        self.addWidget(space)
        for title in ("Next doubt", "Accept and go on"):
            self._add(title).setStyleSheet(f"QToolButton:enabled {{ color: {theme.DOUBT.name()} }}")
        playback.changed.connect(self._show_playback)
        session.moved.connect(self._show_time)
        session.changed.connect(lambda: actions[session.layer].setChecked(True))
        self._show_playback()

    def _add(self, title: str) -> QToolButton:
        button = QToolButton()
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        button.setDefaultAction(self._actions[title])
        self.addWidget(button)
        return button

    def _show_playback(self) -> None:
        self._actions["Play or pause"].setIcon(_icon(_PAUSE if self._playback.is_playing else _PLAY))
        self._speed.setCurrentIndex(SPEEDS.index(self._playback.speed))

    def _show_time(self) -> None:
        session = self._session
        whole = clock(session.seconds(int(session.stamps_ns[-1])), 2)
        self._time.setText(f"{clock(session.seconds(session.stamp_ns), 2):>{len(whole)}} / {whole}")


def _icon(shapes: list[list[tuple[int, int]]]) -> QIcon:
    (pixmap := QPixmap(64, 64)).fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.TEXT)
        for shape in shapes:
            painter.drawPolygon([QPointF(4 * x, 4 * y) for x, y in shape])
    return QIcon(pixmap)
