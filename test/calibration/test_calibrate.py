import re
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from scenery import write_bag
from scipy.spatial.transform import Rotation
from sensor_poses import errors
from tapes import SENSORS, as_depth, as_rgb, stream, tf, write

from action_annot.calibration import run
from action_annot.calibration.coverage import Coverage
from action_annot.calibration.view import take_view
from action_annot.model.cell import Box, Cell
from action_annot.model.cell_file import load_cell
from action_annot.model.errors import CalibrationError
from action_annot.model.transforms import LINK_FROM_OPTICAL, rigid
from action_annot.sensors.recording import open_recording
from action_annot.simulation.options import SimulationOptions
from action_annot.simulation.run import simulated_sensors

TRUE = {s.name: s.view.pose for s in simulated_sensors(SimulationOptions(seed=100, sensors=2))}
KNOCK = rigid((0.3, 0, 0), Rotation.identity())


@pytest.fixture(scope="module")
def bag(simulated):
    return simulated("walker", duration_s=6, rate_hz=5, sensors=2, raw=True)


@pytest.fixture(scope="module")
def views(bag, network):
    """Of two sensors that face each other and share no wall. The second is believed to hang upside down."""
    poses = LINK_FROM_OPTICAL, np.diag([1, -1, -1, 1]) @ LINK_FROM_OPTICAL
    with open_recording(bag, Cell()) as recording:
        return [
            take_view(
                recording, sensor.moved(pose @ np.linalg.inv(sensor.view.pose)), Cell().settings, network
            )
            for sensor, pose in zip(recording.placement.sensors, poses, strict=True)
        ]


def solve(views, known=None):
    return run.solve(views, known or {}, {}, [])


def worst(result):
    return errors({view.sensor.name: view.sensor.view.pose for view in result.views}, TRUE).max(axis=0)


def test_sensors_are_placed_with_no_guess(views):
    result = solve(views)
    assert (worst(result) < (0.02, 0.5)).all()
    assert result.views[0].sensor.view.position[:2] == pytest.approx((0, 0))
    assert result.residuals["cam2"].surfaces_m < 0.005 < result.residuals["cam2"].walker_m < 0.1
    assert result.notes == ["The world's origin is on the floor below cam1."]


def test_a_bare_floor_leaves_it_to_the_walker_and_says_so(views):
    result = solve([replace(view, picture=np.full_like(view.picture, 128)) for view in views])
    assert (worst(result) < (0.05, 1)).all()
    assert "No marks on the floor tie cam1, cam2" in result.notes[0]


def test_a_clock_that_is_off_is_found(views):
    result = solve([views[0], replace(views[1], walk=views[1].walk.moved(np.eye(4), 0.64))])
    assert (worst(result) < (0.02, 0.5)).all()
    assert result.views[1].delay_s == pytest.approx(-0.64, abs=0.02)
    assert "cam2 stamps its images +0.6" in result.notes[0]


def test_a_second_person_in_one_view_does_no_harm(views):
    walk = views[1].walk
    doubled = {name: values.repeat(2, axis=0) for name, values in vars(walk).items()}
    doubled["midlines"][::2] = walk.midlines[::-1] + np.array([0, 1, 0])
    assert (worst(solve([views[0], replace(views[1], walk=replace(walk, **doubled))])) < (0.02, 0.5)).all()


def test_a_sensor_that_shares_no_walk_is_named_and_the_rest_are_placed(views):
    apart = replace(
        views[1], sensor=replace(views[1].sensor, name="cam3"), walk=views[1].walk.moved(np.eye(4), 60)
    )
    result = solve([*views, apart])
    assert [view.sensor.name for view in result.views] == ["cam1", "cam2"]
    assert "Walk for longer where their views overlap" in result.unplaced["cam3"]


def test_someone_who_stands_on_one_spot_places_nothing(views):
    def standing(walk):
        return replace(walk, midlines=walk.midlines[[0] * len(walk)], velocities=0 * walk.velocities)

    with pytest.raises(CalibrationError, match="cam2 cannot be placed: the walker hardly moves"):
        solve([replace(view, walk=standing(view.walk)) for view in views])


def test_the_room_vetoes_a_walk_that_fits_by_chance(views):
    turned = views[1].walk.moved(rigid((0, 0, 1.5), Rotation.identity()))
    with pytest.raises(CalibrationError, match="does not fit what the others see"):
        solve([views[0], replace(views[1], walk=turned)])


def test_one_known_pose_gives_the_world_frame(views):
    result = solve(views, {"cam2": TRUE["cam2"]})
    assert result.views[0].sensor.view.position == pytest.approx(TRUE["cam1"][:3, 3], abs=0.02)


def test_a_knocked_sensor_does_not_drag_the_world_along(views):
    third = replace(views[1], sensor=replace(views[1].sensor, name="cam3"))
    result = solve(
        [*views, third], {"cam1": KNOCK @ TRUE["cam1"], "cam2": TRUE["cam2"], "cam3": TRUE["cam2"]}
    )
    assert [own.moved_m for own in result.residuals.values()] == pytest.approx([0.3, 0, 0], abs=0.02)


