from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scenery import stamp

from action_annot.actions.tools.description import describe
from action_annot.actions.tools.fingerprint import ARMS, Fingerprints
from action_annot.actions.tools.live import ToolRecogniser
from action_annot.actions.tools.offline import fingerprints_of, recognise_tool, tool_uses
from action_annot.actions.tools.strokes import next_stroke
from action_annot.actions.tools.tasks import TASKS, tasks_of
from action_annot.actions.trail import RecentTrails, trails_of
from action_annot.model.errors import ClipError
from action_annot.model.labels import Label, Stretch
from action_annot.model.settings import ToolSettings
from action_annot.model.skeleton import Joint, Skeleton
from action_annot.model.snapshot import PERSON, Entity, Snapshot
from action_annot.model.work_plane import WorkPlane
from action_annot.sensors.clip_file import read_clip
from action_annot.simulation import tool_tasks
from action_annot.simulation.practice import DISTRACTIONS, WORK_S, practise

SETTINGS = ToolSettings()
TABLE = WorkPlane(points=((0, -1, 0.9), (1, -1, 0.9), (1, 1, 0.9)))
TIMES_S = np.arange(90) / 15


@cache
def practised(name):
    return practise(tool_tasks.TASKS[name], np.random.default_rng(100))


def on_table(right, away, off):
    """The fingerprint of a hand that moves so about a point 10 cm above the table."""
    hand = np.column_stack(np.broadcast_arrays(0.4 + away, -right, 1 + off))
    arm = np.stack(np.broadcast_arrays([0, 0, 1.4], [0.1, 0, 1.1], hand, np.nan, np.nan), axis=1)
    return Fingerprints(arm[None], [TABLE], 0.35)


def play(clip, planes=tuple, tool=None):
    stage = ToolRecogniser(SETTINGS, planes)
    for frame, (joints,) in enumerate(clip.skeletons):
        labels = (Label("handling", "carry", other_id=5),) if tool else ()
        person = Entity(
            1, PERSON, joints[2], np.ones(3), skeleton=Skeleton(joints, np.ones(15)), labels=labels
        )
        entities = person, Entity(5, tool or "object", np.zeros(3), np.ones(3))
        yield frame / clip.fps, stage.step(Snapshot(stamp(frame / clip.fps), entities)).get(1, []), stage


@pytest.mark.parametrize("name", tool_tasks.TASKS)
def test_each_task_is_found_on_its_plane(name):
    clip, plane = practised(name)
    uses = tool_uses(clip, SETTINGS, lambda: [plane])
    assert {(use.stretch.name, use.hand) for use in uses} == {(tool_tasks.TASKS[name].label, "right")}
    assert WORK_S[0] - 1 < uses[0].stretch.start_s < uses[-1].stretch.end_s <= clip.duration_s
    if name.startswith("write"):
        _, lines, _, surface = name.split("_")
        assert uses[0].details == (f"on_{surface}", f"in_{lines}")


def test_writing_can_change_from_rows_to_columns():
    rows, columns = (practised(f"write_{lines}_on_board")[0] for lines in ("rows", "columns"))
    both = replace(rows, joints=np.concatenate([rows.joints[30:165], columns.joints[30:165]]))
    stretches = [one for use in tool_uses(both, SETTINGS) for one in use.stretches]
    for time_s, lines in ((3, "in_rows"), (15, "in_columns")):
        assert {one.name for one in stretches if one.start_s < time_s < one.end_s} == {
            "write",
            "on_board",
            lines,
        }


def test_a_left_arm_alone_is_enough():
    clip, _ = practised("hammer")
    arm = clip.joints[:, :, [Joint.RIGHT_SHOULDER, Joint.RIGHT_ELBOW, Joint.RIGHT_WRIST]] * (1, -1, 1)
    alone = replace(clip, joints=arm, joint_names=("left_shoulder", "left_elbow", "left_wrist"))
    assert [(use.stretch.name, use.hand) for use in tool_uses(alone, SETTINGS)] == [("hammer", "left")]


def test_resting_moving_things_and_waving_are_no_tasks():
    for task in DISTRACTIONS:
        assert tool_uses(practise(task, np.random.default_rng(100))[0], SETTINGS) == []


def test_nobody_wipes_far_from_every_plane():
    clip, _ = practised("wipe")
    far = WorkPlane(points=((5, 0, 0), (5, 1, 0), (5, 1, 2)))
    assert "wipe" not in {use.stretch.name for use in tool_uses(clip, SETTINGS, lambda: [far])}


def test_planes_are_not_sought_for_someone_who_walks():
    clip, _ = practised("hammer")
    walking = replace(clip, joints=clip.joints + np.outer(np.arange(180) / 15, (1, 0, 0))[:, None, None])
    assert tool_uses(walking, SETTINGS, lambda: pytest.fail("sought")) == []


def test_the_tool_narrows_the_tasks():
    assert tasks_of("Claw_Hammer 2") == ("hammer", "pry")
    assert tasks_of("glass cloth") == ("wipe",)
    assert tasks_of("object") == tasks_of(None) == ()
    clip, _ = practised("hammer")
    handling = [Stretch(0, "handling", "carry", 0, 12, other=5)]
    for tool, found in (("hammer", True), ("parcel", True), ("pen", False)):
        uses = tool_uses(clip, SETTINGS, handling=handling, items={5: tool})
        assert any(use.stretch.name == "hammer" for use in uses) == found
        assert (
            any(label.name == "hammer" for _, labels, _ in play(clip, tool=tool) for label in labels) == found
        )


