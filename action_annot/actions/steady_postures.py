"""Postures without flicker, by a vote over time: among past frames live, and among those around offline."""

from collections import deque

import numpy as np

from action_annot.actions.postures import UNKNOWN, classify
from action_annot.model.arrays import NS_PER_S, Ints
from action_annot.model.interval import POSTURES
from action_annot.model.settings import PostureSettings
from action_annot.model.skeleton import joints_of
from action_annot.model.snapshot import PERSON
from action_annot.model.tracks import Poses, Tracks


def vote(stamps_ns: Ints, postures: Ints, within_s: float) -> Ints:
    """For each frame, the commonest known posture within this time of it. In a tie it keeps its own."""
    ballots = postures[:, None] == np.arange(len(POSTURES))
    totals = np.vstack([np.zeros(len(POSTURES)), ballots.cumsum(axis=0)])
    within_ns = round(within_s * NS_PER_S)
    first, beyond = np.searchsorted(stamps_ns, (stamps_ns - within_ns, stamps_ns + within_ns + 1))
    counts = totals[beyond] - totals[first] + ballots / 2
    return np.where(counts.any(axis=1), counts.argmax(axis=1), UNKNOWN)


class PostureRecogniser:
    """The causal stage."""

    def __init__(self, floor_known: bool, settings: PostureSettings) -> None:
        self._floor_known = floor_known
        self._settings = settings
        self._recent: deque[tuple[int, int, int]] = deque()  # Stamp, track id, posture.

    def step(self, tracks: Tracks, poses: Poses) -> dict[int, str]:
        """The posture of each person who has one, by track id."""
        while (
            self._recent and self._recent[0][0] < tracks.stamp_ns - self._settings.min_duration_s * NS_PER_S
        ):
            self._recent.popleft()
        people = [track for track in tracks.tracks if track.label == PERSON]
        if not people:
            return {}
        skeletons = {pose.track_id: pose.skeleton for pose in poses.poses}
        joints = np.array([joints_of(skeletons.get(person.id)) for person in people])
        speeds = np.array([np.hypot(*person.velocity[:2]) for person in people])
        labels = {}
        for person, posture in zip(
            people, classify(joints, speeds, self._floor_known, self._settings), strict=True
        ):
            self._recent.append((tracks.stamp_ns, person.id, posture))
            stamps_ns, _, postures = np.array([entry for entry in self._recent if entry[1] == person.id]).T
            if (voted := vote(stamps_ns, postures, self._settings.min_duration_s)[-1]) != UNKNOWN:
                labels[person.id] = POSTURES[voted]
        return labels
