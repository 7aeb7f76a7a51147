import numpy as np
import pytest
from activities import EXAMPLE, trials, true_snapshots

from action_annot.actions.activities import ActivityTracker
from action_annot.model.activities import Activity
from action_annot.model.arrays import NS_PER_S
from action_annot.model.cell_file import load_cell
from action_annot.model.errors import CellFileError
from action_annot.model.labels import ACTIONS, Label
from action_annot.model.snapshot import PERSON, Entity, Snapshot
from action_annot.model.zone import Zone

ZONES = {"door": Zone(point=(0, 0)), "robot": Zone(point=(5, 0))}
DOOR, MIDDLE, ROBOT = 0, 2.5, 5


@pytest.fixture(scope="module")
def ladder():
    return true_snapshots("ladder", 0)


def example_tracker():
    cell = load_cell(EXAMPLE)
    return ActivityTracker(cell.activities, cell.exits | cell.zones, ACTIONS)


def tracker(*steps, **options):
    return ActivityTracker({"job": Activity(steps=steps, **options)}, ZONES, ACTIONS)


def play(*parts, rate_hz=10):
    """A part is seconds, a place along x or None for out of view, and labels. The box stays where left."""
    box_x, frame = MIDDLE, 0
    for duration_s, x, *names in parts:
        labels = tuple(
            Label("handling", n, other_id=2) if n == "carry" else Label("action", n) for n in names
        )
        box_x = x if "carry" in names else box_x
        entities = [Entity(2, "box", np.array([box_x, 0, 0.2]), np.full(3, 0.4))]
        if x is not None:
            entities.append(Entity(1, PERSON, np.array([x, 0, 0.9]), np.ones(3), labels=labels))
        for _ in range(round(duration_s * rate_hz)):
            yield Snapshot(round(frame * NS_PER_S / rate_hz), tuple(entities))
            frame += 1


def starts_s(found):
    return [[round(span.start_ns / NS_PER_S, 1) for span in activity.steps] for activity in found]


FETCH = (
    {"zone": "door"},
    {"action": "carry", "item": "box"},
    {"action": "set_down", "item": "box", "zone": "robot"},
)


def test_the_example_finds_its_tree_in_the_ladder_scene(ladder):
    fetch, service = example_tracker().find_all(ladder)
    assert [(span.name, span.object_id) for span in fetch.steps] == [
        ("enter", None),
        ("carry", 2),
        ("set down", 2),
    ]
    assert [span.name for span in service.steps] == [
        *(f"fetch ladder/{span.name}" for span in fetch.steps),
        "climb",
    ]
    assert starts_s([service])[0] == pytest.approx([0, 3.5, 9.3, 12.5], abs=0.6)
    assert fetch.start_ns == service.start_ns < fetch.end_ns < service.end_ns


def test_live_it_gives_the_step_the_next_step_and_the_time_left(ladder):
    stage = example_tracker()
    fetch, service = [stage.step(snapshot) for snapshot in ladder[:31]][-1][1]
    assert (fetch.activity, fetch.step, fetch.reached, fetch.next_step) == (
        "fetch ladder",
        "carry",
        2,
        "set down",
    )
    assert fetch.time_left_s == pytest.approx(4.5, abs=1)
    assert service.time_left_s == pytest.approx(fetch.time_left_s + 3)


def test_nothing_is_found_when_a_step_is_missing(ladder):
    assert {way: found for way, found in trials(ladder, ladder) if found} == {
        "All steps, the ladder unnamed": ["fetch ladder", "service robot"],
        "All steps, the ladder named": ["fetch ladder", "service robot"],
        "No climbing": ["fetch ladder"],
    }


@pytest.mark.parametrize("rate_hz", [0.5, 30])
def test_any_rate_will_do(rate_hz):
    parts = (4, DOOR), (4, MIDDLE, "carry"), (2, ROBOT, "carry"), (4, ROBOT)
    assert len(tracker(*FETCH).find_all(play(*parts, rate_hz=rate_hz))) == 1


def test_walking_to_the_robot_just_after_setting_down_is_not_setting_down_there():
    assert tracker(*FETCH).find_all(play((1, DOOR), (2, MIDDLE, "carry"), (3, ROBOT))) == []


def test_a_label_that_flickers_neither_makes_a_step_nor_ends_one():
    assert tracker({"action": "wave"}).find_all(play((1, DOOR), (0.1, DOOR, "wave"), (1, DOOR))) == []
    carry = (1, ROBOT, "carry")
    assert tracker(*FETCH).find_all(play((1, DOOR), carry, (0.3, ROBOT), carry)) == []


def test_it_starts_at_the_last_entry_before_the_second_step_and_can_repeat():
    fetch = (1, DOOR), (1, MIDDLE, "carry"), (1, DOOR, "carry"), (1, ROBOT, "carry"), (3, ROBOT)
    found = tracker(*FETCH).find_all(play((1, DOOR), (2, MIDDLE), *fetch, *fetch))
    assert starts_s(found) == [[3, 4, 7.4], [10, 11, 14.4]]


def test_it_waits_for_someone_out_of_view_but_only_so_long():
    parts = (1, DOOR), (5, None), (1, ROBOT, "carry"), (3, ROBOT)
    assert len(tracker(*FETCH, max_gap_s=6).find_all(play(*parts))) == 1
    assert tracker(*FETCH, max_gap_s=4).find_all(play(*parts)) == []


def test_the_same_step_twice_needs_a_pause():
    wave = {"action": "wave"}
    assert tracker(wave, wave).find_all(play((5, DOOR, "wave"))) == []
    assert starts_s(tracker(wave, wave).find_all(play((1, DOOR, "wave"), (1, DOOR), (1, DOOR, "wave")))) == [
        [0, 2]
    ]


def test_an_item_goes_with_an_action_when_it_is_at_hand():
    step = {"action": "point", "item": "box"}
    assert starts_s(tracker(step).find_all(play((1, DOOR, "point"), (1, MIDDLE, "point")))) == [[1]]


def test_the_time_left_follows_the_runs_so_far():
    stage, run = (
        tracker({"zone": "door"}, {"zone": "robot"}),
        ((1, DOOR), (19, MIDDLE), (2, ROBOT), (2, MIDDLE)),
    )
    progress = [stage.step(snapshot) for snapshot in play(*run, *run)]
    assert [progress[frame][1][0].time_left_s for frame in (10, 250)] == pytest.approx([9, 21], abs=0.2)


def test_an_action_that_no_stage_gives_is_refused_with_its_place():
    with pytest.raises(
        CellFileError, match=r"activities\.job\.steps\.1\.action: there is no action `weld`; choose from walk"
    ):
        tracker({"zone": "door"}, {"action": ["wave", "weld"]})


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("zone: dor", "zone: there is no zone `dor`; choose from door"),
        ("item: [object, ladder]", "item: there is no item `ladder`; choose from object"),
        ("posture: sits", "posture: there is no posture `sits`; choose from standing"),
        ("activity: fetch", "activity: there is no activity `fetch`; choose from job"),
        ("activity: job", "activity: this makes `job` a part of itself"),
    ],
)
def test_a_wrong_reference_is_refused_with_its_line(tmp_path, step, message):
    path = tmp_path / "cell.yaml"
    path.write_text(
        f"exits: {{door: {{point: [0, 0]}}}}\nactivities:\n  job:\n    steps:\n"
        f"      - zone: door\n      - name: second\n        {step}\n"
    )
    with pytest.raises(CellFileError, match=f"line 7: activities.job.steps.1.{message}"):
        load_cell(path)
