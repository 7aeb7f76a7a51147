"""Dividing clusters among the targets that are in them."""

from collections.abc import Mapping, Sequence

import numpy as np

from action_annot.model.arrays import Floats, Ints, Mask
from action_annot.perception.shape import Outline, Shape
from action_annot.perception.target import Target
from action_annot.perception.voxels import Voxels, voxelise

_ALIGNING_STEPS = 2
_PULLING_M = 0.15
# Within the first of a whole body, a voxel is the person's. Beyond the second, it is not.
_SKIN_M, _OFF_BODY_M = 0.04, 0.11
_OUTLINE_SPACING_M = 0.04
_SURE_WIN_M, _SURE_LOSS_M = 1, 100
_APART_M = 0.08
_MIN_OWN_SHARE = 0.3
_MIN_BURDEN_M2 = 0.05
_BURDEN_VOXEL_M = 0.08
_CRUMB_VOXEL_M, _CRUMB_SHARE, _SWING_M = 0.06, 0.15, 0.2


def divide(
    voxels: Voxels,
    clusters: Sequence[Ints],
    claims: Sequence[Sequence[Target]],
    places: Mapping[Target, Floats],
) -> Ints:
    """Each voxel's target id, or 0. `claims` holds the targets of each cluster."""
    owners = np.zeros(len(voxels.areas), np.int64)
    rivals = list(dict.fromkeys(target for claimants in claims if len(claimants) > 1 for target in claimants))
    claimed = np.zeros((len(rivals), len(owners)), bool)
    for members, claimants in zip(clusters, claims, strict=True):
        for target in claimants:
            owners[members] = target.id
            if target in rivals:
                claimed[rivals.index(target), members] = True
    if rivals:
        disputed = claimed.any(axis=0)
        gaps = _aligned_gaps(
            voxels.centres[disputed], claimed[:, disputed], [t.shape(places[t]) for t in rivals]
        )
        winners = _winners(gaps, rivals)
        _return_crumbs(winners, gaps, rivals, voxels.centres[disputed], voxels.areas[disputed])
        owners[disputed] = np.array([target.id for target in rivals])[winners]
    return owners


def beside_body(target: Target, voxels: Voxels, owners: Ints) -> Ints | None:
    """The largest lump of a person's voxels that is not on their body, if it is more than a lost limb."""
    if not (target.has_whole_body and len(own := np.flatnonzero(owners == target.id))):
        return None
    gaps_m = target.shape(target.motion.place).gaps(voxels.centres[own])[0]
    target.take_gaps(gaps_m)
    off = own[gaps_m > _OFF_BODY_M + target.slack_m]
    if voxels.areas[off].sum() < _MIN_BURDEN_M2:
        return None
    blobs, areas = _blobs(voxels.centres[off], voxels.areas[off], _BURDEN_VOXEL_M)
    return off[blobs == areas.argmax()] if areas.max() >= _MIN_BURDEN_M2 else None


def _blobs(centres: Floats, areas: Floats, voxel_m: float) -> tuple[Ints, Floats]:
    """The blob of each voxel, and each blob's area."""
    coarse = voxelise(centres.astype(np.float32), areas.astype(np.float32), voxel_m)
    blobs = coarse.blobs[coarse.of_point]
    return blobs, np.bincount(blobs, areas).astype(float)


def _return_crumbs(
    winners: Ints, gaps: Floats, rivals: Sequence[Target], centres: Floats, areas: Floats
) -> None:
    """A swinging limb leaves its capsule. An object that kept such crumbs would grow along the body."""
    people = np.flatnonzero([target.is_person for target in rivals])
    if not len(people):
        return
    for index, target in enumerate(rivals):
        if not target.is_person and len(own := np.flatnonzero(winners == index)):
            blobs, sizes = _blobs(centres[own], areas[own], _CRUMB_VOXEL_M)
            from_people = gaps[people[:, None], own]
            is_crumb = (sizes[blobs] < _CRUMB_SHARE * sizes.max()) & (from_people.min(axis=0) < _SWING_M)
            winners[own[is_crumb]] = people[from_people.argmin(axis=0)[is_crumb]]


def _aligned_gaps(centres: Floats, claimed: Mask, shapes: list[Shape | Outline]) -> Floats:
    """Slides each shape onto the voxels nearest to it. Gives each voxel's gap from each (shapes, voxels)."""
    gaps, outwards = np.full(claimed.shape, np.inf), np.zeros((*claimed.shape, 3))
    for step in range(_ALIGNING_STEPS + 1):
        nearest = gaps.argmin(axis=0)
        for index, within in enumerate(claimed):
            if step and (own := (nearest == index) & (gaps[index] < _PULLING_M)).any():
                # Only half of a round surface faces along any one axis.
                shift = 2 * gaps[index, own] @ outwards[index, own] / own.sum()
                shapes[index] = shapes[index].moved(shift * (1, 1, 0))
            gaps[index, within], outwards[index, within] = shapes[index].gaps(centres[within])
    return gaps


def _winners(gaps: Floats, rivals: Sequence[Target]) -> Ints:
    """For each voxel, the index of its rival. A rank is a gap with a head start or a handicap."""
    ranks = gaps.copy()
    gaps = gaps - np.array([[target.slack_m * target.is_person] for target in rivals])
    for rank, target in zip(ranks, rivals, strict=True):
        if target.has_whole_body:
            on_skin, off_body = rank < _SKIN_M + target.slack_m, rank > _OFF_BODY_M + target.slack_m
            rank[on_skin] -= _SURE_WIN_M
            rank[off_body] += _OFF_BODY_M
        elif not target.is_person:
            rank -= _OUTLINE_SPACING_M
    # A rival whose voxels the others account for was only a part of them. The least proven goes first.
    for index in sorted(range(len(rivals)), key=lambda i: (rivals[i].evidence, -rivals[i].id)):
        own = ranks.argmin(axis=0) == index
        others = np.delete(gaps, index, axis=0)[:, own].min(axis=0)
        if np.sum(others > _APART_M) < _MIN_OWN_SHARE * len(others):
            ranks[index] += _SURE_LOSS_M
            gaps[index] = np.inf
    return ranks.argmin(axis=0)
