"""A clip: named joints of one or more people over time, from any body tracker."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from action_annot.model.arrays import Floats
from action_annot.model.layouts import find_joints
from action_annot.model.skeleton import HIPS, JOINT_NAMES, SHOULDERS, Joint

# For a layout that lacks one of our joints, the joints whose middle stands in for it, best first.
_STAND_INS = {
    "head": (("left_ear", "right_ear"), ("nose",)),
    **{f"{side}_wrist": ((f"{side}_hand",),) for side in ("left", "right")},
    **{f"{side}_ankle": ((f"{side}_foot",),) for side in ("left", "right")},
}


@dataclass(frozen=True, eq=False)
class Clip:
    """`joints` (frames, people, joints, 3) in metres with z up, NaN where missing.

    `joint_names` are the tracker's own. `source` names the clip in messages.
    """

    joints: Floats
    joint_names: tuple[str, ...]
    fps: float
    source: str = "The clip"

    @property
    def duration_s(self) -> float:
        return len(self.joints) / self.fps

    def select(self, names: Sequence[str]) -> Floats:
        """The joints (frames, people, names, 3) that we call so; NaN for one that the clip lacks."""
        selected, found = (
            np.full((*self.joints.shape[:2], len(names), 3), np.nan),
            find_joints(self.joint_names),
        )
        for index, name in enumerate(names):
            if name in found:
                selected[:, :, index] = self.joints[:, :, found[name]]
        return selected

    @cached_property
    def skeletons(self) -> Floats:
        """As (frames, people, 15, 3) in the order of `Joint`, whatever the layout."""
        skeletons, found = self.select(JOINT_NAMES), find_joints(self.joint_names)
        for name, choices in _STAND_INS.items():
            joint = skeletons[:, :, JOINT_NAMES.index(name)]
            for choice in () if name in found else choices:
                np.copyto(joint, self.select(choice).mean(axis=2), where=np.isnan(joint))
        # Trackers disagree on where these two lie, so they are placed by our definition where they can be.
        for middle, pair in ((Joint.NECK, SHOULDERS), (Joint.PELVIS, HIPS)):
            between = skeletons[:, :, pair].mean(axis=2)
            skeletons[:, :, middle] = np.where(np.isnan(between), skeletons[:, :, middle], between)
        return skeletons
