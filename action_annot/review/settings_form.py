"""Every setting as a field, made from their declarations."""

from pydantic import BaseModel
from PySide6.QtWidgets import (
    QCheckBox,
    QFormLayout,
    QHBoxLayout,
    QLineEdit,
    QListWidget,
    QScrollArea,
    QStackedWidget,
    QWidget,
)

from action_annot.model.cell import Cell
from action_annot.model.cell_file import with_settings
from action_annot.review import theme
from action_annot.review.forms import plain_label


class SettingsForm(QWidget):
    def __init__(self, cell: Cell) -> None:
        super().__init__()
        self._cell = cell
        self.fields: dict[tuple[str, str], QLineEdit | QCheckBox] = {}
        names, pages, layout = QListWidget(), QStackedWidget(), QHBoxLayout(self)
        for name, section in cell.settings:
            names.addItem(name)
            pages.addWidget(self._page(name, section))
        names.setFixedWidth(130)
        names.currentRowChanged.connect(pages.setCurrentIndex)
        names.setCurrentRow(0)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(names)
        layout.addWidget(pages)
        self.setMinimumSize(680, 380)

    def cell(self) -> Cell:
        """With the settings as typed. Refuses one that is out of its bounds."""
        typed = {
            key: one.isChecked() if isinstance(one, QCheckBox) else one.text()
            for key, one in self.fields.items()
        }
        return with_settings(self._cell, typed)

    def _page(self, section_name: str, section: BaseModel) -> QScrollArea:
        page, rows = QScrollArea(widgetResizable=True), QFormLayout(inner := QWidget())
        for name, value in section:
            field = QCheckBox() if isinstance(value, bool) else QLineEdit(str(value))
            if isinstance(field, QCheckBox):
                field.setChecked(value)
            self.fields[section_name, name] = field
            about = plain_label(type(section).model_fields[name].description or "")
            about.setStyleSheet(f"color: {theme.FAINT.name()}; margin-bottom: 6px")
            rows.addRow(name, field)
            rows.addRow(about)
        page.setWidget(inner)
        return page