def test_the_corners_beside_two_facing_sensors_are_blind(views):
    cell = Cell(workspace=Box(min=(-3, -3, 0), max=(3, 3, 2)))
    coverage = Coverage.of(solve(views, TRUE).views, cell)
    places = np.array([(0, 0), (2.4, 2.4), (-2.6, 2.6)])
    columns, rows = ((places - coverage.low) / 0.05).astype(int).T
    assert coverage.counts[rows, columns].tolist() == [2, 1, 0]
    assert 30 < coverage.areas_m2().sum() < 36


def test_a_workspace_that_only_limits_the_height_is_mapped_near_the_sensors(views):
    coverage = Coverage.of(views, Cell(workspace=Box(min=(-100, -100, 0), max=(100, 100, 2))))
    assert coverage.high - coverage.low == pytest.approx((30, 30), abs=1)


def test_one_sensor_alone_is_set_on_the_floor(views):
    (view,) = solve(views[:1]).views
    assert view.sensor.view.position == pytest.approx((0, 0, TRUE["cam1"][2, 3]), abs=0.02)


def test_each_sensors_cameras_are_linked_by_tf_although_the_rest_of_it_is_broken(tmp_path, monkeypatch):
    rows = [tf({("rgb1", "ir1"): KNOCK, ("rgb2", "ir2"): KNOCK}, topic="/tf")]
    rows.append(tf({("a", "rgb1"): KNOCK, ("a", "b"): KNOCK, ("b", "a"): KNOCK}))
    for number in "12":
        rows += stream(f"/cam{number}/depth/image_raw", f"ir{number}", SENSORS[0].depth, as_depth(), frames=2)
        rows += stream(f"/cam{number}/color/image_raw", f"rgb{number}", SENSORS[0].view, as_rgb, frames=2)

    def refuse(_, sensor, *rest):
        raise CalibrationError(f"{np.linalg.norm(sensor.depth.position - sensor.view.position):.1f} m apart")

    monkeypatch.setattr(run, "take_view", refuse)
    with pytest.raises(CalibrationError, match=r"cam1 .* 0\.3 m apart.\ncam2 .* 0\.3 m apart"):
        run.calibrate(write(tmp_path / "bag", rows), Cell(), None)


def test_the_command_replaces_the_poses_and_keeps_the_rest(command, bag, tmp_path):
    path = tmp_path / "cell.yaml"
    path.write_text(text := "# Our cell.\nzones:\n  press: {point: [1, 1]}  # Keep out.\n")
    refused = command("calibrate", bag, "-o", path)
    assert (refused.code, path.read_text()) == (1, text)
    assert "--overwrite" in refused.err

    outcome = command("calibrate", bag, "-o", path, "--overwrite", "--origin", 1, -2, 90)
    assert outcome.code == 0
    assert path.read_text().startswith(text)
    for name, entry in load_cell(path).sensors.items():
        x, y, z = TRUE[name][:3, 3]
        assert entry.pose.position == pytest.approx((y + 2, 1 - x, z), abs=0.02)
        assert f"\n{name} " in outcome.out
    assert cv2.imread(str(tmp_path / "cell_layout.png")).std() > 20


def test_the_commands_of_the_manual_run(command, bag, tmp_path, monkeypatch, views):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(run, "take_view", lambda _, sensor, *rest: views[int(sensor.name[-1]) - 1])
    (tmp_path / "walk").symlink_to(bag)
    lines = re.findall(
        "^action-annot (.*)", (Path(__file__).parents[2] / "docs/new_cell.md").read_text(), re.M
    )
    assert [line.split()[0] for line in lines] == ["inspect", "calibrate", "doctor"]
    for line in lines:
        assert command(*line.split(), *["--no-graph"] * line.startswith("doctor")).code == 0


def test_a_recording_of_nobody_writes_nothing(command, tmp_path):
    bag = write_bag(tmp_path / "wall", {"cam1": [0, 1], "cam2": [0, 1]})
    outcome = command("calibrate", bag, "-o", tmp_path / "cell.yaml")
    assert outcome.code == 1
    assert "cam2 cannot be placed: it sees nobody walk" in outcome.err
    assert list(tmp_path.iterdir()) == [bag]


def test_a_copy_never_loses_a_file_or_breaks_a_path(command, tmp_path):
    (given := tmp_path / "given.yaml").write_text("robots: {arm: {urdf: arm.urdf}}")
    (other := tmp_path / "other.yaml").write_text("# Precious.")
    assert "would be lost" in command("calibrate", "bag", "--cell", given, "-o", other, "--overwrite").err
    assert "would break" in command("calibrate", "bag", "--cell", given, "-o", tmp_path / "a/cell.yaml").err
    assert "Cannot read" in command("calibrate", "bag", "--cell", "absent", "-o", other, "--overwrite").err
