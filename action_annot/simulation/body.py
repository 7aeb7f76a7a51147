"""The baked human bodies. At rest a body stands on z = 0 and faces +x, with its left towards +y."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from action_annot.model.arrays import Floats, Ints
from action_annot.model.skeleton import Joint
from action_annot.simulation.errors import SimulationError

BODIES_PATH = Path(__file__).with_name("bodies.npz")
FORMAT_VERSION = 1
STORED_UNIT_M = 1e-4


class Segment(IntEnum):
    """The rigid parts that the skin follows. A limb's three are in a row."""

    PELVIS = 0
    WAIST = 1
    CHEST = 2
    NECK = 3
    HEAD = 4
    LEFT_UPPER_ARM = 5
    LEFT_FOREARM = 6
    LEFT_HAND = 7
    RIGHT_UPPER_ARM = 8
    RIGHT_FOREARM = 9
    RIGHT_HAND = 10
    LEFT_THIGH = 11
    LEFT_SHIN = 12
    LEFT_FOOT = 13
    RIGHT_THIGH = 14
    RIGHT_SHIN = 15
    RIGHT_FOOT = 16


@dataclass(frozen=True, eq=False)
class Body:
    """`vertices` (n, 3), `joints` (15, 3), `nose` and `left_eye` (3,) at rest; `weights` (n, segments)."""

    vertices: Floats
    faces: Ints
    weights: Floats
    joints: Floats
    nose: Floats
    left_eye: Floats
    eyeballs: Ints
    female: bool

    def blend(self, values: Floats) -> Floats:
        """Values for each segment (segments, k) as values for each vertex (n, k)."""
        return self._sparse_weights @ values

    @cached_property
    def _sparse_weights(self) -> Any:
        # A dense product would wake the BLAS threads, which then spin on the cores that render.
        return csr_array(self.weights)

    def length(self, start: Joint, end: Joint) -> float:
        return float(np.linalg.norm(self.joints[end] - self.joints[start]))

    @property
    def leg_m(self) -> float:
        return self.length(Joint.LEFT_HIP, Joint.LEFT_KNEE) + self.length(Joint.LEFT_KNEE, Joint.LEFT_ANKLE)

    @property
    def arm_m(self) -> float:
        upper = self.length(Joint.LEFT_SHOULDER, Joint.LEFT_ELBOW)
        return upper + self.length(Joint.LEFT_ELBOW, Joint.LEFT_WRIST)

    @property
    def ankle_height_m(self) -> float:
        return float(self.joints[Joint.LEFT_ANKLE, 2])


@cache
def bodies() -> tuple[Body, ...]:
    with np.load(BODIES_PATH) as file:
        baked = dict(file)
    if baked["format_version"] != FORMAT_VERSION:
        raise SimulationError(f"{BODIES_PATH} has another format version. Run tools/bake_bodies.py.")
    weights = baked["weights"] / baked["weights"].sum(axis=1, keepdims=True)
    return tuple(
        Body(
            vertices * STORED_UNIT_M,
            baked["faces"].astype(np.int32),
            weights,
            baked["joints"][index],
            baked["nose"][index],
            baked["left_eye"][index],
            baked["eyeballs"],
            bool(baked["female"][index]),
        )
        for index, vertices in enumerate(baked["vertices"])
    )


def pick_bodies(rng: np.random.Generator, count: int) -> list[Body]:
    """Different bodies, as long as there are enough."""
    return [bodies()[index] for index in np.resize(rng.permutation(len(bodies())), count)]
