import numpy as np
import pytest

from action_annot.actions.alignment import Follower, Frames, Prototypes, align, completion, warp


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
    assert warp(costs)[-1, -1, 1] == pytest.approx(warp(costs[:, :, 1].T)[-1, -1])
    assert warp(np.ones((4, 6))) == pytest.approx(1)


@pytest.mark.parametrize(("end", "finished"), [(1, True), (0.6, False)])
def test_alignment_finds_the_phase_of_each_frame(end, finished):
    phases = end * np.linspace(0, 1, 30) ** 2
    distance, frames = align(arc(phases), arc(np.linspace(0, 1, 51)), finished=finished)
    assert frames / 50 == pytest.approx(phases, abs=0.05)
    assert distance < 0.05


def test_a_follower_finds_which_prototype_began_when():
    prototypes = Prototypes([arc(np.linspace(1, 0, 20)), arc(np.linspace(0, 1, 20))])
    follower = Follower(prototypes)
    stream = np.vstack([np.full((7, 2), 5), arc(np.linspace(0, 1, 14))])
    for time, distances in enumerate(prototypes.frames.distances(stream)):
        follower.step(distances, time)
    backward, forward = follower.totals[prototypes.last] / 20
    assert forward < 0.1 < 0.4 < backward
    assert follower.starts[prototypes.last[1]] == 7
