"""Clips on disk: .npz, BVH and ASF/AMC."""

import zipfile
import zlib
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from action_annot.model.arrays import Floats
from action_annot.model.clip import Clip
from action_annot.model.errors import ClipError
from action_annot.model.file_names import text_of
from action_annot.model.layouts import find_joints
from action_annot.model.proportions import typical_lengths_m
from action_annot.model.skeleton import BONES, JOINT_NAMES, Joint
from action_annot.model.staging import staged
from action_annot.sensors.acclaim import parse_acclaim
from action_annot.sensors.bvh import parse_bvh

SUFFIXES = ".npz", ".bvh", ".amc"

_FIELDS = ("joints", "joint_names", "fps")
_FORMAT = "A clip is an .npz file with joints (frames, people, joints, 3), joint_names and fps."
_TYPICAL_BONES_M = typical_lengths_m(BONES)
_MAX_SIZE = 3.0
# Metres, decimetres, CMU's unit, inches, centimetres and millimetres.
_UNITS_M = np.array([1, 0.1, 0.0254 / 0.45, 0.0254, 0.01, 0.001])
_Y_UP_TO_Z_UP = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])
_LYING_HEIGHT_M = -0.2, 1.1
_ALONG_AXIS = 0.9


def read_clip(path: Path) -> Clip:
    """Refuses a clip that no stage could use."""
    try:
        is_mocap = path.suffix.lower() in (".bvh", ".amc", ".asf")
        clip = replace(_read_mocap(path) if is_mocap else _read_arrays(path), source=str(path))
    except OSError as error:
        raise ClipError(f"Cannot read the clip {error.filename}: {error.strerror}.") from error
    if not find_joints(clip.joint_names):
        raise ClipError(
            f"No joint of {path} has a known name ({', '.join(clip.joint_names[:4])}, ...). Use those of "
            f"COCO, Kinect, BlazePose or CMU, or these: {', '.join(JOINT_NAMES)}."
        )
    if np.isnan(clip.skeletons).all():
        raise ClipError(f"{path} shows nobody: every joint is NaN in every frame.")
    if is_mocap:
        return _in_metres_with_z_up(clip)
    if (size := _size(clip)) > _MAX_SIZE:
        unit = "millimetres" if size > 300 else "centimetres" if size > 60 else "another unit"
        raise ClipError(f"The people in {path} are {size:.0f} times too large: it is in {unit}. Give metres.")
    if _stands_along_y(clip):
        raise ClipError(f"The people in {path} stand along y. Turn the clip so that z is up.")
    return clip


def write_clip(path: Path, clip: Clip, **extra: Floats) -> None:
    with staged(path) as draft, draft.open("wb") as file:
        fields = {"joints": clip.joints.astype(np.float32), "joint_names": clip.joint_names, "fps": clip.fps}
        np.savez_compressed(file, **fields, **extra)  # type: ignore[arg-type]


def labelled_clips(folders: Iterable[Path]) -> list[tuple[str, Path]]:
    """Each clip under these folders, with its label. A folder that has none is refused."""
    found: dict[Path, tuple[str, Path]] = {}
    for folder in folders:
        if not (clips := clips_under(folder)):
            cause = "holds no clips in sub-folders" if folder.is_dir() else "is not a folder"
            raise ClipError(f"{folder} {cause}. Give a folder with one sub-folder of clips for each label.")
        found |= {path.absolute(): (label, path) for label, path in clips}
    return list(found.values())


def clips_under(folder: Path) -> list[tuple[str, Path]]:
    """Each with its label: the name of the sub-folder that it lies in."""
    return [
        (text_of(path.parent.name), path)
        for path in sorted(folder.glob("*/**/*"))
        if path.suffix.lower() in SUFFIXES
        and not any(part.startswith((".", "__MACOSX")) for part in path.relative_to(folder).parts)
    ]


