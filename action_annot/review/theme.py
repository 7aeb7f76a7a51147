"""How the window looks."""

from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from action_annot.drawing.colours import KIND_RGB, POSTURE_RGB, track_rgb
from action_annot.model.interval import Interval
from action_annot.model.labels import POSTURE, UNKNOWN

CANVAS, PANEL, BASE, LINE = QColor(18, 20, 24), QColor(40, 43, 50), QColor(28, 30, 36), QColor(62, 66, 76)
TEXT, FAINT = QColor(226, 229, 235), QColor(146, 152, 164)
ACCENT, DOUBT, ACCEPTED, WRONG = (
    QColor(61, 130, 220),
    QColor(255, 184, 48),
    QColor(96, 200, 130),
    QColor(255, 110, 100),
)

_OTHER_KIND_RGB = 190, 196, 206
_LIGHT_LUMA = 115
_STYLE = f"""
QToolBar {{ border: 0; spacing: 4px; padding: 3px; }}
QToolButton {{ padding: 3px 7px; border-radius: 4px; }}
QToolButton:hover {{ background: {LINE.name()}; }}
QToolButton:checked {{ background: {ACCENT.name()}; }}
QTreeView, QPlainTextEdit, QTabWidget::pane {{ border: 0; }}
QTabBar::tab {{ padding: 4px 12px; color: {FAINT.name()}; border-bottom: 2px solid transparent; }}
QTabBar::tab:selected {{ color: {TEXT.name()}; border-bottom-color: {ACCENT.name()}; }}
QTreeView::indicator, QCheckBox::indicator {{
    width: 9px; height: 9px; border: 1px solid {FAINT.name()}; border-radius: 2px;
}}
QTreeView::indicator:checked, QCheckBox::indicator:checked {{ background: {TEXT.name()}; }}
QTreeView::item {{ padding: 1px; }}
QStatusBar::item {{ border: 0; }}
"""


def apply_theme(application: QApplication) -> None:
    application.setStyle("Fusion")
    palette, role = QPalette(PANEL), QPalette.ColorRole
    for roles, colour in (
        ((role.WindowText, role.Text, role.ButtonText, role.HighlightedText, role.ToolTipText), TEXT),
        ((role.Base, role.ToolTipBase), BASE),
        ((role.Highlight,), ACCENT),
        ((role.PlaceholderText,), FAINT),
    ):
        for one in roles:
            palette.setColor(one, colour)
    for one in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, one, FAINT.darker(130))
    application.setPalette(palette)
    application.setStyleSheet(_STYLE)


def track_colour(track_id: int, label: str) -> QColor:
    return QColor(*track_rgb(track_id, label))


def interval_colour(interval: Interval) -> QColor:
    if interval.label == UNKNOWN:
        return LINE
    if interval.kind == POSTURE:
        return QColor(*POSTURE_RGB[interval.label])
    return QColor(*KIND_RGB.get(interval.kind, _OTHER_KIND_RGB))


def ink_on(colour: QColor) -> QColor:
    luma = 0.3 * colour.red() + 0.59 * colour.green() + 0.11 * colour.blue()
    return CANVAS if luma > _LIGHT_LUMA else TEXT


def faded(colour: QColor, alpha: int) -> QColor:
    return QColor(colour.red(), colour.green(), colour.blue(), alpha)
