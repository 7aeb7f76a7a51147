from itertools import combinations, groupby

import numpy as np
import pytest
from scipy.spatial import KDTree

from action_annot.model.interval import POSTURES
from action_annot.model.skeleton import ANKLES, BONES, KNEES, WRISTS, Joint
from action_annot.simulation.appearance import dress
from action_annot.simulation.body import Segment, bodies
from action_annot.simulation.options import SimulationOptions
from action_annot.simulation.paths import FloorPath, wander
from action_annot.simulation.run import simulated_sensors
from action_annot.simulation.scenes import SCENES
from action_annot.simulation.script import Script
from action_annot.simulation.skinning import skin


def cast(scene, seed=0, duration_s=None):
    return SCENES[scene].cast(np.random.default_rng(seed), duration_s or SCENES[scene].duration_s)


@pytest.fixture(scope="module")
def posture_figures():
    (actor,) = cast("postures")
    return [actor(time_s) for time_s in np.arange(0, SCENES["postures"].duration_s, 0.25)]


def test_the_bodies_are_varied_adults():
    heights = [body.vertices[:, 2].max() for body in bodies()]
    assert 1.5 < min(heights) < 1.65 < 1.85 < max(heights) < 2
    assert {body.female for body in bodies()} == {True, False}


@pytest.mark.parametrize("body", bodies())
def test_a_walker_keeps_its_bones_and_plants_its_feet(body):
    script = Script.along(body, wander(np.random.default_rng(1), 1.6, 8), 1.0)
    joints = np.array([script(time_s).joints for time_s in np.arange(0, 4, 1 / 30)])
    for parent, child in BONES:
        lengths = np.linalg.norm(joints[:, parent] - joints[:, child], axis=1)
        assert lengths == pytest.approx(body.length(parent, child), abs=1e-6)
    ankles = joints[:, ANKLES]
    down = ankles[..., 2] < body.ankle_height_m + 0.002
    planted = down[1:] & down[:-1]
    assert planted.mean() > 0.25
    assert np.linalg.norm(np.diff(ankles, axis=0), axis=2)[planted].max() < 0.005


def test_arms_swing_against_the_legs():
    script = Script.along(bodies()[0], FloorPath([(0, 0), (6, 0)]), 1.0)
    ahead = np.array([script(time_s).joints[:, 0] for time_s in np.arange(0, 3, 0.1)])
    assert np.corrcoef(np.diff(ahead[:, WRISTS]).ravel(), np.diff(ahead[:, ANKLES]).ravel())[0, 1] < -0.9


def test_the_skin_stays_around_the_true_joints():
    body = bodies()[1]
    pose = Script.along(body, FloorPath([(0, 0), (0, 1)]), 1.0).crouch(9)(8)
    mesh = skin(body, dress(body, np.random.default_rng(0)), pose)
    assert pose.posture == "crouching"
    for joint, segment in [
        (Joint.HEAD, Segment.HEAD),
        (Joint.LEFT_WRIST, Segment.LEFT_HAND),
        (Joint.RIGHT_ANKLE, Segment.RIGHT_FOOT),
    ]:
        part = body.weights[:, segment] == 1
        at_rest = np.linalg.norm(body.vertices[part] - body.joints[joint], axis=1)
        assert np.linalg.norm(mesh.vertices[part] - pose.joints[joint], axis=1) == pytest.approx(
            at_rest, abs=0.02
        )


@pytest.mark.parametrize("seed", range(3))
def test_a_long_walker_is_wholly_in_every_view_and_never_stops(seed):
    (actor,) = cast("walker", seed, duration_s=100)
    for figure in map(actor, np.linspace(0, 100, 30)):
        assert figure.pose.posture == "walking"
        for sensor in simulated_sensors(SimulationOptions(seed=seed)):
            assert sensor.view.intrinsics.contains(sensor.view.project(figure.mesh.vertices[::10])).all()


def test_all_postures_are_shown_with_transitions_between(posture_figures):
    labels = [label for label, _ in groupby(figure.pose.posture for figure in posture_figures)]
    assert set(labels) == {*POSTURES, None}
    assert all(label is None for label in labels[1::2])


def test_each_posture_looks_like_its_label(posture_figures):
    looks = {
        "standing": lambda z: z[Joint.HEAD] > 1.4,
        "walking": lambda z: z[Joint.HEAD] > 1.35,
        "sitting": lambda z: 0.45 < z[Joint.PELVIS] < 0.6 and z[KNEES].min() > 0.4,
        "bending": lambda z: z[Joint.PELVIS] > 0.7 and z[Joint.NECK] - z[Joint.PELVIS] < 0.25,
        "kneeling": lambda z: z[KNEES].max() < 0.12 and z[Joint.HEAD] > 1,
        "crouching": lambda z: z[Joint.PELVIS] < 0.45 and z[KNEES].min() > 0.3,
        "lying": lambda z: z.max() < 0.3,
        "climbing": lambda z: z.min() > 0.25,
    }
    for figure in posture_figures:
        assert figure.mesh.bounds[0][2] > -0.03
        if figure.pose.posture:
            assert looks[figure.pose.posture](figure.pose.joints[:, 2]), figure.pose.posture


def test_nobody_jumps_between_moves(posture_figures):
    joints = np.array([figure.pose.joints for figure in posture_figures])
    assert np.linalg.norm(np.diff(joints[:, Joint.PELVIS], axis=0), axis=1).max() < 0.35


def test_still_people_never_move():
    actors = cast("still")
    assert [actor(0).pose.posture for actor in actors] == ["standing", "sitting"]
    for actor in actors:
        assert np.array_equal(actor(0).mesh.vertices, actor(60).mesh.vertices)


def test_the_pair_passes_close_by():
    one, other = cast("pair")
    gaps = [
        np.linalg.norm((one(time_s).pose.joints - other(time_s).pose.joints)[Joint.PELVIS, :2])
        for time_s in np.arange(0, 2, 0.05)
    ]
    assert min(gaps) == pytest.approx(0.6, abs=0.07)


@pytest.mark.parametrize("scene", ["objects", "demo"])
def test_actors_do_not_touch(scene):
    actors = cast(scene)
    for time_s in np.arange(0, SCENES[scene].duration_s, 0.4):
        for one, other in combinations([actor(time_s).mesh.vertices[::3, :2] for actor in actors], 2):
            assert KDTree(one).query(other[:: 1 + len(other) // 300])[0].min() > 0.2