def _read_arrays(path: Path) -> Clip:
    try:
        with path.open("rb") as stream, np.lib.npyio.NpzFile(stream, allow_pickle=False) as file:
            if missing := [name for name in _FIELDS if name not in file]:
                raise ClipError(f"{path} lacks {', '.join(missing)}. {_FORMAT}")
            joints, names, fps = (file[name] for name in _FIELDS)
    except (zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise ClipError(f"{path} is not a clip, or is damaged. {_FORMAT}") from error
    except ValueError as error:
        raise ClipError(f"{path} holds more than plain arrays. Save numbers and strings only.") from error
    if joints.ndim != 4 or joints.shape[3] != 3 or joints.dtype.kind not in "fiu":
        raise ClipError(f"The joints in {path} are {joints.dtype} of shape {joints.shape}. {_FORMAT}")
    if not joints.size:
        raise ClipError(f"{path} is empty: its joints have the shape {joints.shape}.")
    if names.shape != joints.shape[2:3] or names.dtype.kind not in "US" or len(set(names)) < len(names):
        raise ClipError(f"joint_names in {path} must give each of its {joints.shape[2]} joints its own name.")
    if fps.size != 1 or fps.dtype.kind not in "fiu" or not 0 < fps.item() < np.inf:
        raise ClipError(f"fps in {path} must be one number above 0, not {fps}.")
    known = np.isfinite(joints).all(axis=-1, keepdims=True)
    return Clip(np.where(known, joints.astype(float), np.nan), tuple(names.astype(str).tolist()), fps.item())


def _read_mocap(path: Path) -> Clip:
    try:
        if path.suffix.lower() == ".bvh":
            return parse_bvh(_text(path))
        if path.suffix.lower() == ".asf":
            raise ClipError(f"{path} holds only a skeleton. Give the .amc file beside it.")
        motion = _text(path)
        return parse_acclaim(_text(_skeleton_of(path)), motion)
    except ValueError as error:
        raise ClipError(f"Cannot read the clip {path}: {error}.") from error


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig", errors="replace")


def _skeleton_of(motion: Path) -> Path:
    """86_01.amc goes with 86_01.asf or else 86.asf."""
    skeletons = {path.stem: path for path in motion.parent.iterdir() if path.suffix.lower() == ".asf"}
    own = [stem for stem in skeletons if f"{motion.stem}_".startswith(f"{stem}_")]
    if not own and len(skeletons) != 1:
        raise ClipError(
            f"{motion} needs its skeleton. Put that actor's .asf beside it, named as its name begins."
        )
    return skeletons[max(own or skeletons, key=len)]


def _size(clip: Clip) -> float:
    """The people's size against a typical adult's in metres; 1 if no bone is whole."""
    ends = clip.skeletons[:, :, np.array(BONES)]
    sizes = np.linalg.norm(ends[..., 0, :] - ends[..., 1, :], axis=-1) / _TYPICAL_BONES_M
    return float(np.median(sizes[sizes > 0])) if (sizes > 0).any() else 1.0


def _in_metres_with_z_up(clip: Clip) -> Clip:
    """Mocap files name no unit, and mostly have y up. Who stretches along z may lie on the floor of y."""
    unit_m = _UNITS_M[np.abs(np.log(_size(clip) * _UNITS_M)).argmin()]
    joints = unit_m * clip.skeletons[:, 0]
    rise = np.nan_to_num(joints[:, Joint.NECK] - joints[:, Joint.LEFT_ANKLE]).mean(axis=0)
    lies = (
        np.nanmin(joints[..., 1]) > _LYING_HEIGHT_M[0] / 2 and np.nanmax(joints[..., 1]) < _LYING_HEIGHT_M[1]
    )
    is_z_up = rise[2] > _ALONG_AXIS * np.linalg.norm(rise) and not lies
    return replace(clip, joints=unit_m * (clip.joints if is_z_up else clip.joints @ _Y_UP_TO_Z_UP))


def _stands_along_y(clip: Clip) -> bool:
    """Who lies along y throughout does so on the floor or a bed, and not with their feet at y = 0."""
    neck, pelvis = (clip.skeletons[:, :, joint].reshape(-1, 3) for joint in (Joint.NECK, Joint.PELVIS))
    known = np.isfinite(neck + pelvis).all(axis=1)
    trunks = (neck - pelvis)[known]
    if not known.any() or np.mean(np.abs(trunks[:, 1]) > np.hypot(trunks[:, 0], trunks[:, 2])) < _ALONG_AXIS:
        return False
    low_m, high_m = np.percentile(pelvis[known, 2], [5, 95])
    lowest = np.fmin.reduce(clip.skeletons[..., 1], axis=2).ravel()[known]
    is_on_y_floor = np.median(np.abs(lowest)) < 0.15 and np.median(trunks[:, 1]) > 0
    return bool(low_m < _LYING_HEIGHT_M[0] or high_m > _LYING_HEIGHT_M[1] or is_on_y_floor)
