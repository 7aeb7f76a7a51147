import numpy as np
import pytest

from action_annot.model.clip import Clip
from action_annot.model.errors import ClipError
from action_annot.model.skeleton import ELBOWS, JOINT_NAMES, SHOULDERS, WRISTS, Joint
from action_annot.sensors.clip_file import read_clip
from action_annot.simulation.body import bodies
from action_annot.simulation.handling import grip_points
from action_annot.simulation.mocap import clip_scene, retarget
from action_annot.simulation.paths import FloorPath
from action_annot.simulation.script import Script


@pytest.fixture
def walk():
    """Joints (20, 15, 3) at 10 Hz, far from the middle of the cell."""
    script = Script.along(bodies()[0], FloorPath([(20, 5), (25, 5)]), 1.0)
    return np.array([script(time_s).joints for time_s in np.arange(20) / 10])


def cast(clip, prop=None):
    scene = clip_scene(clip, prop)
    return scene.cast(np.random.default_rng(0), scene.duration_s)


def test_a_motion_of_the_same_body_is_kept(walk):
    assert retarget(walk, bodies()[0], 1.0) == pytest.approx(walk, abs=0.02)


def test_another_body_keeps_its_own_bones_and_stands_on_the_floor(walk):
    body = bodies()[3]
    fitted = retarget(walk, body, 0.9)
    forearms = np.linalg.norm(fitted[:, ELBOWS] - fitted[:, WRISTS], axis=2)
    assert forearms == pytest.approx(body.length(Joint.LEFT_ELBOW, Joint.LEFT_WRIST), abs=1e-4)
    assert fitted[..., 2].min() == pytest.approx(body.ankle_height_m, abs=0.02)


def test_limbs_alone_in_any_order_and_unit_give_a_centred_person(walk):
    (actor,) = cast(Clip(1000 * walk[:, None, :2:-1], JOINT_NAMES[:2:-1], 10))
    first, last = actor(0).pose.joints, actor(60).pose.joints
    assert (first + last)[Joint.PELVIS, :2] == pytest.approx(0, abs=0.05)
    assert 1.3 < first[Joint.HEAD, 2] < 1.8


def test_gaps_are_bridged_and_people_come_and_go(walk):
    late = walk + np.array([0, 1, 0])
    late[:10] = walk[4:7, Joint.LEFT_WRIST] = np.nan
    one, other = cast(Clip(np.stack([walk, late, walk * np.nan], axis=1), JOINT_NAMES, 10))
    assert np.isfinite(one(0.5).mesh.vertices).all()
    assert other(0.5) is None
    apart = (one(1.5).pose.joints - other(1.5).pose.joints)[Joint.PELVIS, :2]
    assert np.linalg.norm(apart) == pytest.approx(1, abs=0.15)


def test_a_clip_without_legs_is_refused(walk):
    with pytest.raises(ClipError, match="lacks left_hip, right_hip, left_knee"):
        clip_scene(Clip(walk[:, None, :9], JOINT_NAMES[:9], 10))


def reaching(walk, ahead):
    """The walk as a clip with both arms held out, level at 1 and hanging at 0."""
    arm = np.array([ahead, 0, -np.sqrt(1 - ahead**2)])
    walk[:, ELBOWS], walk[:, WRISTS] = (walk[:, SHOULDERS] + length * arm for length in (0.28, 0.54))
    return Clip(walk[:, None], JOINT_NAMES, 10)


@pytest.mark.parametrize(("prop", "label"), [("box", "carry"), ("crate", "push")])
def test_a_prop_goes_along_at_the_hands(walk, prop, label):
    person, load = cast(reaching(walk, 0.8), prop)
    for time_s in (0.4, 1.4):
        assert load(time_s).users == ((person, label),)
        hands = grip_points(person(time_s).pose.joints)
        assert hands == pytest.approx(np.array([grip.handle(time_s) for grip in person.grips]), abs=0.06)
    assert np.linalg.norm((load.pose(1.4) - load.pose(0.4))[:3, 3]) == pytest.approx(1, abs=0.2)
    assert (load(1).mesh.bounds[0][2] < 0.01) == (prop == "crate")


@pytest.mark.parametrize(
    ("prop", "message"), [("box", "both hands out throughout"), ("crate", "clip of pushing")]
)
def test_a_prop_is_refused_for_hanging_arms(walk, prop, message):
    with pytest.raises(ClipError, match=message):
        cast(reaching(walk, 0), prop)


def test_a_real_push_begins_when_the_hands_are_out(shared_data):
    person, crate = cast(read_clip(shared_data / "skeletons/cmu/81_05.npz"), "crate")
    assert (crate(0.2).users, crate(5).users) == ((), ((person, "push"),))
    assert np.array_equal(crate.pose(0), crate.pose(0.5))


def test_a_real_handshake_gives_two_people_on_the_floor(shared_data):
    actors = cast(read_clip(shared_data / "skeletons/cmu/18_01+19_01.npz"))
    assert len(actors) == 2
    for actor in actors:
        low, high = actor(1.0).mesh.bounds
        assert abs(low[2]) < 0.06
        assert 1.3 < high[2] < 2
