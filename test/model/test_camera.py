from dataclasses import replace

import cv2
import numpy as np
import pytest
from scenery import LENS, sensor

from action_annot.model.camera import Sensor

POINTS = np.random.default_rng(0).uniform((-1, -0.7, 2), (1, 0.7, 4), (50, 3))
MATRIX = np.array([[LENS.fx, 0, LENS.cx], [0, LENS.fy, LENS.cy], [0, 0, 1]])
LENSES = [
    replace(LENS, distortion=(-0.2, 0.05, 0.002, -0.001, 0.01)),
    replace(LENS, distortion=(0.5, -2.6, 0.001, 0.0, 1.5, 0.4, -2.4, 1.4)),
    replace(LENS, distortion=(0.05, -0.02, 0.01, 0.003), fisheye=True),
]


@pytest.mark.parametrize("lens", LENSES)
def test_distortion_agrees_with_opencv(lens):
    project = cv2.fisheye.projectPoints if lens.fisheye else cv2.projectPoints
    expected = project(POINTS[:, None], np.zeros(3), np.zeros(3), MATRIX, np.array(lens.distortion))[0]
    assert lens.project(POINTS) == pytest.approx(expected[:, 0], abs=1e-6)


@pytest.mark.parametrize("lens", [LENS, *LENSES])
def test_rays_undo_projection(lens):
    assert lens.rays(lens.project(POINTS)) * POINTS[:, 2:] == pytest.approx(POINTS, abs=1e-3)


def test_distortion_does_not_fold_far_points_back_into_the_image():
    lens = replace(LENS, distortion=(-0.1,))
    assert not lens.contains(lens.project(np.array([[3.1, 0, 1]]))).any()


def test_a_point_behind_the_camera_has_no_pixel():
    assert np.isnan(sensor().view.project(np.array([[-9.0, 0, 2]]))).all()


def test_a_sensor_survives_json():
    again = Sensor.from_json(sensor(lens=LENSES[2], colour=False).to_json())
    assert (again.depth.intrinsics, again.colour) == (LENSES[2], None)
    assert again.depth.pose == pytest.approx(sensor().depth.pose)
