"""A background on disk."""

import zipfile
import zlib
from pathlib import Path

import numpy as np

from action_annot.model.errors import BackgroundError
from action_annot.perception.background import Backdrop, Background

FORMAT_VERSION = 1


def save_background(path: Path, background: Background) -> None:
    images = {f"sensor_{i}": np.stack([b.depth_mm, b.limit_mm]) for i, b in enumerate(background.values())}
    with path.open("wb") as file:
        np.savez(file, format_version=FORMAT_VERSION, sensors=list(background), **images)  # type: ignore[arg-type]


def load_background(path: Path) -> Background:
    try:
        with path.open("rb") as stream, np.lib.npyio.NpzFile(stream, allow_pickle=False) as file:
            if file["format_version"] > FORMAT_VERSION:
                raise BackgroundError(f"{path} was saved by a newer action_annot. Upgrade to use it.")
            names = file["sensors"].tolist()
            return {name: Backdrop(*file[f"sensor_{i}"].astype(np.uint16)) for i, name in enumerate(names)}
    except OSError as error:
        raise BackgroundError(f"Cannot read the background {path}: {error.strerror}.") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError) as error:
        raise BackgroundError(
            f"{path} is not a saved background, or is damaged. Give an annotation's background.npz, or a bag "
            "of the empty cell."
        ) from error
