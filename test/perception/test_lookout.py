"""A sensor was knocked 0.3 m out of place."""

from dataclasses import replace

import numpy as np
import pytest
from rigs import Fault, record

from action_annot.annotation.run import Options, annotate
from action_annot.annotation.scenes import sampler, scene_of
from action_annot.annotation.store import Annotation
from action_annot.calibration.view import take_view
from action_annot.model.cell import Cell
from action_annot.model.errors import CalibrationError
from action_annot.model.frames import Frame, FrameSet, Rig
from action_annot.perception.lookout import Lookout
from action_annot.perception.scene import reuse_background
from action_annot.perception.segmentation import Segmenter
from action_annot.sensors.recording import open_recording
from action_annot.simulation.options import SimulationOptions

CELL = Cell.model_validate({"settings": {"background": {"find_still_people": False}}})
SMALL = SimulationOptions("walker", 100, duration_s=3, rate_hz=8, sensors=3, width=320, height=240)
KNOCK = Fault((0.3, 0, 0))


def read(bag):
    with open_recording(bag, CELL) as recording:
        scene = scene_of(recording.placement, sampler(recording), None, CELL, None)
        return scene, [recording.decode(group) for group in recording.groups(recording.span())]


def watch(scene, frame_sets):
    """The lookout, and the names that it left out of each frame set."""
    segmenter, lookout, names = Segmenter(scene.rig, scene.background, CELL), Lookout(scene), []
    for frame_set in frame_sets:
        foreground = lookout.step(frame_set, segmenter.step(frame_set, lookout.left_out))
        used = {scene.rig.sensors[index].name for index in set(foreground.sensors)}
        assert not (used | foreground.colours.keys()) & lookout.left_out.keys()
        names.append(" ".join(lookout.left_out))
    return lookout, names


def misplaced(scene, faults, count=3):
    sensors = [faults[s.name].applied(s) if s.name in faults else s for s in scene.rig.sensors[:count]]
    return replace(scene, rig=Rig(tuple(sensors)))


@pytest.fixture(scope="module")
def healthy(tmp_path_factory):
    """But for one sensor, which exposes 60 ms after the others."""
    record(bag := tmp_path_factory.mktemp("rig") / "bag", SMALL, {"cam2": Fault(phase_s=0.06)})
    return bag, *read(bag)


@pytest.fixture(scope="module")
def knocked(tmp_path_factory):
    faults = {"cam1": replace(KNOCK, from_s=1, until_s=2.8)}
    record(bag := tmp_path_factory.mktemp("rig") / "bag", SMALL, faults)
    return bag, *read(bag)


@pytest.mark.parametrize("shift_m", [0, 0.08])
def test_a_healthy_rig_raises_no_alarm_nor_one_that_is_a_little_off(healthy, shift_m):
    assert set(watch(misplaced(healthy[1], {"cam1": Fault((shift_m, 0, 0))}), healthy[2])[1]) == {""}


@pytest.mark.parametrize("name", ["cam1", "cam2", "cam3"])
def test_the_others_outvote_a_sensor_that_was_knocked_before(healthy, name):
    lookout, names = watch(misplaced(healthy[1], {name: KNOCK}), healthy[2])
    assert set(names[6:]) == {name}
    assert "where the other sensors do" in lookout.left_out[name]


def test_of_two_sensors_either_may_have_moved_unless_the_floor_tells(healthy):
    (note,) = watch(misplaced(healthy[1], {"cam1": KNOCK}, 2), healthy[2])[0].notes()
    assert note.startswith("cam2 is left out: it does not see things where cam1 does. Either may have moved")
    assert watch(misplaced(healthy[1], {"cam1": Fault((0.2, -0.2, -0.1))}, 2), healthy[2])[1][-1] == "cam1"


