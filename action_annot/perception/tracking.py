"""The stage that turns foreground into tracks."""

from heapq import nlargest
from itertools import count

from action_annot.model.arrays import NS_PER_S, Ints
from action_annot.model.frames import Foreground, Rig
from action_annot.model.limits import MAX_TRACKS
from action_annot.model.settings import TrackingSettings
from action_annot.model.tracks import Poses, Tracks
from action_annot.perception.association import associate
from action_annot.perception.clothes import Wardrobe
from action_annot.perception.clustering import cluster
from action_annot.perception.division import beside_body
from action_annot.perception.identity import is_stranger, rightful_owner
from action_annot.perception.target import Lump, Target
from action_annot.perception.track_boxes import track_of
from action_annot.perception.voxels import Voxels, voxelise

TRACKS_FULL = (
    f"There are {MAX_TRACKS} tracks, the limit, and no more are begun. Check the background, and that no "
    "sensor is dazzled."
)

_KEEP_SHARE_OF_MIN_AREA = 0.5
_BURDEN_S, _PART_S = 0.3, 0.4


class Tracker:
    def __init__(self, rig: Rig, settings: TrackingSettings) -> None:
        self._rig = rig
        self._settings = settings
        self._targets: dict[int, Target] = {}
        self._ids = count(1)
        self._last_ns = 0
        self._heard_ns: dict[str, int] = {}

    @property
    def is_full(self) -> bool:
        return len(self._targets) >= MAX_TRACKS

    def take_poses(self, poses: Poses) -> None:
        """Those of an earlier frame set."""
        for pose in poses.poses:
            if pose.track_id in self._targets:
                self._targets[pose.track_id].take_pose(pose, poses.stamp_ns)
        for pose in poses.poses:
            if pose.clothes is not None and pose.track_id in self._targets:
                self._restore_id(self._targets[pose.track_id])

    def step(self, foreground: Foreground) -> Tracks:
        stamp_ns = foreground.stamp_ns
        self._predict(stamp_ns)
        voxels = voxelise(foreground.points, foreground.areas, self._settings.voxel_m)
        self._heard_ns |= dict.fromkeys(foreground.colours, stamp_ns)
        if len(clusters := cluster(voxels)) > MAX_TRACKS:
            clusters = nlargest(MAX_TRACKS, clusters, key=lambda members: voxels.areas[members].sum())
        owners, unclaimed = associate(
            list(self._targets.values()), voxels, clusters, stamp_ns, self._settings
        )
        self._absorb(owners, stamp_ns)
        burdens = self._burdens(voxels, owners, stamp_ns)
        self._update(voxels, owners, stamp_ns)
        self._start(voxels, owners, unclaimed, stamp_ns, is_parted=False)
        self._start(voxels, owners, burdens, stamp_ns, is_parted=True)
        listed = self._listed(stamp_ns)
        owners = owners[voxels.of_point]
        return Tracks(stamp_ns, tuple(track_of(t, self._rig, foreground, owners) for t in listed), owners)

    def _restore_id(self, target: Target) -> None:
        if owner := rightful_owner(target, list(self._targets.values()), self._settings.max_speed_m_s):
            is_newcomer = target.wardrobe.usual is None
            target.trade_ids(owner)
            self._targets |= {target.id: target, owner.id: owner}
            if is_newcomer:
                del self._targets[owner.id]
        elif is_stranger(target):
            del self._targets[target.id]
            target.id, target.wardrobe = next(self._ids), Wardrobe()
            self._targets[target.id] = target

    def _listed(self, stamp_ns: int) -> list[Target]:
        """A settled object is still followed, so that it keeps its id and takes no part of a person."""
        seen = [target for target in self._targets.values() if target.seen_ns == stamp_ns]
        people = [target for target in seen if target.is_person]
        return [t for t in seen if t.is_person or not t.settles(self._settings.settle_s, people)]

    def _predict(self, stamp_ns: int) -> None:
        for target in self._targets.values():
            target.motion.predict((stamp_ns - self._last_ns) / NS_PER_S)
        self._last_ns = stamp_ns

    def _burdens(self, voxels: Voxels, owners: Ints, stamp_ns: int) -> list[Ints]:
        """What has lain beside a body for a while is an object of its own."""
        burdens = []
        for target in self._targets.values():
            if (burden := beside_body(target, voxels, owners)) is None:
                target.burdened_ns = None
            elif target.burdened_ns is None:
                target.burdened_ns = stamp_ns
            elif stamp_ns - target.burdened_ns >= _BURDEN_S * NS_PER_S:
                burdens.append(burden)
                owners[burden], target.burdened_ns = 0, None
        return burdens

    def _absorb(self, owners: Ints, stamp_ns: int) -> None:
        """An object that has touched another from its first moment is a part of it."""
        for target in list(self._targets.values()):
            if target.is_person:
                continue
            others = [
                key
                for key in self._targets
                if key < target.id and (target.companions is None or key in target.companions)
            ]
            target.companions = {key for key in others if target.touches(self._targets[key])}
            wholes = [key for key in target.companions if self._targets[key].evidence < 0]
            if wholes and target.evidence < 0 and stamp_ns - target.born_ns >= _PART_S * NS_PER_S:
                owners[owners == target.id] = min(wholes)
                del self._targets[target.id]

    def _update(self, voxels: Voxels, owners: Ints, stamp_ns: int) -> None:
        for target in list(self._targets.values()):
            own = owners == target.id
            if voxels.areas[own].sum() >= _KEEP_SHARE_OF_MIN_AREA * self._settings.min_area_m2:
                target.take_piece(Lump(voxels.centres[own], voxels.areas[own]), stamp_ns)
                continue
            owners[own] = 0
            is_hidden = target.is_person and self._rig.has_in_view(target.piece.place)
            held_s = max(self._settings.max_gap_s, self._settings.max_hidden_s * is_hidden)
            # Only a slower sensor may have seen it, whose next image is yet to come.
            is_awaited = target.seen_ns in self._heard_ns.values()
            if not (target.is_established or is_awaited) or stamp_ns - target.seen_ns > held_s * NS_PER_S:
                del self._targets[target.id]

    def _start(
        self, voxels: Voxels, owners: Ints, clusters: list[Ints], stamp_ns: int, is_parted: bool
    ) -> None:
        for members in clusters:
            piece = Lump(voxels.centres[members], voxels.areas[members])
            if piece.area_m2 >= self._settings.min_area_m2 and not self.is_full:
                owners[members] = track_id = next(self._ids)
                self._targets[track_id] = Target(track_id, stamp_ns, piece, is_parted)
