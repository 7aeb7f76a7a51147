import numpy as np

from action_annot.model.stamps import nearest, period_of

MS = 10**6


def test_the_earlier_of_two_stamps_as_near_is_taken_for_one_stamp_or_many():
    stamps_ns, wanted_ns = np.array([10, 20, 30]), [0, 14, 15, 16, 30, 99]
    assert nearest(stamps_ns, np.array(wanted_ns)).tolist() == [0, 0, 0, 1, 2, 2]
    assert [nearest(stamps_ns, one) for one in wanted_ns] == [0, 0, 0, 1, 2, 2]
    assert type(nearest(stamps_ns, 15)) is int


def test_the_period_holds_through_bursts_or_through_drops():
    assert period_of(np.cumsum([10, 90] * 20) * MS) == 50 * MS
    assert period_of(np.cumsum([50, 50, 100] * 20) * MS, over=1) == 50 * MS
    assert period_of([]) == period_of([5]) == 1000 * MS
