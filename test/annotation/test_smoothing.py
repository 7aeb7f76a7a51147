import numpy as np
import pytest

from action_annot.annotation.smoothing import bridge, smooth


def test_noise_falls_without_lag_at_uneven_stamps():
    rng = np.random.default_rng(0)
    times = np.cumsum(rng.uniform(0.02, 0.1, 200))
    true = np.column_stack([np.sin(times), 0.8 * times])
    values, rates = smooth(times, true + rng.normal(0, 0.03, true.shape), 0.03, 0.3)
    assert np.std(values - true) < 0.018
    assert rates[:, 1].mean() == pytest.approx(0.8, abs=0.02)


def test_gaps_are_bridged_and_measured():
    filled, gaps = bridge(np.arange(5.0), np.array([[np.nan], [1], [np.nan], [3], [5]]))
    assert (filled[1:, 0].tolist(), gaps[:, 0].tolist()) == ([1, 2, 3, 5], [np.inf, 0, 2, 0, 0])
