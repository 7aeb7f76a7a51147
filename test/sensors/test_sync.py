from itertools import pairwise

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from action_annot.sensors.clocks import mend_stamps
from action_annot.sensors.stream_watch import Fault
from action_annot.sensors.sync import all_sets
from action_annot.sensors.times import Times

MS = 10**6
SKEW_NS = 150 * MS
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=50)


def sets(**stamps_ms):
    found = all_sets({name: [MS * ms for ms in own] for name, own in stamps_ms.items()}, SKEW_NS)
    return [(stamp_ns // MS, "".join(names)) for stamp_ns, names in found]


def test_skewed_sensors_are_grouped_by_round():
    assert sets(a=range(0, 900, 100), b=range(30, 900, 100)) == [(ms, "ab") for ms in range(0, 900, 100)]


def test_the_others_carry_on_when_a_sensor_stops():
    found = sets(a=range(0, 4000, 100), b=range(0, 500, 100))
    assert [names for _, names in found] == ["ab"] * 5 + ["a"] * 35


@seeded
@given(st.dictionaries(st.sampled_from("abcd"), st.sets(st.integers(0, 1500), max_size=12).map(sorted)))
def test_every_image_is_in_one_frame_set_near_its_stamp_and_frame_sets_go_forwards(stamps_ms):
    found = sets(**stamps_ms)
    assert all(earlier[0] < later[0] for earlier, later in pairwise(found))
    for name, own in stamps_ms.items():
        in_sets = [ms for ms, names in found if name in names]
        assert all(0 <= ms - set_ms < 150 for ms, set_ms in zip(own, in_sets, strict=True))


@seeded
@given(
    st.lists(st.integers(0, 60 * MS), min_size=20, max_size=20),
    st.dictionaries(st.integers(0, 19), st.sampled_from([None, -4260, -3, 7, 86400]), max_size=8),
    st.sampled_from([0, 10**6]),
)
def test_wrong_stamps_are_mended_to_within_the_jitter_of_logging(jitter_ns, wrong_s, recorder_ahead_s):
    true_ns = 1_700_000_000 * 10**9 + 100 * MS * np.arange(20)
    logs_ns = true_ns + jitter_ns + recorder_ahead_s * 10**9
    good, bad = (Times.of(true_ns.copy(), logs_ns, np.zeros(20, int)) for _ in range(2))
    for row, seconds in wrong_s.items():
        bad.stamps_ns[row] = true_ns[row] + seconds * 10**9 if seconds else 0
        bad.faults[row] = Fault.NONE if seconds else Fault.UNSTAMPED
    mend_stamps([[bad], [good]], 10**9)
    assert (good.used_ns == true_ns).all()
    assert np.abs(bad.stamps_ns - true_ns).max() <= 60 * MS
