"""Small dialogs. None of them stops the window's event loop."""

from collections.abc import Callable, Iterable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QCompleter,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QLabel,
    QLineEdit,
    QStyle,
    QVBoxLayout,
    QWidget,
)

from action_annot.model.errors import ActionAnnotError
from action_annot.review import theme


class Form(QDialog):
    """Add `rows`, and then `ask`. A refusal is shown in the form, which stays open."""

    def __init__(self, parent: QWidget, title: str, about: str = "", verb: str = "OK") -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(440)
        self.rows, self.body = QFormLayout(), QVBoxLayout(self)
        self._problem = plain_label("")
        self._problem.setStyleSheet(f"color: {theme.WRONG.name()}")
        self._problem.hide()
        self._buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self._buttons.addButton(verb, QDialogButtonBox.ButtonRole.AcceptRole).setDefault(True)
        self._buttons.accepted.connect(self._submit)
        self._buttons.rejected.connect(self.reject)
        if about:
            self.body.addWidget(plain_label(about))
        self.body.addLayout(self.rows)

    def name(self, title: str, text: str, known: Iterable[str] = ()) -> QLineEdit:
        """Typing replaces the text, and offers the known names."""
        field = QLineEdit(text)
        field.setCompleter(QCompleter(sorted(set(known)), field))
        field.selectAll()
        field.returnPressed.connect(self._submit)  # While names are offered, the key goes no further.
        self.rows.addRow(title, field)
        return field

    def choice(self, title: str, choices: Iterable[tuple[str, object]], chosen: object = None) -> QComboBox:
        """Each choice is a text and a value."""
        field = QComboBox()
        for text, value in choices:
            field.addItem(text, value)
        field.setCurrentIndex(max(field.findData(chosen), 0))
        self.rows.addRow(title, field)
        return field

    def switch(self, title: str, *, is_on: bool = False, is_enabled: bool = True) -> QCheckBox:
        self.rows.addRow("", field := QCheckBox(title))
        field.setChecked(is_on)
        field.setEnabled(is_enabled)
        return field

    def path(self, title: str, path: Path | None, mode: QFileDialog.FileMode) -> QLineEdit:
        def browse() -> None:
            dialog = QFileDialog(self, title, field.text())
            dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            dialog.setFileMode(mode)
            dialog.fileSelected.connect(field.setText)
            dialog.open()

        field = self.name(title, str(path or ""))
        icon = self.style().standardIcon(QStyle.StandardPixmap.SP_DirOpenIcon)
        field.addAction(icon, QLineEdit.ActionPosition.TrailingPosition).triggered.connect(browse)
        return field

    def ask(self, then: Callable[[], object]) -> None:
        self._then = then
        self.body.addWidget(self._problem)
        self.body.addWidget(self._buttons)
        self.open()
        self.activateWindow()
        if first := self.rows.itemAt(0, QFormLayout.ItemRole.FieldRole):
            first.widget().setFocus()  # type: ignore[union-attr]

    def _submit(self) -> None:
        if not self.isVisible():
            return
        try:
            self._then()
        except ActionAnnotError as error:
            self._problem.setText(str(error))
            self._problem.show()
        else:
            self.accept()


def plain_label(text: str) -> QLabel:
    """Users' names stay text in it, even if they look like markup."""
    return QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=True)


def path_in(field: QLineEdit) -> Path:
    if not field.text().strip():
        raise ActionAnnotError("Give a path.")
    return Path(field.text().strip()).expanduser()
