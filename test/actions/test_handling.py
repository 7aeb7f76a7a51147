import numpy as np
import pytest
from scenery import STANDING, stamp

from action_annot.actions.handling import HandlingRecogniser
from action_annot.model.skeleton import Skeleton
from action_annot.model.tracks import Pose, Poses, Track, Tracks


def names(offset, size, speed=0.8, stop_s=3, end_s=3):
    """A person walks along x with an object, and both stop. What is said in the last frame set."""
    stage = HandlingRecogniser()
    for time in np.arange(0, end_s, 1 / 15):
        place, velocity = (
            np.array([speed * min(time, stop_s), 0, 0]),
            np.array([speed * (time < stop_s), 0, 0]),
        )
        person = Track(1, place + np.array([0, 0, 0.85]), np.array([0.5, 0.5, 1.7]), velocity, {}, 5)
        item = Track(2, place + offset, np.array(size), velocity, {}, -5)
        poses = Poses(stamp(time), (Pose(1, Skeleton(STANDING + place, np.ones(15)), 0, 0),))
        said = stage.step(Tracks(stamp(time), (person, item), np.zeros(0, int)), poses, {})
    return [(label.name, label.other_id) for label in said.get(1, [])]


CASE, CART = (0.4, 0.2, 0.4), (1.0, 0.6, 0.9)


@pytest.mark.parametrize(
    ("offset", "size", "expected"),
    [
        ((0, 0.35, 0.65), CASE, [("carry", 2)]),
        ((0.6, 0, 0.45), CART, [("push", 2)]),
        ((-0.55, 0, 0.45), CART, [("pull", 2)]),
        ((0, 0.6, 0.45), CART, []),
        ((0, 0.9, 0.65), CASE, []),
    ],
)
def test_what_moves_with_a_hand_is_named_by_where_it_is(offset, size, expected):
    assert names(offset, size) == expected


def test_carrying_lasts_through_a_long_stop_but_a_hand_on_a_table_carries_nothing():
    assert names((0, 0.35, 0.65), CASE, end_s=9) == [("carry", 2)]
    assert names((0, 0.35, 0.65), CASE, speed=0) == []
