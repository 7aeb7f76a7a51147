"""What the tracking and skeleton stages give for one frame set."""

from collections.abc import Mapping
from dataclasses import dataclass

from action_annot.model.arrays import Floats, Ints
from action_annot.model.skeleton import Skeleton
from action_annot.model.snapshot import OBJECT, PERSON, Entity, PixelBox, Snapshot


def is_person(evidence: float) -> bool:
    return evidence > 0


@dataclass(frozen=True, eq=False)
class Track:
    """`center`, `size` and `velocity` are (3,) in the world. `name` is that of a known item."""

    id: int
    center: Floats
    size: Floats
    velocity: Floats
    boxes: dict[str, PixelBox]
    evidence: float
    name: str | None = None

    @property
    def label(self) -> str:
        return PERSON if is_person(self.evidence) else self.name or OBJECT


@dataclass(frozen=True, eq=False)
class Tracks:
    """The tracks in view. `owners` (n,) holds the id of each foreground point, or 0.

    It also holds those of settled objects, which are not listed.
    """

    stamp_ns: int
    tracks: tuple[Track, ...]
    owners: Ints


@dataclass(frozen=True, eq=False)
class Pose:
    """`evidence` is what this frame set alone adds: above 0 for a person, below for an object.

    `looks` counts the views that the pose network ran on. With none, depth alone moved the skeleton.
    `clothes` (6,) is the CIELAB colour of the trunk and of the thighs, where a look saw them. `name` is
    that of a known item.
    """

    track_id: int
    skeleton: Skeleton | None
    evidence: float
    looks: int
    clothes: Floats | None = None
    name: str | None = None


@dataclass(frozen=True, eq=False)
class Poses:
    stamp_ns: int
    poses: tuple[Pose, ...]


def snapshot_of(tracks: Tracks, poses: Poses, postures: Mapping[int, str]) -> Snapshot:
    """The stages' results for one frame set, joined by track id."""
    skeletons = {pose.track_id: pose.skeleton for pose in poses.poses}
    entities = (
        Entity(t.id, t.label, t.center, t.size, t.boxes, skeletons.get(t.id), postures.get(t.id))
        for t in tracks.tracks
    )
    return Snapshot(tracks.stamp_ns, tuple(entities))
