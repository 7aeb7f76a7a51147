"""The finished result for one frame set, and its form as a line of JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import prod
from typing import Any, Self

import numpy as np

from action_annot.model.arrays import Floats, Mask
from action_annot.model.labels import ACTION, BY_MODEL, HANDLING, PAIR, TAUGHT, TOOL, UNKNOWN, Label
from action_annot.model.skeleton import JOINT_NAMES, Skeleton

PERSON = "person"
OBJECT = "object"
_DEEDS = ACTION, TAUGHT, HANDLING, PAIR, TOOL

PixelBox = tuple[int, int, int, int]
"""Left, top, right, bottom."""


BOX_EDGES = np.array([(corner, corner | bit) for corner in range(8) for bit in (1, 2, 4) if not corner & bit])
"""The ends (12, 2) of a box's edges, as indexes into `corners_of`."""


def overlap(one: Sequence[float], other: Sequence[float], *, of_first: bool = False) -> float:
    """The area that two pixel boxes share, over that of both together, or of the first."""
    shared = prod(max(min(one[i + 2], other[i + 2]) - max(one[i], other[i]), 0) for i in (0, 1))
    own, theirs = ((box[2] - box[0]) * (box[3] - box[1]) for box in (one, other))
    return shared and shared / (own if of_first else own + theirs - shared)


def corners_of(center: Floats, size: Floats) -> Floats:
    """Those (8, 3) of a world-aligned box. The bits of an index say which end of x, y and z it is at."""
    return center + size * (np.indices((2, 2, 2)).reshape(3, -1).T - 0.5)


@dataclass(frozen=True, eq=False)
class Entity:
    """A person or an object at one moment. `center` and `size` (3,) give a world-aligned box in metres.

    It is `filled` where no sensor saw it, and it was interpolated. The `source` is that of its id, class
    and box.
    """

    id: int
    label: str
    center: Floats
    size: Floats
    boxes: dict[str, PixelBox] = field(default_factory=dict)
    skeleton: Skeleton | None = None
    posture: str | None = None
    filled: bool = False
    labels: tuple[Label, ...] = ()
    source: str = BY_MODEL
    posture_source: str = BY_MODEL

    @property
    def box(self) -> Floats:
        """The centre and the size (6,)."""
        return np.concatenate([self.center, self.size])

    @property
    def actions(self) -> tuple[str, ...]:
        """The names of what it is known to do, the recogniser's first."""
        names = (label.name for kind in _DEEDS for label in self.labels if label.kind == kind)
        return tuple(name for name in dict.fromkeys(names) if name != UNKNOWN)

    @property
    def caption(self) -> str:
        return f"{self.id} {', '.join(self.actions) or self.posture or self.label}"

    def contains(self, points: Floats, margin_m: float) -> Mask:
        """Which of these points (..., 3) lie in its box, grown by a margin."""
        return np.asarray((np.abs(points - self.center) <= self.size / 2 + margin_m).all(axis=-1))

    def to_json(self) -> dict[str, Any]:
        joints, confidence = {}, {}
        if self.skeleton:
            for index in np.flatnonzero(np.isfinite(self.skeleton.joints[:, 0])):
                joints[JOINT_NAMES[index]] = _to_millimetre(self.skeleton.joints[index])
                confidence[JOINT_NAMES[index]] = round(float(self.skeleton.confidence[index]), 2)
        return {
            "id": self.id,
            "class": self.label,
            "center": _to_millimetre(self.center),
            "size": _to_millimetre(self.size),
            "boxes": {sensor: list(box) for sensor, box in self.boxes.items()},
            "joints": joints,
            "joint_confidence": confidence,
            "posture": self.posture,
            "actions": list(self.actions),
            "labels": [
                {"kind": one.kind, "name": one.name, "other_id": one.other_id, "source": one.source}
                for one in self.labels
            ],
            "filled": self.filled,
            "source": self.source,
            "posture_source": self.posture_source,
        }

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> Self:
        skeleton = None
        if joints := record.get("joints"):
            given = record.get("joint_confidence", {})
            skeleton = Skeleton(
                np.array([joints.get(name, [np.nan] * 3) for name in JOINT_NAMES], float),
                np.array([given.get(name, name in joints) for name in JOINT_NAMES], float),
            )
        labels = [
            Label(one["kind"], one["name"], other_id=one["other_id"], source=one.get("source", BY_MODEL))
            for one in record.get("labels", ())
        ]
        return cls(
            record["id"],
            record["class"],
            np.array(record["center"], float),
            np.array(record["size"], float),
            {sensor: tuple(box) for sensor, box in record.get("boxes", {}).items()},
            skeleton,
            record.get("posture"),
            record.get("filled", False),
            tuple(labels or (Label(ACTION, name) for name in record.get("actions", ()))),
            record.get("source", BY_MODEL),
            record.get("posture_source", BY_MODEL),
        )


@dataclass(frozen=True, eq=False)
class Snapshot:
    """Everything in view at one frame set."""

    stamp_ns: int
    entities: tuple[Entity, ...]

    def with_labels(self, labels: Mapping[int, Sequence[Label]]) -> Self:
        """Adds these, which are by track id."""
        entities = (
            replace(e, labels=(*e.labels, *labels[e.id])) if e.id in labels else e for e in self.entities
        )
        return replace(self, entities=tuple(entities))

    def to_json(self) -> dict[str, Any]:
        return {"stamp_ns": self.stamp_ns, "objects": [entity.to_json() for entity in self.entities]}

    @classmethod
    def from_json(cls, record: dict[str, Any]) -> Self:
        return cls(record["stamp_ns"], tuple(Entity.from_json(entity) for entity in record["objects"]))


def _to_millimetre(metres: Floats) -> list[float]:
    return [round(value, 3) for value in metres.tolist()]
