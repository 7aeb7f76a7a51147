import numpy as np
import pytest

from action_annot.simulation.noise import SensorNoise
from action_annot.simulation.render import View

SHAPE = 120, 160


def measure(depth_m, dropout=0.0):
    flat = np.ones(SHAPE, np.float32)
    view = View(flat * np.float32(depth_m), np.zeros((*SHAPE, 3), np.uint8), flat * dropout, flat)
    return SensorNoise(*SHAPE, np.random.default_rng(0)).depth(view) / 1000


def test_depth_noise_is_unbiased_and_grows_with_the_range_squared():
    near, far = (depth[depth > 0] for depth in (measure(2), measure(4)))
    assert far.mean() == pytest.approx(4, abs=0.003)
    assert far.std() == pytest.approx(0.02, rel=0.15)
    assert far.std() / near.std() == pytest.approx(4, rel=0.1)


def test_depth_noise_is_quantised_and_alike_in_neighbours():
    depth = measure(4)
    both = (depth[1:] > 0) & (depth[:-1] > 0)
    assert len(np.unique(depth)) < 12
    assert np.corrcoef(depth[1:][both], depth[:-1][both])[0, 1] > 0.6


def test_dark_surfaces_and_far_ones_leave_holes():
    assert (measure(3) == 0).mean() < 0.01
    assert (measure(3, dropout=0.4) == 0).mean() == pytest.approx(0.4, abs=0.08)
    assert not measure(9).any()


def test_an_edge_has_holes_and_flying_pixels():
    depth = measure(np.where(np.arange(SHAPE[1]) < 80, 2, 4))
    flying = (depth > 2.2) & (depth < 3.8)
    assert (depth[:, 79:81] == 0).mean() > 0.1
    assert flying.sum() == flying[:, 79:81].sum() > 0
