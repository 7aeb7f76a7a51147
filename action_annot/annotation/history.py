"""One track over the whole recording, as arrays."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from action_annot.model.arrays import NS_PER_S, Floats, Ints, Mask
from action_annot.model.skeleton import Joint, Skeleton, joints_of
from action_annot.model.snapshot import Entity, PixelBox

State = tuple[int, Entity, float, Floats | None]
"""A stamp, the track at that stamp, the evidence that it added, and the clothes seen."""

_NO_CLOTHES = np.full(6, np.nan)
_NO_HANDS = np.full(6, np.nan)
_ARRAYS = "stamps_ns", "centers", "sizes", "joints", "confidence", "evidence", "clothes", "hands", "filled"


@dataclass(frozen=True, eq=False)
class History:
    """`centers` and `sizes` (n, 3), `joints` (n, 15, 3), `confidence` (n, 15), `clothes` (n, 6).

    `hands` (n, 2, 3) is where they were found in depth.
    """

    id: int
    label: str
    stamps_ns: Ints
    centers: Floats
    sizes: Floats
    joints: Floats
    confidence: Floats
    evidence: Floats
    clothes: Floats
    hands: Floats
    filled: Mask
    boxes: list[dict[str, PixelBox]]
    postures: list[str | None]

    @classmethod
    def of(cls, states: Iterable[State]) -> Self:
        """From at least one raw state, in order. The class is the last one's."""
        stamps, numbers, boxes, postures = [], array("d"), [], []
        for stamp_ns, entity, evidence, clothes in states:
            confidence = entity.skeleton.confidence if entity.skeleton else np.zeros(len(Joint))
            found = entity.skeleton.found_hands if entity.skeleton else None
            body = (
                joints_of(entity.skeleton).ravel(),
                confidence,
                [evidence],
                _NO_CLOTHES if clothes is None else clothes,
                _NO_HANDS if found is None else found.ravel(),
            )
            numbers.frombytes(np.concatenate([entity.center, entity.size, *body], dtype=float).tobytes())
            stamps.append(stamp_ns)
            boxes.append(entity.boxes)
            postures.append(entity.posture)
        table = np.frombuffer(numbers).reshape(len(stamps), -1)
        widths = [3, 3, 3 * len(Joint), len(Joint), 1, len(_NO_CLOTHES)]
        centers, sizes, joints, sure, added, worn, hands = np.split(table, np.cumsum(widths), axis=1)
        joints, hands = joints.reshape(len(stamps), -1, 3), hands.reshape(-1, 2, 3)
        arrays = centers, sizes, joints, sure, added[:, 0], worn, hands
        return cls(
            entity.id, entity.label, np.array(stamps), *arrays, np.zeros(len(stamps), bool), boxes, postures
        )

    @classmethod
    def joined(cls, track_id: int, label: str, parts: Sequence[Self]) -> Self:
        arrays = {name: np.concatenate([getattr(part, name) for part in parts]) for name in _ARRAYS}
        boxes = [box for part in parts for box in part.boxes]
        return cls(track_id, label, boxes=boxes, postures=[None] * len(boxes), **arrays)

    def with_gaps_filled(self, all_stamps_ns: Ints, max_gap_s: float) -> Self:
        """Interpolates the box in the frame sets of short gaps. They get no joints or image boxes."""
        first, last = np.searchsorted(all_stamps_ns, self.stamps_ns[[0, -1]])
        stamps_ns = all_stamps_ns[first : last + 1]
        after = np.searchsorted(self.stamps_ns, stamps_ns)
        filled = self.stamps_ns[after] != stamps_ns
        kept = ~filled | (self.stamps_ns[after] - self.stamps_ns[after - 1] <= max_gap_s * NS_PER_S)
        stamps_ns, after, filled = stamps_ns[kept], after[kept], filled[kept]
        arrays = {name: getattr(self, name)[after] for name in _ARRAYS} | {
            "stamps_ns": stamps_ns,
            "filled": filled,
        }
        for name, nothing in (
            ("joints", np.nan),
            ("confidence", 0),
            ("evidence", 0),
            ("clothes", np.nan),
            ("hands", np.nan),
        ):
            arrays[name][filled] = nothing
        times, known = stamps_ns - stamps_ns[0], self.stamps_ns - stamps_ns[0]
        for name in ("centers", "sizes"):
            arrays[name] = np.column_stack([np.interp(times, known, axis) for axis in getattr(self, name).T])
        boxes: list[dict[str, PixelBox]] = [
            {} if is_filled else self.boxes[index] for index, is_filled in zip(after, filled, strict=True)
        ]
        return replace(self, boxes=boxes, postures=[None] * len(boxes), **arrays)

    def with_unseen(self, stamps_ns: Ints, centers: Floats) -> Self:
        """An object, with filled states at these stamps, which it lacks. They take the size of the next."""
        merged_ns = np.concatenate([self.stamps_ns, stamps_ns])
        order = np.argsort(merged_ns)
        sources, is_new = np.searchsorted(self.stamps_ns, merged_ns[order]), order >= len(self.stamps_ns)
        arrays: dict[str, Any] = {name: getattr(self, name)[sources] for name in _ARRAYS} | {
            "stamps_ns": merged_ns[order],
            "centers": np.concatenate([self.centers, centers])[order],
            "evidence": self.evidence[sources] * ~is_new,
            "filled": self.filled[sources] | is_new,
        }
        boxes: list[dict[str, PixelBox]] = [
            {} if new else self.boxes[source] for source, new in zip(sources, is_new, strict=True)
        ]
        return replace(self, boxes=boxes, postures=[None] * len(boxes), **arrays)

    def states(self) -> Iterator[State]:
        has_skeleton = np.isfinite(self.joints).sum(axis=(1, 2)) > 0
        for i, stamp_ns in enumerate(self.stamps_ns.tolist()):
            skeleton = (
                Skeleton(self.joints[i], self.confidence[i], self.hands[i]) if has_skeleton[i] else None
            )
            box = self.centers[i], self.sizes[i], self.boxes[i]
            entity = Entity(
                self.id, self.label, *box, skeleton, self.postures[i], filled=bool(self.filled[i])
            )
            yield stamp_ns, entity, float(self.evidence[i]), None
