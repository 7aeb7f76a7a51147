"""Several annotations as one data set. Only one is open at a time."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from action_annot.annotation.footage import Footage
from action_annot.annotation.store import Annotation, annotations_under
from action_annot.export.balance import Balance
from action_annot.export.excerpt import Excerpt
from action_annot.export.formats import Format
from action_annot.export.selection import Selection
from action_annot.export.split import split_by_recording
from action_annot.model.errors import ExportError
from action_annot.model.on_progress import OnProgress
from action_annot.model.snapshot import PERSON


class DataSet:
    """Iterating gives the excerpts that hold something selected, and fills in `balance`.

    `classes` and `labels` are those that are selected, in order. `parts` are those that have recordings.
    """

    def __init__(
        self,
        folders: Sequence[Path],
        form: Format,
        selection: Selection,
        shares: Sequence[float],
        blur: bool,
        progress: OnProgress,
    ) -> None:
        self._form, self._selection, self._blur, self._progress = form, selection, blur, progress
        self._folders, self.balance = _named(folders), Balance()
        self.is_several = len(folders) > 1
        self._is_split = self.is_several and sum(share > 0 for share in shares) > 1
        self._frame_sets: dict[str, int] = {}
        classes, labels, firsts, recording_of = set[str](), set[str](), dict[Path, str](), {}
        choices: dict[str, set[str | int]] = {what: set() for what in ("class", "label", "kind", "track")}
        for name, folder in sorted(self._folders.items()):
            with Annotation(folder) as annotation:
                # Annotations of one bag show the same people doing the same, so they stay together.
                recording_of[name] = firsts.setdefault(annotation.bag or folder, name)
                excerpt = Excerpt(annotation, name, selection, form)
                for track in excerpt.all_tracks.values():
                    choices["class"].add(track.label)
                    choices["track"].add(track.track_id)
                choices["label"].update(one.label for one in excerpt.all_intervals)
                choices["kind"].update(one.kind for one in excerpt.all_intervals)
                if self._holds_something(excerpt):
                    if form.has_images and self.is_several:
                        with Footage(annotation):  # A bag that is gone is refused before hours of work.
                            pass
                    self._frame_sets[name] = len(excerpt.stamps_ns)
                    classes.update(track.label for track in excerpt.tracks.values())
                    labels.update(one.label for one in excerpt.intervals)
        self._check(choices)
        self.classes, self.labels = sorted(classes, key=lambda c: (c != PERSON, c)), sorted(labels)
        # Whatever is selected: a recording then has the same part in every export of these annotations.
        parts = split_by_recording(list(firsts.values()), shares)
        self._part_of = {
            name: parts[recording_of[name]] for name in self._folders if name in self._frame_sets
        }
        self.parts = set(self._part_of.values())

    def __iter__(self) -> Iterator[Excerpt]:
        done, total = 0, sum(self._frame_sets.values())
        for name, part in self._part_of.items():
            with Annotation(self._folders[name]) as annotation:
                excerpt = Excerpt(annotation, name, self._selection, self._form)
                excerpt.part, excerpt.blur = part, self._blur
                excerpt.on_frame = lambda number: self._progress(done + number, total)
                yield excerpt
                self.balance.add(excerpt, self._form)
            self._progress(done := done + self._frame_sets[name], total)

    def folder_for(self, excerpt: Excerpt, root: Path) -> Path:
        """That of its part, if there is a split. It is made."""
        folder = root / excerpt.part if self._is_split else root
        folder.mkdir(parents=True, exist_ok=True)
        return folder

    def _holds_something(self, excerpt: Excerpt) -> bool:
        if not self._selection.narrows:
            return bool(len(excerpt.stamps_ns))
        return bool(excerpt.intervals or (self._form.has_tracks and excerpt.tracks))

    def _check(self, choices: dict[str, set[str | int]]) -> None:
        selection = self._selection
        asked = selection.classes, selection.labels, selection.kinds, selection.tracks
        for (what, known), names in zip(choices.items(), asked, strict=True):
            if unknown := [name for name in names if name not in known]:
                listed = ", ".join(map(repr, sorted(known))) or "none"
                raise ExportError(f"No annotation has the {what} {unknown[0]!r}. Choose from: {listed}.")
        if not self._frame_sets:
            what = "track" if self._form.has_tracks else "interval"
            if selection.reviewed:
                raise ExportError(f"No reviewed {what} is selected. Accept some in `review`, or select more.")
            raise ExportError(
                f"No {what if selection.narrows else 'frame set'} is selected. `inspect ANNOTATION` lists "
                "the tracks and intervals, with their times."
            )


def annotations_in(paths: Sequence[Path]) -> list[Path]:
    """Each once. A folder that is none stands for those in it."""
    found: dict[Path, Path] = {}
    for path in paths:
        found |= {folder.resolve(): folder for folder in annotations_under(path) or [path]}
    if not found:
        raise ExportError("There is nothing to export. Give an annotation.")
    return list(found.values())


def _named(folders: Sequence[Path]) -> dict[str, Path]:
    """By the folder's name, or where two share that, by its path from where all of them lie."""
    paths = [folder.resolve() for folder in folders]
    counts, root = Counter(path.name for path in paths), os.path.commonpath(paths)
    names = [path.name if counts[path.name] == 1 else str(path.relative_to(root)) for path in paths]
    # A name from another encoding's file system holds bytes that are no text.
    texts = [os.fsencode(name).decode(errors="backslashreplace") for name in names]
    return dict(zip(texts, folders, strict=True))