def test_among_nine_sensors_pairs_take_turns_and_the_knocked_one_is_still_named(healthy, monkeypatch):
    _, scene, frame_sets = healthy
    copies = {f"{one.name}{mark}": one for mark in "abc" for one in scene.rig.sensors}
    scene = replace(
        scene,
        rig=Rig(tuple(replace(one, name=name) for name, one in copies.items())),
        background={name: scene.background[one.name] for name, one in copies.items()},
    )
    frame_sets = [
        FrameSet(whole.stamp_ns, {name: whole.frames[one.name] for name, one in copies.items()})
        for whole in frame_sets[:13]
    ]
    assert set(watch(misplaced(scene, {"cam3c": KNOCK}, 9), frame_sets)[1][6:]) == {"cam3c"}
    compared = []
    monkeypatch.setattr(
        "action_annot.perception.lookout.discord", lambda *two: compared.append(two) or (0, 0)
    )
    watch(scene, frame_sets[:5])
    assert len(compared) == 2 * 18


def test_a_sensor_is_left_out_from_its_knock_until_it_is_put_back(knocked):
    assert watch(*knocked[1:])[1] == [""] * 8 + ["cam1"] * 15 + [""]


def test_a_sensor_that_is_put_back_sees_no_ghosts(knocked):
    _, scene, frame_sets = knocked
    segmenter, lookout, counts = Segmenter(scene.rig, scene.background, CELL), Lookout(scene), []
    for second, index in enumerate([-1, *range(9, 19), -1]):
        frame_set = replace(frame_sets[index], stamp_ns=frame_sets[0].stamp_ns + second * 10**9)
        foreground = lookout.step(frame_set, segmenter.step(frame_set, lookout.left_out))
        counts.append(np.count_nonzero(foreground.sensors == 0))
    assert counts[0] > 0
    assert counts[1:] == [0] * 10 + [pytest.approx(counts[0], rel=0.05)]


def test_calibrate_refuses_a_sensor_that_moves_meanwhile(knocked):
    with (
        open_recording(knocked[0], CELL) as recording,
        pytest.raises(CalibrationError, match="it moved during"),
    ):
        take_view(recording, knocked[1].rig.sensors[0], CELL.settings, None)


def test_something_large_before_a_sensor_is_no_knock(healthy):
    _, scene, frame_sets = healthy

    def behind_a_board(frame_set):
        depth_mm = frame_set.frames["cam1"].depth_mm.copy()
        depth_mm[:, :150] = 600
        return FrameSet(frame_set.stamp_ns, {**frame_set.frames, "cam1": Frame(depth_mm)})

    assert set(watch(scene, [*frame_sets[:5], *map(behind_a_board, frame_sets[5:])])[1]) == {""}


def test_a_saved_background_that_one_sensor_no_longer_fits_leaves_that_one_out(healthy):
    bag, scene, frame_sets = healthy
    backdrop = scene.background["cam1"]
    nearer = replace(backdrop, **{name: values // 2 for name, values in vars(backdrop).items()})
    with open_recording(bag, CELL) as recording:
        scene = reuse_background(recording.placement, scene.background | {"cam1": nearer}, sampler(recording))
    assert set(watch(scene, frame_sets)[1]) == {"cam1"}


@pytest.mark.parametrize("is_during", [False, True])
def test_one_person_stays_one_and_the_sensor_is_named(healthy, knocked, network, tmp_path, is_during):
    position = healthy[1].rig.sensors[0].view.position + np.array([0.3, 0, 0])
    ahead = position + healthy[1].rig.sensors[0].view.pose[:3, 2]
    stale = {"sensors": {"cam1": {"pose": {"position": position.tolist(), "look_at": ahead.tolist()}}}}
    bag, cell = (knocked[0], Cell()) if is_during else (healthy[0], Cell.model_validate(stale))
    (note,) = annotate(bag, tmp_path / "out", Options(cell), network).notes
    assert note.startswith("cam1 is left out")
    with Annotation(tmp_path / "out") as annotation:
        assert [track.label for track in annotation.tracks()] == ["person"]
