from action_annot.model.settings import SyncSettings
from action_annot.sensors.live_sync import LiveSynchroniser
from action_annot.sensors.sync import Stamped

MS = 10**6
HOUR_MS = 3_600_000


def play(events, until_ms, colour=False):
    """Events are (arrival, sensor, stamp, is depth). Gives (leaving, stamp, sensors). Times are in ms."""
    synchroniser, left = LiveSynchroniser({event[1]: colour for event in events}, SyncSettings()), []
    for now in range(until_ms):
        for _, sensor, stamp, is_depth in (event for event in events if event[0] == now):
            synchroniser.add(sensor, Stamped((stamp + 2 * HOUR_MS) * MS, now * MS, stamp), is_depth=is_depth)
        left += [
            (now, g.stamp_ns // MS - 2 * HOUR_MS, "".join(sorted(g.messages)))
            for g in synchroniser.due(now * MS)
        ]
    return left, synchroniser


def steady(sensor, rounds, delay=0, offset=0, is_depth=True):
    return [(100 * i + delay, sensor, 100 * i + offset, is_depth) for i in rounds]


def test_a_whole_frame_set_leaves_at_once():
    events = [*steady("a", range(5)), *steady("b", range(5), 7)]
    events += [*steady("a", range(5), 12, is_depth=False), *steady("b", range(5), 3, is_depth=False)]
    assert play(events, 500, colour=True)[0][2:] == [(212, 200, "ab"), (312, 300, "ab"), (412, 400, "ab")]


def test_a_missing_sensor_is_awaited_until_the_deadline_and_then_no_more():
    left, _ = play([*steady("a", range(9)), *steady("b", range(4))], 900)
    assert left[3:] == [
        (300, 300, "ab"),
        (450, 400, "a"),
        (550, 500, "a"),
        (601, 600, "a"),
        (700, 700, "a"),
        (800, 800, "a"),
    ]


def test_a_sensor_on_another_clock_is_named_and_disturbs_nothing():
    for offset in (HOUR_MS, -HOUR_MS):
        events = [*steady("a", range(20)), *steady("b", range(20)), *steady("c", range(5))]
        left, synchroniser = play([*events, *steady("c", range(5, 20), offset=offset)], 2000)
        assert [stamp for _, stamp, _ in left] == list(range(0, 2000, 100))
        assert f"c stamps its images {offset // 1000:+} s" in synchroniser.problems()[0]


def test_a_frozen_sensor_is_named():
    frozen = [(100 * i, "b", 300, True) for i in range(3, 12)]
    left, synchroniser = play([*steady("a", range(12)), *steady("b", range(3)), *frozen], 1200)
    assert left[-1][1:] == (1100, "a")
    assert "b's depth is frozen" in synchroniser.problems()[0]


def test_a_frozen_sensor_never_becomes_the_clock():
    frozen = [(100 * i, "b", 300, True) for i in range(3, 60)]
    left, synchroniser = play([*steady("a", range(60)), *steady("b", range(3)), *frozen], 6000)
    assert (left[-1][1:], synchroniser.resets) == ((5900, "a"), 0)


def test_one_of_two_sensors_jumping_back_is_the_one_left_out():
    left, synchroniser = play(
        [*steady("a", range(30)), *steady("b", range(5)), *steady("b", range(5, 30), offset=-HOUR_MS)], 3000
    )
    assert (left[-1][1:], synchroniser.resets) == ((2900, "a"), 0)


def test_all_jumping_back_is_one_reset():
    events = [
        e for name in "ab" for e in (*steady(name, range(5)), *steady(name, range(5, 20), offset=-HOUR_MS))
    ]
    left, synchroniser = play(events, 2000)
    assert (left[-1][1:], synchroniser.resets) == ((1900 - HOUR_MS, "ab"), 1)
