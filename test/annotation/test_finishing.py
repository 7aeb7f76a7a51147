import numpy as np
import pytest
from scenery import RIG, STANDING, stamp

from action_annot.annotation.finishing import finish
from action_annot.annotation.history import History
from action_annot.model.settings import Settings
from action_annot.model.skeleton import Skeleton
from action_annot.model.snapshot import Entity


@pytest.mark.parametrize(("way_m", "postures"), [(0.4, {"standing"}), (1.5, {"standing", "walking"})])
def test_a_single_step_is_no_walk(way_m, postures):
    def state(time):
        place = np.array([np.clip(time - 2, 0, way_m), 0, 0])
        skeleton = Skeleton(STANDING + place, np.ones(15))
        return stamp(time), Entity(1, "person", place + STANDING[2], np.ones(3), {}, skeleton), 1, None

    assert set(finish(History.of(map(state, np.arange(0, 6, 1 / 15))), RIG, Settings()).postures) == postures
