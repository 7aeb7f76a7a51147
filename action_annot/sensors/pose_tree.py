"""The fixed transforms between named frames."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np

from action_annot.model.arrays import Floats
from action_annot.model.errors import BagError, MessageError
from action_annot.wire.geometry import matrix_from

_STEADY_M = 0.02
_MAX_SHIFT_M = 1e8


class PoseTree:
    def __init__(self) -> None:
        self._parents: dict[str, tuple[str, Floats | None]] = {}

    def __or__(self, other: "PoseTree") -> "PoseTree":
        """The other's links replace these."""
        tree = PoseTree()
        tree._parents = self._parents | other._parents
        return tree

    @classmethod
    def of_steady(cls, transforms: Iterable[Any]) -> "PoseTree":
        """Without the frames that move."""
        tree, moving = cls(), set()
        for stamped in transforms:
            if (child := stamped.child_frame_id.lstrip("/")) not in tree._parents:
                tree.add([stamped])
            elif child not in moving:
                first, now = tree._parents[child][1], _matrix(stamped)
                # A rotation's entries differ by as much as a point 1 m away moves.
                if first is None or now is None or np.abs(now - first).max() > _STEADY_M:
                    moving.add(child)
        tree._parents = {child: link for child, link in tree._parents.items() if child not in moving}
        return tree

    def add(self, transforms: Iterable[Any]) -> None:
        """Take geometry_msgs/TransformStamped."""
        for stamped in transforms:
            self.link(stamped.header.frame_id, stamped.child_frame_id, _matrix(stamped))

    def link(self, parent: str, child: str, pose: Floats | None) -> None:
        """`pose` (4, 4) is None if invalid. As in tf2, a frame's latest parent replaces earlier ones."""
        self._parents[child.lstrip("/")] = parent.lstrip("/"), pose

    def ancestors(self, frame: str) -> list[str]:
        """From the frame itself up to its root."""
        *chain, last = self._way_up(frame)
        if last in chain:
            raise BagError(f"TF has a loop through {last}. Give the sensors' poses in a cell file.")
        return [*chain, last]

    def without_faults(self) -> "PoseTree":
        """Without the links that are invalid, or part of a loop."""
        tree = PoseTree()
        for child, (parent, pose) in self._parents.items():
            if pose is not None and self._way_up(child)[-1] != child:
                tree.link(parent, child, pose)
        return tree

    def pose(self, frame: str, reference: str) -> Floats | None:
        """The (4, 4) pose of a frame in another, or None if TF does not connect them."""
        if self.ancestors(frame)[-1] != self.ancestors(reference)[-1]:
            return None
        return np.linalg.inv(self._in_root(reference)) @ self._in_root(frame)

    def _way_up(self, frame: str) -> list[str]:
        """It ends at the root, or at the first frame that comes again."""
        way = [frame]
        while way[-1] in self._parents and way[-1] not in way[:-1]:
            way.append(self._parents[way[-1]][0])
        return way

    def _in_root(self, frame: str) -> Floats:
        pose: Floats = np.eye(4)
        for link in self.ancestors(frame)[:-1]:
            if (own := self._parents[link][1]) is None:
                raise BagError(
                    f"TF for {link} is invalid: it is out of range, or its quaternion is zero. Give poses in "
                    "a cell file."
                )
            pose = own @ pose
        return pose


def _matrix(stamped: Any) -> Floats | None:
    with suppress(MessageError):
        pose = matrix_from(stamped.transform.translation, stamped.transform.rotation)
        is_rigid = np.abs(pose).max() < _MAX_SHIFT_M and np.linalg.det(pose[:3, :3]) > 0
        return pose if is_rigid else None
    return None
