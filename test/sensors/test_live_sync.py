from collections import defaultdict
from itertools import pairwise
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scenery import LENS, sensor, stamp
from tapes import SENSORS, edited, in_order, shifted, tape

from action_annot.model.settings import SyncSettings
from action_annot.sensors.live_sync import LiveSynchroniser
from action_annot.sensors.source import Source, Stream
from action_annot.wire.geometry import stamp_ns

MS = 10**6
HOUR_MS = 3_600_000


def synchroniser_of(names, colour, **options):
    streams = {name: [Stream(f"/{name}/{kind}", name, LENS) for kind in ("depth", "color")] for name in names}
    sources = [Source(name, depth, own if colour else None) for name, (depth, own) in streams.items()]
    sensors = [{one.name: one for one in SENSORS}.get(name) or sensor(name) for name in names]
    return LiveSynchroniser(sources, sensors, SyncSettings(), **options)


def play(events, until_ms, colour=False):
    """Events are (arrival, sensor, stamp, is depth). Gives (leaving, stamp, sensors). Times are in ms.

    Images differ, unless a fifth value gives their content. A stamp of None is missing.
    """
    by_arrival, left, now = defaultdict(list), [], 0
    for number, (arrival, *event) in enumerate(events):
        by_arrival[arrival].append([*event, number][:4])
    clock = {"clock": lambda: (now + 2 * HOUR_MS) * MS}
    synchroniser = synchroniser_of(sorted({event[1] for event in events}), colour, **clock)
    for now in range(until_ms):
        for name, ms, is_depth, content in by_arrival.get(now, ()):
            message = SimpleNamespace(data=str(content).encode(), encoding="none")
            at_ns = 0 if ms is None else (ms + 2 * HOUR_MS) * MS
            synchroniser.add(name, at_ns, now * MS, message, is_depth=is_depth)
        left += [
            (now, g.stamp_ns // MS - 2 * HOUR_MS, "".join(sorted(g.messages)), synchroniser.resets)
            for g in synchroniser.due(now * MS)
        ]
    synchroniser.epochs = [one[3] for one in left]
    return [one[:3] for one in left], synchroniser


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


def test_a_slower_sensor_is_awaited_only_when_it_is_due():
    left, _ = play([*steady("a", range(12)), *steady("b", range(0, 12, 3), 7)], 1200)
    assert left[6:10] == [(607, 600, "ab"), (700, 700, "a"), (800, 800, "a"), (907, 900, "ab")]


@pytest.mark.parametrize("offset", [HOUR_MS, -HOUR_MS, 900])
def test_a_sensor_on_another_clock_is_named_and_disturbs_nothing(offset):
    events = [*steady("a", range(20)), *steady("b", range(20)), *steady("c", range(5))]
    left, synchroniser = play([*events, *steady("c", range(5, 20), offset=offset)], 2000)
    assert [stamp for _, stamp, _ in left] == list(range(0, 2000, 100))
    assert f"Sync: c stamps its images {offset / 1000:+.1f} s" in synchroniser.problems()[0]


def test_a_frozen_sensor_is_named_and_never_becomes_the_clock():
    frozen = [(100 * i, "b", 300, True, "same") for i in range(3, 60)]
    left, synchroniser = play([*steady("a", range(60)), *steady("b", range(3)), *frozen], 6000)
    assert (left[-1], synchroniser.resets) == ((5900, 5900, "a"), 0)
    assert "b's depth is frozen" in synchroniser.problems()[0]


def test_a_late_sensor_is_named():
    _, synchroniser = play([*steady("a", range(12)), *steady("b", range(12), 120)], 1200)
    assert "Sync: b's depth comes after its frame set has left" in synchroniser.problems()[0]


def test_a_sensor_that_was_late_for_a_while_is_awaited_again():
    left, _ = play(
        [*steady("a", range(16)), *steady("b", range(8), 80), *steady("b", range(8, 16), 20)], 1600
    )
    assert left[-1] == (1520, 1500, "ab")


def test_colour_on_another_clock_is_named():
    _, synchroniser = play([*steady("a", range(12)), *steady("a", range(12), 0, HOUR_MS, False)], 1200, True)
    assert "Sync: a's colour is stamped far from its depth" in synchroniser.problems()[0]


def test_one_of_two_sensors_jumping_back_is_the_one_left_out():
    left, synchroniser = play(
        [*steady("a", range(30)), *steady("b", range(5)), *steady("b", range(5, 30), offset=-HOUR_MS)], 3000
    )
    assert (left[-1][1:], synchroniser.resets) == ((2900, "a"), 0)


@pytest.mark.parametrize("back_ms", [HOUR_MS, 1500])
def test_a_bag_that_is_played_twice_is_one_reset(back_ms):
    first, second = range(15), range(15, 30)
    events = [e for name in "ab" for e in (*steady(name, first), *steady(name, second, offset=-back_ms))]
    left, synchroniser = play(events, 3000)
    assert (left[-1][1:], synchroniser.resets, synchroniser.problems()) == ((2900 - back_ms, "ab"), 1, [])


@pytest.mark.parametrize(("wrong", "note"), [(None, "1 missing"), (400, "1 repeated")])
def test_an_image_without_a_stamp_of_its_own_is_timed_by_its_arrival(wrong, note):
    events = [
        (arrival, name, wrong if ms == 500 else ms, True)
        for arrival, name, ms, _ in steady("a", range(9), 20)
    ]
    left, synchroniser = play(events, 900)
    assert [stamp for _, stamp, _ in left] == list(range(0, 900, 100))
    assert (synchroniser.notes(), synchroniser.problems()) == ([f"/a/depth has bad stamps: {note}."], [])


@pytest.mark.parametrize("offset", [HOUR_MS, -HOUR_MS])
def test_one_wild_stamp_begins_no_epoch(offset):
    left, synchroniser = play([*steady("a", [0, 1, 2, 3, 5, 6]), *steady("a", [4], offset=offset)], 700)
    assert ([stamp for _, stamp, _ in left], synchroniser.resets) == ([0, 100, 200, 300, 500, 600], 0)


@pytest.mark.parametrize(("depth_ms", "colour_ms"), [(33, 99), (33, 165), (99, 33)])
def test_colour_at_another_rate_is_paired_with_the_nearest(depth_ms, colour_ms):
    synchroniser, groups = synchroniser_of(["cam1"], colour=True), []
    for now in range(4000):
        for period_ms, is_depth in ((depth_ms, True), (colour_ms, False)):
            if not now % period_ms:
                message = SimpleNamespace(data=str(now).encode(), encoding="none", ms=now)
                synchroniser.add("cam1", stamp(now / 1000), now * MS, message, is_depth=is_depth)
        groups += synchroniser.due(now * MS)
    pairs = [group.messages["cam1"] for group in groups[-8:]]
    assert max(abs(depth.ms - colour.ms) for depth, colour in pairs) < colour_ms
    assert synchroniser.notes() == []


@pytest.mark.parametrize("late_ms", [0, 50])
def test_colour_that_is_stamped_late_finds_its_depth_once_something_has_moved(late_ms):
    def late(row, _):
        return shifted(row, 0.05)._replace(log_ns=row.log_ns + late_ms * MS)

    rows = edited(tape(1, frames=48), "/cam1/color", late)
    synchroniser, groups = synchroniser_of(["cam1"], colour=True), []
    arrivals = defaultdict(list)
    for row in in_order(row for row in rows if row.topic.endswith("image_raw")):
        arrivals[(row.log_ns - stamp(0)) // MS].append(row)
    for now in range(3400):
        for topic, _, message in arrivals.get(now, ()):
            synchroniser.add("cam1", stamp_ns(message), now * MS, message, is_depth="depth" in topic)
        groups += synchroniser.due(now * MS)
    skews_ns = {stamp_ns(group.messages["cam1"][1]) - group.stamp_ns for group in groups[-8:]}
    assert (len(groups), skews_ns) == (48, {50 * MS})
    assert synchroniser.notes() == ["cam1 stamps colour +50 ms from depth."]


def test_the_skew_of_colour_that_is_faster_than_depth_is_noticed():
    synchroniser = synchroniser_of(["cam1"], colour=True)
    rows = in_order(
        row for row in edited(tape(1, frames=150), "/cam1/color", lambda row, _: shifted(row, 0.025))
    )
    depths = [row for row in rows if row.topic.endswith("image_raw") and "depth" in row.topic][::3]
    colours = [row for row in rows if row.topic.endswith("image_raw") and "color" in row.topic]
    for topic, log_ns, message in in_order([*depths, *colours]):
        synchroniser.add("cam1", stamp_ns(message), log_ns - stamp(0), message, is_depth="depth" in topic)
        list(synchroniser.due(log_ns - stamp(0)))
    assert synchroniser.notes() == ["cam1 stamps colour +25 ms from depth."]


@settings(derandomize=True, database=None, deadline=None, max_examples=40)
@given(
    st.lists(
        st.tuples(
            st.integers(0, 600),
            st.sampled_from("abc"),
            st.none() | st.integers(0, 700) | st.sampled_from([-HOUR_MS, HOUR_MS]),
            st.booleans(),
        ),
        max_size=40,
    )
)
def test_after_any_disorder_frame_sets_go_forwards_in_each_epoch_and_become_whole_again(disorder):
    calm = [
        event
        for name in "abc"
        for kind in (True, False)
        for event in steady(name, range(7, 25), is_depth=kind)
    ]
    left, synchroniser = play([*disorder, *calm], 2500, colour=True)
    order = [(epoch, stamp) for epoch, (_, stamp, _) in zip(synchroniser.epochs, left, strict=True)]
    assert all(earlier < later for earlier, later in pairwise(order))
    assert (left[-1], synchroniser.problems(), synchroniser.is_waiting) == ((2400, 2400, "abc"), [], False)