def test_live_a_task_is_labelled_while_it_lasts_with_its_next_stroke():
    clip, plane = practised("hammer")
    steps = [(t, labels, stage.strokes.get(1)) for t, labels, stage in play(clip, lambda: [plane]) if labels]
    assert {(label.kind, label.name) for _, labels, _ in steps for label in labels} == {("tool", "hammer")}
    assert WORK_S[0] < steps[0][0] < WORK_S[0] + 4.5
    strokes = [(time_s, stroke) for time_s, _, stroke in steps if stroke]
    assert len(strokes) > 30
    assert all(
        0 <= (stroke.end_ns - stamp(time_s)) / 1e9 <= stroke.period_s + 1e-6 for time_s, stroke in strokes
    )


def test_a_fingerprint_lies_along_its_principal_axes_and_keeps_its_distance():
    way = 0.1 * np.sin(2 * np.pi * TIMES_S)
    prints = on_table(0.6 * way, 0.8 * way, 0)
    assert np.abs(prints.patterns[0]) == pytest.approx(np.column_stack([np.abs(way), 0 * way]), abs=1e-6)
    assert prints.distances[0] == pytest.approx(0.1)


@pytest.mark.parametrize(
    ("path", "motion", "pattern"),
    [
        ((0.01 * np.sin(9 * TIMES_S), 0, 0), ["periodic", "oscillating"], "centred"),
        ((0.1 * np.sin(4 * TIMES_S), 0.06 * np.cos(4 * TIMES_S), 0), ["periodic"], "elliptic"),
        ((0, 0.1 * np.sin(4 * TIMES_S), 0), ["periodic"], "elongated"),
        ((0.05 * TIMES_S, 0.006 * np.sin(12 * TIMES_S), 0), ["periodic", "oscillating"], "structured"),
        ((0, 0, -0.05 * np.isin(np.arange(90), [7, 18, 45, 51, 82])), ["jerky", "erratic"], "centred"),
    ],
)
def test_a_fingerprint_is_described_in_words(path, motion, pattern):
    words = describe(on_table(*path), on_table(*path))
    assert (list(words.motion), words.pattern) == (motion, pattern)


def test_the_next_stroke_ends_at_the_plane_one_period_after_the_last():
    stroke = next_stroke(on_table(0, 0, -0.05 * np.cos(2 * np.pi * TIMES_S / 0.7)), 0, stamp(TIMES_S[-1]))
    assert stroke.period_s == pytest.approx(0.7, abs=0.02)
    assert (stroke.end_ns - stamp(0)) / 1e9 == pytest.approx(6.3, abs=0.04)
    assert stroke.place == pytest.approx([0.4, 0, 0.95], abs=0.004)
    assert next_stroke(on_table(0.02 * TIMES_S, 0, 0), 0, 0) is None


def test_with_no_task_the_busiest_hand_still_has_a_fingerprint():
    clip, _ = practise(DISTRACTIONS[2], np.random.default_rng(100))
    (use,) = fingerprints_of(clip, SETTINGS, [], None)
    assert (use.stretch.name, use.hand, use.stretch.end_s) == ("unknown", "right", 12)
    assert use.prints.arms[0] == pytest.approx(trails_of(clip)[0].points[:, ARMS[1]])


def test_a_forced_choice_is_kept():
    clip, _ = practised("hammer")
    assert recognise_tool(clip, SETTINGS, ["write", "hammer"]).name == "hammer"
    assert recognise_tool(clip, SETTINGS, ["write", "run"]).name == "write"


def test_clips_that_cannot_show_a_task_are_refused():
    clip, _ = practised("hammer")
    with pytest.raises(ClipError, match=r"does not show an arm for 1\.5 s"):
        recognise_tool(replace(clip, joints=clip.joints[:10]), SETTINGS)
    with pytest.raises(ClipError, match="5 frames a second"):
        recognise_tool(replace(clip, fps=5), SETTINGS)
    assert tool_uses(replace(clip, joints=clip.joints[:1]), SETTINGS) == []
    assert tool_uses(replace(clip, joints=clip.joints[::3], fps=5), SETTINGS) == []


def test_three_points_on_a_line_are_no_plane():
    with pytest.raises(ValueError, match="on one line"):
        WorkPlane(points=((0, 0, 1), (1, 0, 1), (2, 0, 1)))


def test_real_tasks_are_labelled_and_real_walking_carrying_and_waving_are_not(shared_data):
    def label(name):
        return recognise_tool(read_clip(shared_data / "skeletons" / "cmu" / f"{name}.npz"), SETTINGS).name

    tasks = {"62_04": "tighten", "62_07": "hammer", "79_31": "write", "13_09": "drink", "13_22": "wipe"}
    assert {name: label(name) for name in tasks} == tasks
    assert {label(name) for name in ("13_26", "13_27", "113_27", "113_26", "40_02", "16_15")} == {TASKS[0]}


def test_a_repeated_stamp_keeps_a_trail_and_an_earlier_one_starts_it_anew():
    recent, joints = RecentTrails(4), np.ones((15, 3))
    person = Entity(1, PERSON, joints[2], np.ones(3), skeleton=Skeleton(joints, np.ones(15)))
    for time_s in (0, 1, 2, 2):
        recent.add(Snapshot(stamp(time_s), (person,)))
    assert len(recent.trail(1)) == 31
    recent.add(Snapshot(stamp(1), (person,)))
    assert len(recent.trail(1)) == 1
