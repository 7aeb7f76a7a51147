"""The foreground of all sensors, thinned to voxels and flood-filled."""

from dataclasses import dataclass

import numpy as np

from action_annot.model.arrays import Floats, Ints
from action_annot.model.kernel import kernel

_AXIS_BITS = 20
# Half of a voxel's 26 neighbours, as offsets of its key. The other half find it in their turn.
_NEIGHBOURS = ((np.indices((3, 3, 3)).reshape(3, -1).T - 1) @ (1 << _AXIS_BITS * np.arange(3)))[:13]


@dataclass(frozen=True, eq=False)
class Voxels:
    """`centres` (m, 3) are the means of their points. `areas` (m,) count a surface once, however many
    sensors see it. Touching voxels share a number in `blobs` (m,). `of_point` (n,) indexes these arrays."""

    centres: Floats
    areas: Floats
    blobs: Ints
    of_point: Ints


def voxelise(points: Floats, areas: Floats, voxel_m: float) -> Voxels:
    return Voxels(*_voxelise(points, areas, voxel_m))


@kernel()
def root(parents: Ints, node: int) -> int:
    """Union-find, with path halving."""
    while parents[node] != node:
        parents[node] = parents[parents[node]]
        node = parents[node]
    return node


@kernel()
def _slot(table: Ints, keys: Ints, key: int) -> int:
    """Where a key is in the hash table, or would go."""
    slot = (key * 0x2545F4914F6CDD1D >> 32) & (len(table) - 1)
    while table[slot] >= 0 and keys[table[slot]] != key:
        slot = (slot + 1) & (len(table) - 1)
    return slot


@kernel("Tuple((f8[:, ::1], f8[::1], i8[::1], i8[::1]))(f4[:, ::1], f4[::1], f8)")
def _voxelise(points: Floats, areas: Floats, voxel_m: float) -> tuple[Floats, Floats, Ints, Ints]:
    table = np.full(2 << int(np.log2(len(points) + 1) + 1), -1, np.int32)
    keys, of_point = np.empty(len(points), np.int64), np.empty(len(points), np.int64)
    count = 0
    for index in range(len(points)):
        key = 0
        for axis in range(3):
            key = (key << _AXIS_BITS) + int(np.floor(points[index, axis] / voxel_m))
        slot = _slot(table, keys, key)
        if table[slot] < 0:
            table[slot], keys[count] = count, key
            count += 1
        of_point[index] = table[slot]

    centres, summed = np.zeros((count, 3)), np.zeros(count)
    for index in range(len(points)):
        summed[of_point[index]] += areas[index]
        for axis in range(3):
            centres[of_point[index], axis] += areas[index] * points[index, axis]

    blobs = np.arange(count)
    for voxel in range(count):
        for axis in range(3):
            centres[voxel, axis] /= summed[voxel]
        summed[voxel] = min(summed[voxel], voxel_m**2)
        for offset in _NEIGHBOURS:
            other = table[_slot(table, keys, keys[voxel] + offset)]
            if other >= 0:
                blobs[root(blobs, other)] = root(blobs, voxel)
    for voxel in range(count):
        blobs[voxel] = root(blobs, voxel)
    return centres, summed, blobs, of_point
