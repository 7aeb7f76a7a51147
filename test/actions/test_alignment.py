import numpy as np
import pytest

from action_annot.actions.alignment import Follower, Frames, Prototypes, completion, warp


def arc(phases):
    return np.stack([np.cos(3 * phases), np.sin(3 * phases)], axis=1)


def test_distances_use_only_the_features_that_both_frames_know():
    frames = Frames(np.array([[0, 0.0], [1, np.nan]]))
    distances = frames.distances(np.array([[3, 3.0], [np.nan, 4]]))
    assert distances[0] == pytest.approx([3, 2])
    assert distances[1, 0] == pytest.approx(4)
    assert distances[1, 1] > 100


def test_completion_ignores_pace_and_pauses():
    phases = np.r_[np.zeros(10), np.linspace(0, 1, 40) ** 2, np.ones(5)]
    assert completion(arc(phases)) == pytest.approx(phases, abs=0.01)


def test_warping_is_symmetric_and_takes_batches():
    costs = np.random.default_rng(0).random((5, 8, 3))
    assert warp(costs)[1] == pytest.approx(warp(costs[:, :, 1].T))
    assert warp(np.ones((4, 6))) == pytest.approx(1)


def test_a_follower_finds_which_prototype_began_when():
    prototypes = Prototypes([arc(np.linspace(1, 0, 20)), arc(np.linspace(0, 1, 20))])
    follower = Follower(prototypes)
    stream = np.vstack([np.full((7, 2), 5), arc(np.linspace(0, 1, 14))])
    for time, distances in enumerate(prototypes.frames.distances(stream)):
        follower.step(distances, time)
    backward, forward = follower.totals[prototypes.last] / 20
    assert forward < 0.1 < 0.4 < backward
    assert follower.starts[prototypes.last[1]] == 7
