"""The third sequence of a joint action, beside each person's own: how the two stand to each other."""

from functools import cached_property

import numpy as np

from action_annot.actions.trail import HANDS, NOTHING, RATE_HZ, Trail
from action_annot.model.arrays import Floats, Mask
from action_annot.model.series import running_mean
from action_annot.model.skeleton import Joint


class Interleaving:
    """Of two trails over the same time. Arrays run over samples, then the two people, then their hands."""

    def __init__(self, one: Trail, other: Trail) -> None:
        self.ids, self.stamp_ns, self.last = (one.id, other.id), one.stamp_ns, len(one) - 1
        self.points = np.stack([one.points, other.points], axis=1)
        self.held = np.stack([one.held, other.held], axis=1)
        self.places = running_mean(self.points[:, :, Joint.PELVIS], 2)
        between = (self.places[:, ::-1] - self.places)[..., :2]
        self.distances = np.linalg.norm(between[:, 0], axis=1)
        self.towards = between / np.maximum(self.distances, 1e-6)[:, None, None]
        self.velocities = np.gradient(self.places[..., :2], axis=0) * RATE_HZ
        self.speeds = np.linalg.norm(self.velocities, axis=2)

    @cached_property
    def hands(self) -> Floats:
        return running_mean(self.points[:, :, HANDS], 1)

    @cached_property
    def gaps(self) -> Floats:
        """(n, 2, 2) from each hand of the first person to each of the second."""
        return np.linalg.norm(self.hands[:, 0, :, None] - self.hands[:, 1, None], axis=3)

    @cached_property
    def reaches(self) -> Floats:
        """(n, 2, 2): how far each hand is from its pelvis, towards the partner."""
        return ((self.hands - self.places[:, :, None])[..., :2] * self.towards[:, :, None]).sum(axis=3)

    @cached_property
    def rises(self) -> Floats:
        """(n, 2, 2): how far each hand is above its pelvis."""
        return self.hands[..., 2] - self.places[:, :, None, 2]

    @cached_property
    def shares_item(self) -> Mask:
        return (self.held[:, 0] == self.held[:, 1]) & (self.held[:, 0] != NOTHING)
