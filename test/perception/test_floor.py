import numpy as np
import pytest
from scenery import LENS, flat, sensor
from scipy.spatial.transform import Rotation

from action_annot.model.camera import Camera
from action_annot.model.transforms import rigid
from action_annot.perception.background import Backdrop, grid_rays
from action_annot.perception.floor import stand_on_floor

LEVEL = (sensor(position=(0, 0, 0), target=(1, 0, 0)),)


def test_height_pitch_and_roll_come_from_the_floor():
    pose = sensor(position=(0, 0, 2.2), target=(3, 0, 0.5)).view.pose
    true = Camera(LENS, pose @ rigid((0, 0, 0), Rotation.from_euler("z", 0.1)))
    rays = grid_rays(true)
    to_floor, to_wall = np.where(rays[..., 2] < 0, -2.2 / rays[..., 2], np.inf), 5 / rays[..., 0]
    depth_mm = (1000 * np.minimum(to_floor, to_wall)).astype(np.uint16)
    rig, note = stand_on_floor(LEVEL, {"cam1": Backdrop(depth_mm, depth_mm)})
    assert rig.floor_known
    assert rig.sensors[0].view.pose == pytest.approx(true.pose, abs=0.02)
    assert "2.20 m high" in note


def test_a_wall_is_not_taken_for_the_floor():
    rig, note = stand_on_floor(LEVEL, {"cam1": Backdrop(flat(3000), flat(2900))})
    assert not rig.floor_known
    assert "taken to be level" in note
