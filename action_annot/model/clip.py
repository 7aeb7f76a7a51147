"""A clip: named joints of one or more people over time, from any body tracker."""

import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from action_annot.model.arrays import Floats
from action_annot.model.errors import ClipError

_FIELDS = ("joints", "joint_names", "fps")
_FORMAT = "A clip is an .npz file with joints (frames, people, joints, 3), joint_names and fps."


@dataclass(frozen=True, eq=False)
class Clip:
    """`joints` (frames, people, joints, 3) in metres with z up, NaN where missing."""

    joints: Floats
    joint_names: tuple[str, ...]
    fps: float

    @property
    def duration_s(self) -> float:
        return len(self.joints) / self.fps

    def select(self, names: Sequence[str]) -> Floats:
        """These joints (frames, people, names, 3); NaN for a name that the clip lacks."""
        selected = np.full((*self.joints.shape[:2], len(names), 3), np.nan)
        for index, name in enumerate(names):
            if name in self.joint_names:
                selected[:, :, index] = self.joints[:, :, self.joint_names.index(name)]
        return selected


def read_clip(path: Path) -> Clip:
    joints, names, fps = _arrays(path)
    if joints.ndim != 4 or joints.shape[3] != 3 or not joints.size or joints.dtype.kind not in "fiu":
        raise ClipError(f"The joints in {path} are {joints.dtype} of shape {joints.shape}. {_FORMAT}")
    if names.shape != joints.shape[2:3] or names.dtype.kind not in "US" or len(set(names)) < len(names):
        raise ClipError(f"joint_names in {path} must give each of its {joints.shape[2]} joints its own name.")
    if fps.size != 1 or fps.dtype.kind not in "fiu" or not 0 < fps.item() < np.inf:
        raise ClipError(f"fps in {path} must be one number above 0, not {fps}.")
    known = np.isfinite(joints).all(axis=-1, keepdims=True)
    return Clip(np.where(known, joints, np.nan), tuple(names.astype(str).tolist()), float(fps.item()))


def _arrays(path: Path) -> list[Floats]:
    try:
        with path.open("rb") as stream, np.lib.npyio.NpzFile(stream, allow_pickle=False) as file:
            if missing := [name for name in _FIELDS if name not in file]:
                raise ClipError(f"{path} lacks {', '.join(missing)}. {_FORMAT}")
            return [file[name] for name in _FIELDS]
    except OSError as error:
        raise ClipError(f"Cannot read the clip {path}: {error.strerror}.") from error
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise ClipError(f"{path} is not a clip, or is damaged. {_FORMAT}") from error
    except ValueError as error:
        raise ClipError(f"{path} holds more than plain arrays. Save numbers and strings only.") from error
