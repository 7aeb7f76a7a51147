"""Exporting, from annotations to the finished file or folder."""

from collections.abc import Iterable, Sequence
from functools import partial
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from action_annot.export.balance import Balance
from action_annot.export.data_set import DataSet, annotations_in
from action_annot.export.destination import check_file, check_folder, seal
from action_annot.export.formats import FORMATS
from action_annot.export.selection import Selection
from action_annot.export.split import DEFAULT_SHARES
from action_annot.model.errors import ExportError, OutputError
from action_annot.model.file_names import file_name
from action_annot.model.on_progress import OnProgress
from action_annot.model.staging import clear_leftovers, staged


def export(
    folders: Iterable[Path | str] | Path | str,
    format: str,
    output: Path | str,
    selection: Selection | None = None,
    *,
    split: Sequence[float] = DEFAULT_SHARES,
    blur: bool = True,
    overwrite: bool = False,
    progress: OnProgress = lambda done, total: None,
) -> Balance:
    """Writes annotations, or folders of them, in one of `FORMATS`. The output appears whole or not at all.

    `split` holds the shares of training, validation and test. `overwrite` allows replacing a file that is
    no export, or an export's folder that was changed since. `progress` takes counts of frame sets.
    """
    if format not in FORMATS:
        raise ExportError(f"There is no format {format!r}. Choose from: {', '.join(FORMATS)}.")
    paths = [Path(folders)] if isinstance(folders, Path | str) else list(map(Path, folders))
    annotations, output, selection = annotations_in(paths), Path(output).resolve(), selection or Selection()
    is_folder = _is_folder(format, output, len(annotations))
    check = partial(check_folder, output) if is_folder else partial(check_file, output, format)
    check(overwrite)
    data_set = DataSet(annotations, FORMATS[format], selection, split, blur, progress)
    write = import_module(f"action_annot.export.{format}").write
    clear_leftovers(output.parent)
    with staged(output, replace_folder=is_folder) as draft:
        if is_folder:
            draft.mkdir()
        if FORMATS[format].per_recording:
            for excerpt in data_set:
                name = file_name(excerpt.name) + FORMATS[format].suffixes[0]
                write(excerpt, data_set.folder_for(excerpt, draft) / name if is_folder else draft)
        else:
            write(data_set, draft)
        if is_folder:
            settings = {"selection": selection.to_json(), "split": list(split), "blur": blur}
            made = {"version": version("action_annot"), "format": format}
            seal(draft, made | settings | data_set.balance.to_json())
        check(overwrite)
    return data_set.balance


def _is_folder(form: str, output: Path, annotations: int) -> bool:
    suffixes = FORMATS[form].suffixes
    if not FORMATS[form].per_recording:
        return not suffixes
    if annotations > 1 and output.suffix.lower() in suffixes:
        raise OutputError(
            f"One {output.suffix} file holds one annotation. For a folder with a file for each, leave "
            f"{output.suffix} out of the name."
        )
    return annotations > 1 or not output.suffix
