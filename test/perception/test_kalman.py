import subprocess
import sys

CHECK = """
import sys
from action_annot.perception.kalman import KalmanFilter
assert "scipy.stats" not in sys.modules
one = KalmanFilter(1, 1)
one.update(0)
import filterpy
print(f"{filterpy.stats.norm_cdf((-1, 1), 0):.3f} {one.likelihood:.3f}")
"""


def test_filterpy_loads_scipy_stats_only_when_it_needs_it():
    assert subprocess.check_output([sys.executable, "-c", CHECK], text=True) == "0.683 0.399\n"
