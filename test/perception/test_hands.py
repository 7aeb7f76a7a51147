import numpy as np
import pytest
from scenery import stamp

from action_annot.model.frames import Foreground, Frame, FrameSet, Rig
from action_annot.model.settings import BackgroundSettings, ToolSettings
from action_annot.model.skeleton import Joint, Skeleton
from action_annot.model.tracks import Pose, Poses
from action_annot.perception.background import Backdrop, learn_backdrop, on_grid
from action_annot.perception.hands import HandTracker
from action_annot.perception.scene import Scene
from action_annot.perception.work_planes import find_work_planes
from action_annot.simulation import workbench
from action_annot.simulation.noise import SensorNoise
from action_annot.simulation.options import SimulationOptions
from action_annot.simulation.render import Renderer, Stage
from action_annot.simulation.room import furnished_room
from action_annot.simulation.run import simulated_actors, simulated_sensors

OPTIONS = SimulationOptions("workbench", seed=100, sensors=1)
RIG = Rig(tuple(simulated_sensors(OPTIONS)))
CAMERA = RIG.sensors[0].depth


@pytest.fixture(scope="module")
def cell():
    """The background, and a second of writing on the bench: depth images with the true joints."""
    rng = np.random.default_rng(0)
    renderer = Renderer(CAMERA, Stage([furnished_room(rng), workbench.furniture()]))
    noise, empty = SensorNoise(480, 640, rng), renderer.render(None)
    samples = [on_grid(noise.depth(empty), CAMERA.intrinsics) for _ in range(12)]
    (worker, *tools), duration_s = simulated_actors(OPTIONS)
    start_s, pen = next(
        (time_s, tool)
        for time_s in np.arange(0, duration_s, 3)
        for tool in tools
        if (figure := tool(time_s)) and figure.users[0][1] == "write_rows_on_table"
    )
    frames = []
    for time_s in start_s + np.arange(15) / 15:
        person = worker(time_s)
        depth_mm = noise.depth(renderer.render(Stage([person.mesh, pen(time_s).mesh])))
        frames.append((depth_mm, person.pose.joints))
    return {"cam1": learn_backdrop(samples, BackgroundSettings())}, frames


def track(background, frames, drift_m_s=0, moved=0, is_left_out=False, **settings):
    """The errors (frames, 2, 3) of hands found from skeletons with 1 cm of noise, and `moved`."""
    tracker, rng, errors = (
        HandTracker(Scene(RIG, background, ()), ToolSettings(**settings)),
        np.random.default_rng(1),
        [],
    )
    for index, (depth_mm, joints) in enumerate(frames):
        rough = joints + moved + rng.normal(0, 0.01, joints.shape)
        rough[1, 1] += drift_m_s * index / 15
        poses = Poses(stamp(index / 15), (Pose(3, Skeleton(rough, np.ones(15)), 1, 1), Pose(4, None, -1, 1)))
        points = joints[:0] if is_left_out else joints
        ones = np.ones(len(points))
        foreground = Foreground(poses.stamp_ns, {}, points, ones, 0 * ones.astype(int), points[:, :2])
        found = tracker.step(FrameSet(poses.stamp_ns, {"cam1": Frame(depth_mm)}), foreground, poses)
        errors.append(found.get(3, np.nan) - Skeleton(joints, np.ones(15)).hands)
    return np.array(errors)


def test_the_bench_and_the_board_are_work_planes_and_the_air_between_is_not(cell):
    planes = find_work_planes(RIG, cell[0])
    places = np.array(
        [(-0.6, 0.1, workbench.BENCH_Z_M), (0, workbench.BOARD_Y_M, 1.4), (0, -0.6, 1), (0, 0, 0)]
    )
    distances_m = np.array([plane.distances(places) for plane in planes])
    assert (distances_m.min(axis=0)[:2] < 0.005).all()
    assert (distances_m.min(axis=0)[2:] > 0.25).all()
    normals = [planes[index].normal for index in distances_m.argmin(axis=0)[:2]]
    assert np.abs(normals) == pytest.approx(np.array([(0, 0, 1), (0, 1, 0)]), abs=0.02)


@pytest.mark.parametrize("has_hole", [False, True])
def test_a_hand_on_the_bench_is_followed_within_millimetres(cell, has_hole):
    background, frames = cell
    if has_hole:
        u, v = (CAMERA.project(frames[0][1][8:9])[0] / 2).astype(int)
        depth_mm = background["cam1"].depth_mm.copy()
        depth_mm[v - 15 : v + 25, u - 20 : u + 20] = 0
        background = {"cam1": Backdrop(depth_mm, background["cam1"].limit_mm)}
    hanging, writing = track(background, frames).swapaxes(0, 1)
    assert np.isnan(hanging).all()
    assert np.linalg.norm(writing - writing.mean(axis=0), axis=1).mean() < 0.008
    assert np.linalg.norm(writing.mean(axis=0)) < 0.025


@pytest.mark.parametrize("off_m", [(-0.05, 0, 0), (0.05, 0, 0), (0, 0.05, 0), (0, -0.05, 0), (0, 0, 0.05)])
@pytest.mark.parametrize("joint", [Joint.RIGHT_ELBOW, Joint.RIGHT_WRIST])
def test_within_a_second_the_hand_is_rid_of_a_skeletons_error_of_5_cm(cell, joint, off_m):
    moved = np.zeros((len(Joint), 3))
    moved[joint] = off_m
    shifts = (track(*cell, moved=moved) - track(*cell))[10:, 1]
    assert np.linalg.norm(shifts, axis=1).mean() < 0.01


def test_a_sensor_that_was_left_out_of_the_foreground_finds_no_hand(cell):
    assert np.isnan(track(*cell, is_left_out=True)).all()


def test_no_hand_is_sought_out_of_range_or_of_someone_who_walks(cell):
    assert np.isnan(track(*cell, hand_range_m=1)).all()
    assert np.isnan(track(*cell, drift_m_s=1)[6:]).all()


def test_a_blind_sensor_finds_no_hand_and_an_empty_background_no_plane(cell):
    background, frames = cell
    assert np.isnan(track(background, [(0 * depth_mm, joints) for depth_mm, joints in frames])).all()
    nothing = 0 * background["cam1"].depth_mm
    assert find_work_planes(RIG, {"cam1": Backdrop(nothing, nothing)}) == []
