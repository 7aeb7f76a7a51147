"""The pickle that PYSKL and MMAction2 train on, in the 25 joints of NTU RGB+D, which their models know."""

import pickle
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from action_annot.export.data_set import DataSet
from action_annot.export.destination import MARK
from action_annot.export.split import PARTS

_SIDES = "left", "right"
# Each lies midway between two of ours.
_JOINTS = {
    "spine_base": ("pelvis", "pelvis"),
    "spine_mid": ("pelvis", "neck"),
    "neck": ("neck", "head"),
    "head": ("head", "head"),
    **{f"{s}_{j}": (f"{s}_{j}",) * 2 for s in _SIDES for j in ("shoulder", "elbow", "wrist", "hand")},
    **{
        f"{s}_{j}": (f"{s}_{ours}",) * 2
        for s in _SIDES
        for j, ours in (("hip", "hip"), ("knee", "knee"), ("ankle", "ankle"), ("foot", "ankle"))
    },
    "spine_shoulder": ("neck", "neck"),
    **{f"{s}_{j}": (f"{s}_hand",) * 2 for s in _SIDES for j in ("hand_tip", "thumb")},
}


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, np.ndarray):
            # NumPy 2's own pickles name a module that the NumPy 1 of those tools lacks.
            return np.ndarray, (value.shape, value.dtype.str, bytearray(value.tobytes()))
        if isinstance(value, Iterator):
            return list, (), None, value
        return NotImplemented


def write(data_set: DataSet, path: Path) -> None:
    split: dict[str, list[str]] = {part: [] for part in PARTS}
    names = {"creator": MARK, "label_names": data_set.labels, "joint_names": list(_JOINTS)}
    with path.open("wb") as file:
        pickler = _Pickler(file, protocol=4)
        pickler.fast = True  # It then holds on to nothing that it has written.
        pickler.dump(names | {"annotations": _samples(data_set, split), "split": split})


def _samples(data_set: DataSet, split: dict[str, list[str]]) -> Iterator[dict[str, Any]]:
    for excerpt in data_set:
        for number, (one, clip) in enumerate(excerpt.clips(), 1):
            joints = np.mean([clip.select(ends) for ends in zip(*_JOINTS.values(), strict=True)], axis=0)
            split[excerpt.part].append(name := f"{excerpt.name}-{number:05}")
            yield {
                "frame_dir": name,
                "label": data_set.labels.index(one.label),
                "total_frames": len(joints),
                "keypoint": np.nan_to_num(joints).swapaxes(0, 1).astype("<f4"),
                "fps": clip.fps,
                "recording": excerpt.name,
                "track": one.track_id,
                "start_ns": one.start_ns,
                "end_ns": one.end_ns,
                "source": one.source,
                "reviewed": one.reviewed,
            }
