import numpy as np

from action_annot.model.camera import Camera, Intrinsics
from action_annot.simulation.mesh import box
from action_annot.simulation.render import Renderer, Stage

GREY = (0.5, 0.5, 0.5)


def render(*meshes):
    """From the origin along +z, towards a wall at 5 m."""
    camera = Camera(Intrinsics(100, 100, 100, 100, 49.5, 49.5), np.eye(4))
    return Renderer(camera, Stage([box((0, 0, 5.5), (20, 20, 1), GREY)])).render(Stage(meshes))


def test_depth_is_measured_along_the_optical_axis():
    view = render(box((0, 0, 2.1), (0.4, 0.8, 0.2), GREY))
    assert view.box(0) == (40, 30, 60, 70)
    assert np.allclose(view.depth, np.where(view.owner == 0, 2, 5))


def test_boxes_hold_only_what_is_seen():
    half_hidden = box((0, 0, 4.05), (0.8, 0.8, 0.1), GREY)
    screen = box((0.5, 0, 2.0005), (1, 1, 0.001), GREY)
    behind_the_wall, behind_the_camera = (box((0, 0, z), (1, 1, 1), GREY) for z in (8, -3))
    view = render(half_hidden, screen, behind_the_wall, behind_the_camera)
    assert [view.box(owner) for owner in range(4)] == [(40, 40, 50, 60), (50, 25, 100, 75), None, None]
