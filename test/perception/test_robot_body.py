import numpy as np
import open3d
import pytest
from scenery import RIG, flat, stamp, write_urdf

from action_annot.model.cell import Cell, RobotEntry
from action_annot.model.errors import CellFileError
from action_annot.model.frames import Frame, FrameSet
from action_annot.perception.robot_body import RobotBody
from action_annot.perception.scene import learn_scene
from action_annot.perception.segmentation import Segmenter
from action_annot.sensors.placement import Placement
from action_annot.sensors.urdf import Urdf

MESH = '<mesh filename="package://tools/cube.stl" scale="0.001 0.001 0.001"/>'


def poses_of(entry, slide):
    return Urdf(entry).link_poses(np.eye(4), {"turn": 0, "slide": slide})


def test_distances_are_close_nearby_and_never_too_large_far_away(tmp_path):
    entry = RobotEntry(urdf=write_urdf(tmp_path))
    points = np.random.default_rng(0).uniform((-1, -2, 0), (3, 2, 2), (20000, 3))
    beside, above = np.hypot(*points.T[:2]) - 0.1, points[:, 2] - 1
    true_m = np.stack(
        [np.hypot(beside.clip(0), above.clip(0)), (np.linalg.norm(points - (1, 0, 1), axis=1) - 0.1).clip(0)]
    )
    found_m, links = RobotBody(entry).distances(poses_of(entry, 1), points)
    error_m, is_near = found_m - true_m.min(axis=0), true_m.min(axis=0) < 0.14
    assert np.abs(error_m[is_near]).max() < 0.02
    assert -0.08 < error_m.min() < error_m.max() < 0.02
    assert (links == true_m.argmin(axis=0))[is_near].all()


def test_a_mesh_is_found_in_its_package_and_scaled(tmp_path):
    cube = open3d.geometry.TriangleMesh.create_box(200, 200, 200).compute_triangle_normals()
    open3d.io.write_triangle_mesh(str(tmp_path / "cube.stl"), cube)
    entry = RobotEntry(urdf=write_urdf(tmp_path, MESH), packages={"tools": tmp_path})
    found_m, _ = RobotBody(entry).distances(poses_of(entry, 1), np.array([[1.1, 0.1, 1.1], [1.3, 0.1, 1.1]]))
    assert found_m == pytest.approx([0, 0.1], abs=0.015)
    with pytest.raises(CellFileError, match="Give the folder of tools"):
        RobotBody(RobotEntry(urdf=entry.urdf))
    with pytest.raises(CellFileError, match="200 m long"):
        RobotBody(RobotEntry(urdf=write_urdf(tmp_path, '<mesh filename="cube.stl"/>')))
    with pytest.raises(CellFileError, match="Cannot read the mesh"):
        RobotBody(RobotEntry(urdf=write_urdf(tmp_path, '<mesh filename="absent.stl"/>')))


def test_a_gripped_part_is_the_robots_own(tmp_path):
    part = {"link": "tool", "size": [0.6, 0.6, 0.6], "center": [0.4, 0, 0]}
    entry = RobotEntry(urdf=write_urdf(tmp_path), parts=[part])
    points = np.array([[1.4, 0, 1], [1.7, 0.3, 1], [1.85, 0, 1]])
    assert RobotBody(entry).covers(poses_of(entry, 1), points, np.array([1, 2, 2])).tolist() == [
        True,
        True,
        False,
    ]


def test_a_robot_that_stood_still_while_the_background_was_learned_hides_nobody(tmp_path):
    cell = Cell.model_validate(
        {
            "robots": {"arm": {"urdf": write_urdf(tmp_path, '<box size="0.6 0.6 0.6"/>')}},
            "settings": {"background": {"find_still_people": False}},
        }
    )

    def frame(patch_mm, slide):
        depth_mm = flat(3000)
        depth_mm[50:70, 70:90] = patch_mm
        # The tool's near face is on the sensor's axis, 1.5 m away.
        poses = poses_of(cell.robots["arm"], slide)
        poses[1, :3, 3] += RIG.sensors[0].depth.position + RIG.sensors[0].depth.pose[:3, 2] * 1.75 - (0, 0, 1)
        return Frame(depth_mm, robots={"arm": poses})

    scene = learn_scene(Placement(RIG.sensors, True), lambda *_: [frame(1500, 0)] * 5, cell, None)
    segmenter = Segmenter(scene.rig, scene.background, cell)

    def count(one):
        return len(segmenter.step(FrameSet(stamp(0), {"cam1": one})).points)

    assert count(frame(1500, 0)) == 0
    assert count(frame(3000, 9)) == 0
    assert count(frame(2400, 9)) == 20 * 20
    assert count(Frame(frame(1500, 0).depth_mm)) == 20 * 20
