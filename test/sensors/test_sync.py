from action_annot.model.settings import SyncSettings
from action_annot.sensors.sync import Stamped, Synchroniser


def group(events, colour=False):
    """Events are (sensor, milliseconds, is depth). Each message is its own time."""
    synchroniser = Synchroniser({sensor: colour for sensor, *_ in events}, SyncSettings())
    groups, now = [], 0
    for sensor, ms, is_depth in events:
        now = max(now, ms)
        groups += synchroniser.step(sensor, Stamped(ms * 10**6, now * 10**6, ms), is_depth=is_depth)
    return [dict(one.messages) for one in [*groups, *synchroniser.flush()]], synchroniser


def test_skewed_sensors_are_grouped_by_round():
    groups, _ = group(
        [(name, 100 * i + skew, True) for i in range(9) for name, skew in (("a", 0), ("b", 30))]
    )
    assert groups == [{"a": (100 * i, None), "b": (100 * i + 30, None)} for i in range(9)]


def test_the_others_carry_on_when_a_sensor_stops():
    groups, _ = group([(name, 100 * i, True) for i in range(40) for name in "ab" if name == "a" or i < 5])
    assert [sorted(one) for one in groups] == [["a", "b"]] * 5 + [["a"]] * 35


def test_late_colour_finds_its_depth():
    events = [("a", 200 * i + late, not late) for i in range(6) for late in (0, 50)]
    assert group(events, colour=True)[0] == [{"a": (200 * i, 200 * i + 50)} for i in range(6)]


def test_swapped_stamps_are_put_in_order_and_repeats_are_counted():
    groups, synchroniser = group([("a", ms, True) for ms in (0, 66, 33, 100, 100, 133)])
    assert [one["a"][0] for one in groups] == [0, 33, 66, 100, 133]
    assert synchroniser.discarded == {"a": 1}
