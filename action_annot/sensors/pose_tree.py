"""The fixed transforms between named frames."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from action_annot.model.arrays import Floats
from action_annot.model.errors import BagError, MessageError
from action_annot.wire.geometry import matrix_from


class PoseTree:
    def __init__(self) -> None:
        self._parents: dict[str, tuple[str, Any]] = {}

    def add(self, transforms: Iterable[Any]) -> None:
        """Take geometry_msgs/TransformStamped. As in tf2, a frame's latest parent replaces earlier ones."""
        for stamped in transforms:
            parent = stamped.header.frame_id.lstrip("/")
            self._parents[stamped.child_frame_id.lstrip("/")] = parent, stamped.transform

    def ancestors(self, frame: str) -> list[str]:
        """From the frame itself up to its root."""
        chain = [frame]
        while chain[-1] in self._parents:
            parent = self._parents[chain[-1]][0]
            if parent in chain:
                raise BagError(f"TF has a loop through {parent}. Give the sensors' poses in a cell file.")
            chain.append(parent)
        return chain

    def pose(self, frame: str, reference: str) -> Floats | None:
        """The (4, 4) pose of a frame in another, or None if TF does not connect them."""
        if self.ancestors(frame)[-1] != self.ancestors(reference)[-1]:
            return None
        return np.linalg.inv(self._in_root(reference)) @ self._in_root(frame)

    def _in_root(self, frame: str) -> Floats:
        pose: Floats = np.eye(4)
        for link in self.ancestors(frame)[:-1]:
            try:
                transform = self._parents[link][1]
                pose = matrix_from(transform.translation, transform.rotation) @ pose
            except MessageError as error:
                raise BagError(f"TF for {link} is invalid: {error}. Give poses in a cell file.") from error
        return pose
