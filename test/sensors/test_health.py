import pytest

from action_annot.sensors.health import Health, Level


def running(period_s):
    """Until time 0."""
    health = Health(missed_periods=5)
    for step in range(-9, 1):
        health.saw_tracks(["a", "b"], step * period_s)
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
