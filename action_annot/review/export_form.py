"""The questions before an export."""

from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from action_annot.export.formats import FORMATS
from action_annot.export.selection import Selection
from action_annot.review.forms import Form


class ExportForm(Form):
    """For the open annotation's `folder` with its selected `track_ids`, or for `all_folders`."""

    def __init__(self, parent: QWidget, folder: Path, all_folders: list[Path], track_ids: list[int]) -> None:
        super().__init__(parent, "Export", verb="Export")
        self._folder, self._all_folders, self._track_ids = folder, all_folders, track_ids
        self._formats = self.choice(
            "&Format", ((f"{name}: {one.about}", name) for name, one in FORMATS.items())
        )
        self.output = self.path("&To", None, QFileDialog.FileMode.AnyFile)
        every = self._every = self.switch(
            f"&All {len(all_folders)} annotations", is_enabled=len(all_folders) > 1
        )
        selected = self._selected = self.switch("Only the &selected tracks", is_enabled=bool(track_ids))
        self._reviewed = self.switch("Only what is &reviewed")
        self.blur = self.switch("&Blur heads", is_on=True)
        # Track ids mean nothing in another annotation.
        every.toggled.connect(lambda on: selected.setChecked(selected.isChecked() and not on))
        selected.toggled.connect(lambda on: every.setChecked(every.isChecked() and not on))
        self._formats.currentIndexChanged.connect(self._suggest_output)
        every.toggled.connect(self._suggest_output)
        self._suggest_output()

    @property
    def folders(self) -> list[Path]:
        return self._all_folders if self._every.isChecked() else [self._folder]

    @property
    def format(self) -> str:
        return str(self._formats.currentData())

    @property
    def selection(self) -> Selection:
        tracks = self._track_ids if self._selected.isChecked() else ()
        return Selection(tracks=tracks, reviewed=self._reviewed.isChecked())

    def _suggest_output(self) -> None:
        if self.output.isModified():
            return
        form, is_every = FORMATS[self.format], self._every.isChecked()
        suffix = form.suffixes[0] if form.suffixes and not (is_every and form.per_recording) else ""
        stem = self._folder.parent.name if is_every else self._folder.name
        if suffix != f".{self.format}":
            stem += f"_{self.format}"
        self.output.setText(str(Path(stem + suffix).absolute()))
