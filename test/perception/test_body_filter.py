import numpy as np
import pytest
from scenery import STANDING, sensor

from action_annot.model.skeleton import ANKLES, KNEES
from action_annot.perception.body_filter import BodyFilter
from action_annot.perception.cloud import Cloud
from action_annot.perception.shape import Shape
from action_annot.perception.sighting import Sighting

SENSORS = [sensor(position=(4, 2, 2)), sensor(position=(-4, -2, 2))]
MIRROR = [0, 1, 2, 4, 3, 6, 5, 8, 7, 10, 9, 12, 11, 14, 13]


def cloud_on(joints, above_m=0.0):
    around = joints[2] + np.random.default_rng(0).uniform((-0.4, -0.4, -1), (0.4, 0.4, 1), (100_000, 3))
    gaps, outwards = Shape.of_body(joints).gaps(around)
    on = (np.abs(gaps) < 0.005) & (around[:, 2] > above_m)
    seen_by = (outwards[on] @ SENSORS[0].view.position < 0).astype(int)
    return Cloud.sample(around[on], np.full(on.sum(), 1.5 / on.sum()), seen_by, SENSORS)


def sighting(joints, visibility=1.0):
    return Sighting(joints, np.tile(np.eye(3) / 0.04**2, (15, 1, 1)), np.ones(15) * visibility, 1.0, 1.0)


def error_m(skeleton, joints):
    return np.linalg.norm(skeleton.joints - joints, axis=1).mean()


def test_depth_alone_makes_no_skeleton():
    assert BodyFilter().update([], cloud_on(STANDING)) is None


def test_depth_corrects_a_rough_sighting():
    rough = STANDING + np.random.default_rng(1).normal(0, 0.04, (15, 3))
    assert error_m(BodyFilter().update([sighting(rough)], cloud_on(STANDING)), STANDING) < 0.025


def test_depth_moves_the_skeleton_between_sightings():
    body = BodyFilter()
    body.update([sighting(STANDING)], cloud_on(STANDING))
    for step in range(1, 6):
        body.predict(1 / 15, np.zeros(3))
        skeleton = body.update([], cloud_on(moved := STANDING + np.array([0.04 * step, 0, 0])))
    assert error_m(skeleton, moved) < 0.02


@pytest.mark.parametrize(("mirrored", "expected"), [(1, STANDING), (6, STANDING[MIRROR])])
def test_left_and_right_turn_round_only_when_most_sightings_say_so(mirrored, expected):
    body, cloud = BodyFilter(), cloud_on(STANDING)
    for joints in [STANDING] * 3 + [STANDING[MIRROR]] * mirrored:
        body.predict(0.1, np.zeros(3))
        skeleton = body.update([sighting(joints)], cloud)
    assert error_m(skeleton, expected) < 0.05


def test_hidden_joints_are_unknown():
    visibility = np.where(np.isin(np.arange(15), KNEES + ANKLES), 0.05, 1)
    skeleton = BodyFilter().update([sighting(STANDING, visibility)], cloud_on(STANDING, above_m=0.8))
    assert np.flatnonzero(np.isnan(skeleton.joints[:, 0])).tolist() == KNEES + ANKLES
    assert skeleton.confidence[:5].min() > 0.6
