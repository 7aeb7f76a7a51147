"""One track over the whole recording, as arrays."""

from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from action_annot.model.arrays import Floats, Ints
from action_annot.model.skeleton import Joint, Skeleton, joints_of
from action_annot.model.snapshot import Entity, PixelBox

State = tuple[int, Entity, float]
"""A stamp, the track at that stamp, and the evidence that it added."""


@dataclass(frozen=True, eq=False)
class History:
    """For n frame sets: `centers` and `sizes` (n, 3), `joints` (n, 15, 3) and `confidence` (n, 15)."""

    id: int
    label: str
    stamps_ns: Ints
    centers: Floats
    sizes: Floats
    joints: Floats
    confidence: Floats
    evidence: Floats
    boxes: list[dict[str, PixelBox]]
    postures: list[str | None]

    @classmethod
    def of(cls, states: Iterable[State]) -> Self:
        """From at least one state, in order. The class is the last one's."""
        stamps, numbers, boxes, postures = [], array("d"), [], []
        for stamp_ns, entity, evidence in states:
            confidence = entity.skeleton.confidence if entity.skeleton else np.zeros(len(Joint))
            parts = entity.center, entity.size, joints_of(entity.skeleton).ravel(), confidence, [evidence]
            numbers.frombytes(np.concatenate(parts, dtype=float).tobytes())
            stamps.append(stamp_ns)
            boxes.append(entity.boxes)
            postures.append(entity.posture)
        table = np.frombuffer(numbers).reshape(len(stamps), -1)
        centers, sizes, joints, sure, added = np.split(
            table, np.cumsum([3, 3, 3 * len(Joint), len(Joint)]), axis=1
        )
        joints = joints.reshape(len(stamps), -1, 3)
        return cls(
            entity.id,
            entity.label,
            np.array(stamps),
            centers,
            sizes,
            joints,
            sure,
            added[:, 0],
            boxes,
            postures,
        )

    def states(self) -> Iterator[State]:
        has_skeleton = np.isfinite(self.joints).sum(axis=(1, 2)) > 0
        for i, stamp_ns in enumerate(self.stamps_ns.tolist()):
            skeleton = Skeleton(self.joints[i], self.confidence[i]) if has_skeleton[i] else None
            entity = Entity(
                self.id, self.label, self.centers[i], self.sizes[i], self.boxes[i], skeleton, self.postures[i]
            )
            yield stamp_ns, entity, float(self.evidence[i])
