"""Labelled motion for torch."""

import logging
from collections.abc import Sequence

import numpy as np
import torch
from torch.utils.data import Dataset

from action_annot.actions.windows import resample
from action_annot.api import AnyPaths, paths_of
from action_annot.model.skeleton import JOINT_NAMES
from action_annot.training.labelled import read_labelled


class ActionDataset(Dataset[tuple[torch.Tensor, int]]):
    """What `train` reads: each action's joints, and the index of its label in `labels`.

    The joints are float32 (frames, people, 15, 4), evenly spread over the action: x, y, z in metres, and 1.
    A joint that is not known is all 0. Given `labels`, clips of any other are left out.
    """

    def __init__(self, folders: AnyPaths, frames: int = 32, labels: Sequence[str] | None = None) -> None:
        found = read_labelled(paths_of(folders), logging.getLogger(__name__).warning)
        self.labels = sorted({label for label, _ in found}) if labels is None else list(labels)
        self.clips = [clip for label, clip in found if label in self.labels]
        self.targets = [self.labels.index(label) for label, _ in found if label in self.labels]
        people = max((clip.joints.shape[1] for clip in self.clips), default=1)
        self._shape = frames, people, len(JOINT_NAMES), 4

    def __len__(self) -> int:
        return len(self.clips)

    def __getitem__(self, index: int) -> tuple[torch.Tensor, int]:
        clip, item = self.clips[index], np.zeros(self._shape, np.float32)
        times_s = np.arange(len(clip.joints)) / clip.fps
        joints = resample(times_s, clip.skeletons, np.linspace(0, times_s[-1], len(item)))
        is_known = np.isfinite(joints).all(axis=-1, keepdims=True)
        item[:, : joints.shape[1]] = np.where(is_known, np.concatenate([joints, is_known], axis=-1), 0)
        return torch.from_numpy(item), self.targets[index]
