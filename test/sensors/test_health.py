import pytest
from scenery import flat

from action_annot.model.frames import Frame
from action_annot.sensors.health import Health, Level, why_blind


def running(period_s):
    """Until time 0."""
    health = Health(missed_periods=5)
    for step in range(-9, 1):
        health.saw_tracks(["a", "b"], step * period_s, step * period_s)
        health.saw_actions(step * period_s)
    return health


def test_it_starts_blind():
    assert Health(5).judge(0, []).level == Level.BLIND


@pytest.mark.parametrize("period_s", [1 / 30, 1.4])
def test_it_is_blind_after_five_periods_at_any_rate(period_s):
    levels = [running(period_s).judge(periods * period_s, []).level for periods in (4.9, 5.1)]
    assert levels == [Level.OK, Level.BLIND]


def test_a_sensor_that_never_came_or_a_nodes_problem_degrades():
    health = running(0.1)
    assert health.judge(0, ["Trouble."]).level == Level.DEGRADED
    health.expect(["c"])
    assert health.judge(0, []).reasons == ("c is silent.",)


@pytest.mark.parametrize(("arrival_gap_s", "period_s"), [(0.001, 0.2), (1, 1)], ids=["burst", "slow"])
def test_tracks_that_come_faster_or_slower_than_their_stamps_do_not_blind_it(arrival_gap_s, period_s):
    health = Health(missed_periods=5)
    for step in range(-3, 1):
        health.saw_tracks(["a"], step * 0.2, step * arrival_gap_s)
    assert [health.judge(periods * period_s, []).sensors[0].alive for periods in (4.9, 5.1)] == [True, False]


def test_an_image_that_is_of_no_use_says_why():
    assert why_blind("a", Frame(flat(3000))) is None
    assert "covered" in why_blind("a", Frame(flat(0)))
    assert "changed size" in why_blind("a", None)
