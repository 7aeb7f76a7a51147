from functools import cache
from itertools import combinations, groupby, permutations

import numpy as np
import open3d as o3d
import pytest
from scipy.spatial import KDTree

from action_annot.model.skeleton import Joint
from action_annot.simulation.body import Segment, bodies
from action_annot.simulation.handling import grip_points
from action_annot.simulation.options import SimulationOptions
from action_annot.simulation.room import CLEAR_RADIUS_M, HALF_WIDTH_M
from action_annot.simulation.run import simulated_sensors
from action_annot.simulation.scenes import SCENES

HANDLING = ["suitcase", "ladder", "cart", "handover", "joint_carry", "robots"]
SEEDS = [0, 1]


@cache
def cast(scene, seed):
    return SCENES[scene].cast(np.random.default_rng(seed), SCENES[scene].duration_s)


def times(scene, step_s):
    return np.arange(0, SCENES[scene].duration_s, step_s)


def depth_inside_m(points, mesh):
    """How deep the deepest point lies in a mesh. From inside, every ray first meets the back of a face."""
    low, high = mesh.bounds
    points = points[((points > low) & (points < high)).all(axis=1)].astype(np.float32)
    if not len(points):
        return 0
    scene = o3d.t.geometry.RaycastingScene()
    scene.add_triangles(mesh.vertices.astype(np.float32), mesh.faces.astype(np.uint32))
    inside = np.ones(len(points), bool)
    for way in np.vstack([np.eye(3), -np.eye(3)]).astype(np.float32):
        found = scene.cast_rays(np.hstack([points, np.broadcast_to(way, points.shape)]))
        inside &= np.isfinite(found["t_hit"].numpy()) & (found["primitive_normals"].numpy() @ way > 0)
    return scene.compute_distance(points[inside]).numpy().max() if inside.any() else 0


def test_the_measure_of_overlap_notices_a_point_in_the_machine():
    machine = cast("kneel", 0)[1](0).mesh
    assert depth_inside_m(np.array([[0, 0, 0.3]]), machine) == pytest.approx(0.3, abs=0.01)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("scene", [*HANDLING, "kneel", "crowd"])
def test_nothing_passes_through_furniture_floor_or_another_actor(scene, seed):
    hands = bodies()[0].weights[:, [Segment.LEFT_HAND, Segment.RIGHT_HAND]].sum(axis=1) > 0.3
    for time_s in times(scene, 0.9):
        figures = [actor(time_s) for actor in cast(scene, seed)]
        for figure in figures:
            assert np.linalg.norm(figure.mesh.vertices[:, :2], axis=1).max() < CLEAR_RADIUS_M
            assert figure.mesh.bounds[0][2] > -0.03
        for one, other in permutations(figures, 2):
            points = one.mesh.vertices[~hands][::3] if one.pose else one.mesh.vertices
            assert depth_inside_m(points, other.mesh) < 0.02


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("scene", HANDLING)
def test_whoever_handles_something_has_a_hand_on_it(scene, seed):
    gaps = []
    for actor in cast(scene, seed):
        for time_s in times(scene, 0.7):
            figure = actor(time_s)
            for user, _ in figure.users:
                surface = o3d.t.geometry.RaycastingScene()
                surface.add_triangles(
                    figure.mesh.vertices.astype(np.float32), figure.mesh.faces.astype(np.uint32)
                )
                hands = grip_points(user.pose(time_s).joints).astype(np.float32)
                gaps.append(surface.compute_distance(hands).numpy().min())
    assert len(gaps) > 1
    assert max(gaps) < 0.06


@pytest.mark.parametrize(
    ("scene", "story"),
    [
        ("suitcase", ["", "carry", ""]),
        ("ladder", ["", "carry", "", "climb", ""]),
        ("cart", ["", "push", ""]),
        ("handover", ["carry", "carry carry", "carry"]),
        ("joint_carry", ["", "carry carry", ""]),
    ],
)
def test_a_load_moves_smoothly_and_only_while_it_is_handled(scene, story):
    load, moments = cast(scene, 0)[-1], times(scene, 0.2)
    labels = np.array([" ".join(label for _, label in load(time_s).users) for time_s in moments])
    assert [label for label, _ in groupby(labels)] == story
    places = np.array([load.pose(time_s)[:3, 3] for time_s in moments])
    steps = np.linalg.norm(np.diff(places, axis=0), axis=1)
    assert not steps[(labels[1:] == "") & (labels[:-1] == "")].any()
    assert steps.max() < 0.4
    assert steps.sum() > 2


@pytest.mark.parametrize("scene", HANDLING)
def test_the_story_ends_within_the_scene(scene):
    for seed in range(4):
        assert cast(scene, seed)[0].script.duration_s < SCENES[scene].duration_s


@pytest.mark.parametrize("seed", SEEDS)
def test_two_in_the_same_clothes_touch_as_they_pass(seed):
    one, other = cast("brush", seed)
    for segment in (Segment.CHEST, Segment.LEFT_THIGH):
        part = bodies()[0].weights[:, segment] > 0.8
        mine, theirs = (np.median(actor(0).mesh.colours[part], axis=0) for actor in (one, other))
        assert mine == pytest.approx(theirs, abs=0.03)
    gaps, overlaps = [], []
    for time_s in times("brush", 0.08):
        first, second = one(time_s), other(time_s)
        if np.linalg.norm((first.pose.joints - second.pose.joints)[Joint.PELVIS, :2]) < 0.7:
            near = KDTree(first.mesh.vertices).query(second.mesh.vertices, distance_upper_bound=0.03)
            gaps.append(near[0].min())
            overlaps.append(depth_inside_m(first.mesh.vertices, second.mesh))
    assert min(gaps) < 0.015
    assert max(overlaps) < 0.025


def test_the_crowd_keeps_walking_and_comes_close():
    gaps = []
    for time_s in np.linspace(0, SCENES["crowd"].duration_s, 12):
        poses = [actor(time_s).pose for actor in cast("crowd", 0)]
        assert [pose.posture for pose in poses] == 5 * ["walking"]
        gaps += [np.linalg.norm((a.joints - b.joints)[Joint.PELVIS, :2]) for a, b in combinations(poses, 2)]
    assert 0.7 < min(gaps) < 1


@pytest.mark.parametrize("seed", range(6))
def test_varied_sensors_are_in_the_room_and_see_the_middle(seed):
    standard, varied = (
        simulated_sensors(SimulationOptions(seed=seed, sensors=8, layout=layout))
        for layout in ("standard", "varied")
    )
    places = np.array([sensor.view.position for sensor in varied])
    assert abs(places[:, :2]).max() < HALF_WIDTH_M - 0.1
    assert np.linalg.norm(places - [sensor.view.position for sensor in standard], axis=1).mean() > 0.3
    assert np.linalg.norm(places[0] - places[1]) > 6
    middle = np.array([[x, y, z] for x in (-0.7, 0.7) for y in (-0.7, 0.7) for z in (0, 1.8)])
    for sensor in varied[:4]:
        assert sensor.view.intrinsics.contains(sensor.view.project(middle)).all()
